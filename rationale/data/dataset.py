"""A dataset: splits of documents, held as Arrow tables."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from rationale.data.document import UNION, Document, Span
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
_TEXT_FIELDS = [
    ("text", pa.string()),
    ("word_starts", pa.list_(pa.int32())),
    ("word_ends", pa.list_(pa.int32())),
    ("sentence_starts", pa.list_(pa.int32())),
    ("annotations", pa.list_(_ANNOTATION)),
    ("spans", pa.list_(_SPAN)),
]
_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("label", pa.int32()),
        *_TEXT_FIELDS,
        ("metadata", pa.string()),  # JSON, since its keys differ between datasets
        ("query", pa.struct(_TEXT_FIELDS)),  # format 1 lacks this column
    ]
)


def numbers(cell: pa.ListScalar, dtype: type) -> NDArray[Any]:
    """Return a list cell as a NumPy view. Arrow's `to_numpy` would import pandas, slowly."""
    values = cell.values
    if len(values) == 0:
        return np.empty(0, dtype)
    offset = values.offset * np.dtype(dtype).itemsize
    return np.frombuffer(values.buffers()[1], dtype, len(values), offset)


class Split(Sequence[Document]):
    """Documents by position or id, each read from the table when it is asked for."""

    def __init__(
        self, table: pa.Table, reference: str = UNION, edited: Mapping[str, Document] | None = None
    ) -> None:
        """`edited` holds, by id, the documents that the user has corrected or annotated."""
        self.table, self._reference, self.edited = table, reference, edited or {}

    @property
    def corrected(self) -> list[str]:
        """The ids of the documents whose evidence the user has corrected, in text or query."""
        return [
            id
            for id, document in self.edited.items()
            if any(part.corrected is not None for part in document.segments)
        ]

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
        row = {name: self.table[name][index] for name in self.table.column_names}
        id, label, query = row["id"].as_py(), row["label"].as_py(), None
        if id in self.edited:
            return self.edited[id]
        if "query" in row and row["query"].is_valid:
            query = Document(id=id, label=label, **self._text(row["query"]))
        return Document(
            id=id,
            label=label,
            metadata=json.loads(row["metadata"].as_py()),
            query_part=query,
            **self._text(row),
        )

    def _text(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """Return the fields that a document's text and its query both have."""
        return {
            "text": cells["text"].as_py(),
            "word_starts": numbers(cells["word_starts"], np.int32),
            "word_ends": numbers(cells["word_ends"], np.int32),
            "sentence_starts": numbers(cells["sentence_starts"], np.int32),
            "annotations": {
                entry["annotator"].as_py(): numbers(entry["marks"], np.bool_)
                for entry in cells["annotations"]
            },
            "spans": tuple(Span(**span) for span in cells["spans"].as_py()),
            "reference": self._reference,
        }

    @cached_property
    def documents(self) -> list[Document]:
        """All the documents, kept in memory for work that passes over a split many times."""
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
        own = {id for each in chunks for id in each.values.field(0).to_pylist()}
        return sorted(own.union(*(each.annotations for each in self.edited.values())))

    @cached_property
    def annotators_of(self) -> dict[str, list[str]]:
        """The ids of each document's annotators, by its id, without building the documents."""
        stored: list[list[str]] = []
        for chunk in self.table["annotations"].chunks:
            ids = chunk.values.field(0).to_pylist()
            stored += [ids[start:stop] for start, stop in pairwise(chunk.offsets.to_pylist())]
        edited = {id: list(each.annotations) for id, each in self.edited.items()}
        return dict(zip(self.ids, stored, strict=True)) | edited

    def sizes(self) -> Iterator[tuple[int, int | None]]:
        """Yield each document's number of words and of evidence words, without building most."""
        pairs = zip(self.table["word_starts"], self.table["annotations"], strict=True)
        for index, (starts, annotations) in enumerate(pairs):
            as_stored = self._reference == UNION and self.ids[index] not in self.edited
            if as_stored and len(annotations) < 2:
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
        "label": document.label,
        "metadata": json.dumps(dict(document.metadata), ensure_ascii=False),
        "query": None if document.query_part is None else _text_cells(document.query_part),
        **_text_cells(document),
    }


def _text_cells(document: Document) -> dict[str, object]:
    return {
        "text": document.text,
        "word_starts": document.word_starts,
        "word_ends": document.word_ends,
        "sentence_starts": document.sentence_starts,
        "annotations": [
            {"annotator": annotator, "marks": marks.astype(np.int8)}
            for annotator, marks in document.annotations.items()
        ],
        "spans": [vars(span) for span in document.spans],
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
            for part in document.segments:
                words.update(json.dumps([document.id, part.read_words()]).encode())
                marks = b"-" if part.evidence is None else part.evidence.tobytes()
                evidence.update(f"[{document.label}]".encode() + marks)
        return cls(words=words.hexdigest()[:20], evidence=evidence.hexdigest()[:20])


@dataclass(frozen=True, kw_only=True)
class About:
    """What a reader should be told about a dataset."""

    title: str
    description: str = ""
    prompt: str = ""  # tells a language model what the texts and their evidence are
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
    id: str = ""  # never changes, unlike the name; a built-in dataset's id is its name
    annotator_names: Mapping[str, str] = field(default_factory=dict)  # those that are not the id
    unedited: "Dataset | None" = None  # if any split has `edited` documents, the same without them

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or self.name)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}>"

    @property
    def task(self) -> Task:
        return self.about.task

    @property
    def classes(self) -> tuple[str, ...]:
        return self.about.classes

    @property
    def annotators(self) -> list[str]:
        """The ids of those who have annotated any document."""
        return sorted({id for split in self.splits.values() for id in split.annotators})

    @property
    def known_annotators(self) -> list[str]:
        """The ids of the annotators, and of those who have only given their name."""
        return list(dict.fromkeys([*self.annotators, *self.annotator_names]))

    def annotator_name(self, id: str) -> str:
        return self.annotator_names.get(id, id)

    def annotator_named(self, name: str) -> str | None:
        """Return the id of the annotator of this name, whatever its spaces and capitals."""
        ids = {self.annotator_name(id): id for id in self.known_annotators}
        wanted = name.casefold().split()
        alike = (id for each, id in ids.items() if each.casefold().split() == wanted)
        return ids.get(name) or next(alike, None)

    def split(self, name: str) -> Split:
        """Return a split's documents, or say which splits have any."""
        if not self.splits.get(name):
            filled = ", ".join(other for other, split in self.splits.items() if split) or "none"
            raise RationaleError(
                f"The {name} split of {self.name} has no documents. Add some, or choose another "
                f"dataset or split (those with documents: {filled})."
            )
        return self.splits[name]
