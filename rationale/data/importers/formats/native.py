"""Rationale's own JSON Lines, which lose nothing: a header, then the stored documents."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from rationale.data.dataset import About, Dataset
from rationale.data.document import SPLITS, UNION, Document, Marks, Span
from rationale.data.importers.record import Account, Fields, Record, plain_fields
from rationale.data.tables.cells import BadRecordError, Row, check_span

FORMAT = 2  # format 1 has two classes, no query, and annotators known by name alone
_HEADER = "rationale_dataset"


def lines(dataset: Dataset, splits: Sequence[str]) -> Iterator[dict[str, object]]:
    yield {
        _HEADER: FORMAT,
        "documents_count": sum(len(dataset.split(name)) for name in splits),
        "about": asdict(dataset.about),
        "reference": dataset.reference,
        "annotator_names": dict(dataset.annotator_names),
    }
    for name in splits:
        for each in dataset.split(name):
            yield {
                "id": each.id,
                "split": name,
                "label": each.label,
                **_text_fields(each),
                "metadata": dict(each.metadata),
                **dict(zip(["query"], map(_text_fields, each.segments[1:]), strict=False)),
            }


def _text_fields(part: Document) -> dict[str, object]:
    return {
        "text": part.text,
        "word_starts": part.word_starts.tolist(),
        "word_ends": part.word_ends.tolist(),
        "sentence_starts": part.sentence_starts.tolist(),
        "annotations": [
            {"annotator": who, "marks": marks.astype(int).tolist()}
            for who, marks in part.annotations.items()
        ],
        "corrected": None if part.corrected is None else part.corrected.astype(int).tolist(),
        "spans": [asdict(span) for span in part.spans],
    }


def read(rows: Iterable[Row], account: Account) -> Iterator[Record]:
    for place, row in rows:
        with account.at(place):
            if _HEADER in row:
                account.header = _header(row)
                continue
            if row.get("split") not in (None, *SPLITS):
                raise BadRecordError("its split is none of train, dev and test.")
            labels = [] if row["label"] is None else [str(row["label"])]
            yield Record(
                place=place, id=str(row["id"]), split=row.get("split"), labels=labels, whole=row
            )


def _header(row: Fields) -> dict[str, Any]:
    if row[_HEADER] > FORMAT:
        raise BadRecordError(
            f"it is in format {row[_HEADER]}, but this release reads up to format {FORMAT}. "
            "Upgrade Rationale to open it."
        )
    try:
        about = TypeAdapter(About).validate_python(row["about"])
    except ValidationError as error:
        raise BadRecordError("its description is damaged. Export it again.") from error
    if len(about.classes) < 2 or not set(about.evidence_classes) <= set(range(len(about.classes))):
        raise BadRecordError("its classes are damaged. Export it again.")
    return {
        "about": about,
        "classes": about.classes,
        "reference": str(row.get("reference", UNION)),
        "annotator_names": {str(k): str(v) for k, v in row.get("annotator_names", {}).items()},
        "count": int(row["documents_count"]),
    }


def document(row: Fields) -> Document:
    text, metadata = str(row["text"]), row.get("metadata") or {}
    starts, ends, sentences = (
        np.array(row[name], np.int32).reshape(-1)
        for name in ("word_starts", "word_ends", "sentence_starts")
    )
    spans = tuple(map(_span, row.get("spans") or ()))
    bounds = np.concatenate([[0], np.column_stack([starts, ends]).ravel(), [len(text)]])
    in_order = len(starts) and (np.diff(bounds) >= 0).all() and (ends > starts).all()
    are_sentences = list(sentences[:1]) == [0] and (np.diff([*sentences, len(starts)]) > 0).all()
    if not in_order or not are_sentences:
        raise BadRecordError("its word or sentence offsets are out of order, or outside the text.")
    for span in spans:
        check_span(span.start, span.end, len(text))

    def marks(values: Any) -> Marks:
        if len(values) != len(starts):
            raise BadRecordError(f"{len(starts)} words but {len(values)} labels.")
        return np.array(values, bool).reshape(len(starts))

    return Document(
        id=str(row["id"]),
        text=text,
        word_starts=starts,
        word_ends=ends,
        sentence_starts=sentences,
        annotations={str(each["annotator"]): marks(each["marks"]) for each in row["annotations"]},
        corrected=None if row.get("corrected") is None else marks(row["corrected"]),
        spans=spans,
        metadata=plain_fields(json.loads(metadata) if isinstance(metadata, str) else metadata),
        query_part=document({**row["query"], "id": row["id"]}) if row.get("query") else None,
    )


def _span(given: Fields) -> Span:
    details = {k: None if given.get(k) is None else str(given[k]) for k in ("type", "correction")}
    start, end = int(given["start"]), int(given["end"])
    return Span(start=start, end=end, annotator=str(given["annotator"]), **details)
