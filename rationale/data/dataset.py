"""A dataset: splits of documents, held as Arrow tables."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rationale.data.document import UNION, Document, Marks, Span
from rationale.data.task import Task
from rationale.errors import RationaleError

_ROWS_AT_ONCE = 2000
_ANNOTATION = pa.struct([("annotator", pa.string()), ("marks", pa.list_(pa.int8()))])
_SPAN = pa.struct(
    [
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("annotator", pa.string()),
        ("type", pa.string()),
        ("correction", pa.string()),
    ]
)
_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("text", pa.string()),
        ("label", pa.int8()),
        ("word_starts", pa.list_(pa.int32())),
        ("word_ends", pa.list_(pa.int32())),
        ("sentence_starts", pa.list_(pa.int32())),
        ("annotations", pa.list_(_ANNOTATION)),
        ("spans", pa.list_(_SPAN)),
        ("metadata", pa.string()),  # JSON, since its keys differ between datasets
    ]
)


def numbers(cell: pa.ListScalar, dtype: type) -> NDArray[Any]:
    """A list cell as a NumPy view. Arrow's own `to_numpy` would import pandas, which is slow."""
    values = cell.values
    if len(values) == 0:
        return np.empty(0, dtype)
    offset = values.offset * np.dtype(dtype).itemsize
    return np.frombuffer(values.buffers()[1], dtype, len(values), offset)


class Split(Sequence[Document]):
    """Documents by position or id, each read from the table when it is asked for."""

    def __init__(
        self, table: pa.Table, reference: str = UNION, corrected: Mapping[str, Marks] | None = None
    ) -> None:
        self.table, self._reference, self.corrected = table, reference, corrected or {}

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Split":
        rows, parts = map(_row, documents), [_SCHEMA.empty_table()]
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            parts.append(pa.Table.from_pylist(batch, _SCHEMA))
        return cls(pa.concat_tables(parts[1:] or parts))

    def __len__(self) -> int:
        return int(self.table.num_rows)

    def __iter__(self) -> Iterator[Document]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> list[Document]: ...
    def __getitem__(self, index: int | slice) -> Document | list[Document]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        row = {name: self.table[name][index] for name in _SCHEMA.names}
        return Document(
            id=row["id"].as_py(),
            text=row["text"].as_py(),
            label=row["label"].as_py(),
            word_starts=numbers(row["word_starts"], np.int32),
            word_ends=numbers(row["word_ends"], np.int32),
            sentence_starts=numbers(row["sentence_starts"], np.int32),
            annotations={
                entry["annotator"].as_py(): numbers(entry["marks"], np.bool_)
                for entry in row["annotations"]
            },
            spans=tuple(Span(**span) for span in row["spans"].as_py()),
            metadata=json.loads(row["metadata"].as_py()),
            reference=self._reference,
            corrected=self.corrected.get(row["id"].as_py()),
        )

    @cached_property
    def documents(self) -> list[Document]:
        """All of them, kept for work that passes over a split again and again."""
        return list(self)

    @cached_property
    def ids(self) -> list[str]:
        return list(self.table["id"].to_pylist())

    @cached_property
    def labels(self) -> list[int | None]:
        return list(self.table["label"].to_pylist())

    @cached_property
    def positions(self) -> dict[str, int]:
        return {id: position for position, id in enumerate(self.ids)}

    @cached_property
    def annotators(self) -> list[str]:
        chunks = self.table["annotations"].chunks
        return sorted({name for each in chunks for name in each.values.field(0).to_pylist()})

    def sizes(self) -> Iterator[tuple[int, int | None]]:
        """Each document's count of words and of evidence words, mostly without building it."""
        pairs = zip(self.table["word_starts"], self.table["annotations"], strict=True)
        for index, (starts, annotations) in enumerate(pairs):
            plain = self._reference == UNION and self.ids[index] not in self.corrected
            if plain and len(annotations) < 2:
                marks = numbers(annotations[0]["marks"], np.bool_) if len(annotations) else None
            else:
                marks = self[index].evidence
            yield len(starts), None if marks is None else int(np.count_nonzero(marks))

    def find(self, id: str) -> Document:
        if id not in self.positions:
            raise RationaleError(f"This split has no document {id}. Check the id and the split.")
        return self[self.positions[id]]


def _row(document: Document) -> dict[str, object]:
    return {
        "id": document.id,
        "text": document.text,
        "label": document.label,
        "word_starts": document.word_starts,
        "word_ends": document.word_ends,
        "sentence_starts": document.sentence_starts,
        "annotations": [
            {"annotator": annotator, "marks": marks.astype(np.int8)}
            for annotator, marks in document.annotations.items()
        ],
        "spans": [vars(span) for span in document.spans],
        "metadata": json.dumps(dict(document.metadata), ensure_ascii=False),
    }


@dataclass(frozen=True, kw_only=True)
class Fingerprint:
    """Tells whether scores belong to these words, and metrics to these labels and evidence."""

    words: str
    evidence: str

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Fingerprint":
        words, evidence = hashlib.sha256(), hashlib.sha256()
        for document in documents:
            words.update(json.dumps([document.id, document.read_words()]).encode())
            marks = b"-" if document.evidence is None else document.evidence.tobytes()
            evidence.update(f"[{document.label}]".encode() + marks)
        return cls(words=words.hexdigest()[:20], evidence=evidence.hexdigest()[:20])


@dataclass(frozen=True, kw_only=True)
class About:
    """What a reader should be told about a dataset."""

    title: str
    description: str = ""
    classes: tuple[str, ...] = Task.classes  # in the order of `Document.label`
    evidence_classes: tuple[int, ...] = Task.evidence_classes
    has_query: bool = False
    query_name: str = "Query"  # such as "Premise"
    preset: str = ""  # the name of the settings that suit this kind of data, if it is known
    content_warning: str = ""  # said before the text is shown
    evidence_name: str = "Human evidence"
    credit: str = ""
    licence: str = ""
    restricted: bool = False  # the licence forbids passing the text on

    @property
    def task(self) -> Task:
        return Task(
            classes=self.classes, evidence_classes=self.evidence_classes, has_query=self.has_query
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Dataset:
    name: str
    about: About
    splits: Mapping[str, Split]
    fingerprints: Mapping[str, Fingerprint]
    reference: str = UNION

    @property
    def task(self) -> Task:
        return self.about.task

    @property
    def classes(self) -> tuple[str, ...]:
        return self.about.classes

    @property
    def annotators(self) -> list[str]:
        return sorted({name for split in self.splits.values() for name in split.annotators})

    def split(self, name: str) -> Split:
        """The documents of a split that has any."""
        if not self.splits.get(name):
            filled = ", ".join(other for other, split in self.splits.items() if split) or "none"
            raise RationaleError(
                f"The {name} split of {self.name} has no documents. Add some, or choose another "
                f"dataset or split (those with documents: {filled})."
            )
        return self.splits[name]
