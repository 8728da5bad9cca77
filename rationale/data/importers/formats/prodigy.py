"""Prodigy's `db-out`: an answer a line. Answers with one `_input_hash` are of one document."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rationale.data.importers.choices import listed
from rationale.data.importers.columns import labels
from rationale.data.importers.columns.sample import Fields, Sample
from rationale.data.importers.evidence import cells
from rationale.data.importers.json_rows import Row
from rationale.data.importers.labels import same_class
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

_ONE_SPAN = ("ner", "spans")  # the interfaces that ask about one span of a text at a time


def outline(row: Fields) -> dict[str, Any]:
    """Return what a sample of the answers must cover: each label with each answer."""
    return {f"{row.get('answer')} {row.get('label')}"[:100]: True}


def recognises(row: Mapping[str, Any]) -> bool:
    return "_input_hash" in row or (
        row.get("answer") in ("accept", "reject", "ignore") and "text" in row
    )


def read(head: Sequence[Row], rows: Iterable[Row], name: str, reading: Reading) -> Iterator[Record]:
    """Yield the accepted answers, and the rejections that say that a label does not apply."""
    sample = Sample([{**_meta(row), **row} for _, row in head], name, reading.choices)
    columns = {
        role: next(iter(sample.chosen(f"{role}_column") or ()), None)
        for role in ("text", "query", "label", "id", "annotator")
    }
    reading.columns = [c for c in sample.columns if c not in ("tokens", "spans", "meta", "answer")]
    reading.found |= {"text_column": "text"} | {f"{k}_column": v for k, v in columns.items() if v}
    asked = {str(row["label"]) for _, row in head if _is_yes_or_no(row)}
    if len(asked) > 1 and not any("_view_id" in row for _, row in head):
        asked = set()  # each document came with its own label
    denied = {each for each in asked if same_class(each, reading.choices.positive or "")}
    if not any(row.get("answer") == "reject" and _is_yes_or_no(row) for _, row in head):
        asked = denied = set()
    elif len(asked) == 1:
        denied = asked
    reading.labels = sorted(asked)
    if len(asked) > 1 and not denied:
        raise sample.unsure(
            f"its answers say yes or no to several labels: {listed(sorted(asked))}. Choose one",
            "positive",
            sorted(asked),
        )
    for place, row in rows:
        with reading.at(place):
            answer = row.get("answer", "accept")
            is_denial = answer == "reject" and _is_yes_or_no(row) and str(row["label"]) in denied
            if len(asked) > 1 and denied and _is_yes_or_no(row) and row["label"] not in denied:
                reading.counted["Left out {} answers about other labels."] += 1
            elif answer == "accept" or is_denial:
                yield _record(place, row, columns, reading, is_denial)
            else:
                reading.counted["Left out {} answers that were not accepted."] += 1


def _meta(row: Fields) -> dict[str, Any]:
    return row["meta"] if isinstance(row.get("meta"), dict) else {}


def _is_yes_or_no(row: Fields) -> bool:
    """Tell whether the annotator was shown one label, to accept or to reject."""
    is_plain = "_view_id" not in row and "accept" not in row and "tokens" not in row
    return bool(row.get("label")) and (row.get("_view_id") == "classification" or is_plain)


def _record(
    place: str, row: Fields, columns: Mapping[str, str | None], reading: Reading, is_denial: bool
) -> Record:
    def cell(role: str, otherwise: Any) -> Any:
        return otherwise if (name := columns[role]) is None else row.get(name, _meta(row).get(name))

    tokens, text = row.get("tokens"), row[columns["text"] or "text"]
    if not isinstance(text, str):
        raise BadRecordError(f"its text {shorten(text)} is not one string. Export it again.")
    given = [f"not {row['label']}"] if is_denial else row.get("accept") or row.get("label")
    key = scalar(row.get("_input_hash"))
    annotator = scalar(cell("annotator", row.get("_annotator_id") or row.get("_session_id")))
    made = Record(
        place=place,
        id=scalar(cell("id", row.get("id"))) or key,
        key=key or text,
        text=text,
        offsets=tokens and _offsets(tokens, text),
        labels=[
            label
            for each in labels.in_cell(cell("label", given))
            for label in labels.one_label(each, reading)
        ],
        annotator=annotator or ANNOTATOR,
        metadata=plain_fields(_meta(row)),
    )
    made.is_part = row.get("_view_id") in _ONE_SPAN
    if query := scalar(cell("query", None)):
        made.query = Record(place=place, text=query)
    if "spans" in row or tokens:
        # The spans of a rejected label are what the annotator did not agree with.
        spans = () if is_denial else row.get("spans") or ()
        marks = [mark for each in spans for mark in _marks(each, bool(tokens))]
        made.evidence[made.annotator] = marks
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
