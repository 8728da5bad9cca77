"""Rationale's own JSON Lines, which lose nothing: a header, then the stored documents."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from rationale.data.dataset import About, Dataset
from rationale.data.document import SPLITS, UNION, Document, Marks, Span
from rationale.data.importers.record import BadRecordError, Reading, Record, plain_fields

FORMAT = 1
_HEADER = "rationale_dataset"


def lines(dataset: Dataset, splits: Sequence[str]) -> Iterator[dict[str, object]]:
    count = sum(len(dataset.split(name)) for name in splits)
    yield {
        _HEADER: FORMAT,
        "documents_count": count,
        "about": asdict(dataset.about),
        "reference": dataset.reference,
    }
    for name in splits:
        for each in dataset.split(name):
            yield {
                "id": each.id,
                "split": name,
                "text": each.text,
                "label": each.label,
                "word_starts": each.word_starts.tolist(),
                "word_ends": each.word_ends.tolist(),
                "sentence_starts": each.sentence_starts.tolist(),
                "annotations": [
                    {"annotator": who, "marks": marks.astype(int).tolist()}
                    for who, marks in each.annotations.items()
                ],
                "corrected": None
                if each.corrected is None
                else each.corrected.astype(int).tolist(),
                "spans": [asdict(span) for span in each.spans],
                "metadata": dict(each.metadata),
            }


def recognises(row: Mapping[str, Any]) -> bool:
    return _HEADER in row or "word_starts" in row


def record(place: str, row: Mapping[str, Any], reading: Reading) -> Record | None:
    if _HEADER not in row:
        if row.get("split") not in (None, *SPLITS):
            raise BadRecordError("its split is none of train, dev and test.")
        labels = [] if row["label"] is None else [str(row["label"])]
        return Record(
            place=place, id=str(row["id"]), split=row.get("split"), labels=labels, whole=row
        )
    if row[_HEADER] > FORMAT:
        raise BadRecordError(
            f"it is in format {row[_HEADER]}, but this release reads up to format {FORMAT}. "
            "Upgrade Rationale to open it."
        )
    given = row["about"]
    negative, positive = map(str, given["classes"])
    texts: dict[str, Any] = {
        name: str(given[name])
        for name in ("title", "description", "evidence_name", "credit", "licence")
    }
    reading.header = {
        "about": About(**texts, classes=(negative, positive), restricted=bool(given["restricted"])),
        "reference": str(row.get("reference", UNION)),
        "count": int(row["documents_count"]),
    }
    return None


def document(row: Mapping[str, Any]) -> Document:
    text, metadata = str(row["text"]), row.get("metadata") or {}
    starts, ends, sentences = (
        np.array(row[name], np.int32).reshape(-1)
        for name in ("word_starts", "word_ends", "sentence_starts")
    )
    spans = tuple(map(_span, row.get("spans") or ()))
    bounds = np.concatenate([[0], np.column_stack([starts, ends]).ravel(), [len(text)]])
    in_order = len(starts) and (np.diff(bounds) >= 0).all() and (ends > starts).all()
    if (
        not in_order
        or list(sentences[:1]) != [0]
        or (np.diff([*sentences, len(starts)]) <= 0).any()
    ):
        raise BadRecordError("its word or sentence offsets are out of order, or outside the text.")
    if any(not 0 <= span.start <= span.end <= len(text) for span in spans):
        raise BadRecordError(f"a span lies outside the text of {len(text)} characters.")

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
    )


def _span(given: Mapping[str, Any]) -> Span:
    details = {k: None if given.get(k) is None else str(given[k]) for k in ("type", "correction")}
    return Span(
        start=int(given["start"]),
        end=int(given["end"]),
        annotator=str(given["annotator"]),
        **details,
    )
