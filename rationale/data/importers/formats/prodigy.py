"""Prodigy's `db-out`: an answer a line. Answers with one `_input_hash` are of one document."""

from collections.abc import Mapping, Sequence
from typing import Any

from rationale.data.importers import cells
from rationale.data.importers.formats.table import one_label
from rationale.data.importers.record import (
    ANNOTATOR,
    UNNAMED,
    BadRecordError,
    Mark,
    Reading,
    Record,
    plain_fields,
    scalar,
    shorten,
    whole_number,
)


def recognises(row: Mapping[str, Any]) -> bool:
    return "_input_hash" in row or (
        row.get("answer") in ("accept", "reject", "ignore") and "text" in row
    )


def record(place: str, row: Mapping[str, Any], reading: Reading) -> Record | None:
    if row.get("answer", "accept") != "accept":
        reading.counted["Left out {} answers that were not accepted."] += 1
        return None
    tokens = row.get("tokens")
    chosen = row.get("accept") or ([row["label"]] if row.get("label") else [])
    key = scalar(row.get("_input_hash"))
    made = Record(
        place=place,
        id=scalar(row.get("id")) or key,
        key=key or row["text"],
        text=row["text"],
        offsets=tokens and _offsets(tokens, row["text"]),
        labels=one_label(list(map(str, chosen)), reading),
        metadata=plain_fields(row.get("meta") or {}),
    )
    if "spans" in row or tokens:
        annotator = scalar(row.get("_annotator_id") or row.get("_session_id")) or ANNOTATOR
        spans = row.get("spans") or ()
        made.evidence[annotator] = [mark for each in spans for mark in _marks(each, bool(tokens))]
    return made


def _offsets(tokens: Sequence[Mapping[str, Any]], text: str) -> list[tuple[int, int]]:
    offsets = [(whole_number(each["start"]), whole_number(each["end"])) for each in tokens]
    for token, (start, end) in zip(tokens, offsets, strict=True):
        if token.get("text", text[start:end]) != text[start:end]:
            raise BadRecordError(
                f"the token {shorten(token['text'])} is not at {start}-{end} of the text, which "
                "has changed since it was annotated. Export it again."
            )
    return offsets


def _marks(span: Mapping[str, Any], has_tokens: bool) -> list[Mark]:
    if "start" in span or not has_tokens:
        return cells.span(span)
    first, last = whole_number(span["token_start"]), whole_number(span["token_end"])
    return [Mark(first, last + 1, scalar(span.get("label")) or UNNAMED, in_words=True)]
