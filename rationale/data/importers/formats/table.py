"""Records whose fields stand side by side.

These are tables, the thesis' JSON, Hugging Face datasets, doccano, and Label Studio's JSON-MIN.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rationale.data.importers import cells, columns
from rationale.data.importers.files import split_named
from rationale.data.importers.json_rows import Row
from rationale.data.importers.record import (
    ANNOTATOR,
    BadRecordError,
    Mark,
    Reading,
    Record,
    Tags,
    plain_fields,
    scalar,
    shorten,
)


def kind(head: Sequence[Mapping[str, Any]]) -> str:
    names = {columns.plain(name) for row in head for name in row}
    if {"annotationid", "annotator"} <= names:
        return "label-studio"
    if names & {"tokenlabels", "documentlabel"} and "tokens" in names:
        return "thesis"
    lists = {name for row in head for name, cell in row.items() if isinstance(cell, list)}
    of_doccano = lists & {"label", "labels", "cats", "entities", "annotations", "Comments"}
    return (
        "doccano" if of_doccano and names & {"text", "data"} and "tokens" not in names else "table"
    )


def read(
    head: Sequence[Row], rows: Iterator[Row], reading: Reading, annotator: str
) -> Iterator[Record]:
    """`annotator` stands for whoever made this file, if it is one of several."""
    fields = [row for _, row in head]
    reading.columns = list(dict.fromkeys(name for row in fields for name in row))
    roles = reading.roles = columns.find_roles(
        fields, reading.choices, head[0][0], guess_label=reading.format == "label-studio"
    )
    tagged = roles["evidence"] is None and any(
        cells.has_markup(r.get(roles["text"] or "")) for r in fields
    )
    for place, row in rows:
        with reading.at(place):
            yield _record(place, row, roles, reading, annotator, tagged)


def _record(
    place: str,
    row: Mapping[str, Any],
    roles: Mapping[str, str | None],
    reading: Reading,
    annotator: str,
    tagged: bool,
) -> Record:
    def cell(role: str) -> Any:
        return row.get(roles[role] or "")

    record = Record(place=place, id=scalar(cell("id")), labels=_labels(cell("label"), reading))
    others = {name: each for name, each in row.items() if name not in roles.values()}
    nested: dict[str, Any] = next(
        (row[k] for k in ("meta", "metadata") if isinstance(row.get(k), dict)), {}
    )
    record.metadata = plain_fields({k: v for k, v in (others | nested).items() if k != "text"})
    if (split := scalar(cell("split"))) and not reading.choices.split:
        record.split = split_named(split)
        if record.split is None:
            raise BadRecordError(f"the split {shorten(split)} is none of train, dev and test.")
    text = _words(record, cell("text"), columns.plain(roles["text"]) in ("tokens", "words"))
    named = scalar(cell("annotator"))
    if record.id is None and (named or annotator):
        record.key = text
    annotator = record.annotator = named or annotator or ANNOTATOR
    if tagged and record.text is not None:
        record.text, record.evidence[annotator] = cells.without_markup(record.text)
    elif roles["evidence"] and (named or reading.format != "label-studio"):
        given = cell("evidence")
        if given is None and reading.format == "label-studio":
            given = []  # it leaves out the field where an annotator marked nothing
        record.evidence = _evidence(record, text, given, annotator, reading)
    return record


def _words(record: Record, cell: Any, are_words: bool) -> str:
    """Fill in the text or the given words, and return them as one text."""
    value = cells.parsed(cell) if are_words else cell
    if not isinstance(value, list):
        record.text = value if isinstance(value, str) else scalar(value) or ""
        if not are_words:
            return record.text
        value, record.text = record.text.split(), None
    record.flat = not any(isinstance(each, list) for each in value[:1])
    record.sentences = [value] if record.flat else value
    if not all(isinstance(sentence, list) for sentence in record.sentences):
        raise BadRecordError("its words must be one list, or a list for each sentence.")
    try:
        return " ".join(map(" ".join, filter(None, record.sentences)))
    except TypeError:
        raise BadRecordError("one of its words is not text. Put each word in quotes.") from None


def _evidence(
    record: Record, text: str, cell: Any, annotator: str, reading: Reading
) -> dict[str, Sequence[Mark] | Tags]:
    if cells.holds_spans(cell) and isinstance(cell[0], dict) and "user" in cell[0]:
        by_user: dict[str, list[Mark]] = defaultdict(list)  # doccano's old exports
        for item in cell:
            by_user[scalar(item.get("user")) or annotator] += cells.span(item)
        return dict(by_user)
    if reading.format == "thesis" and isinstance(labels := cells.parsed(cell), list):
        return {annotator: _thesis_tags(record, labels)}
    if (
        isinstance(cell, list)
        and cell
        and isinstance(cell[0], dict)
        and not cells.holds_spans(cell)
    ):
        record.labels += _labels([each["label"] for each in cell], reading)  # and their classes
        return {}
    found = cells.evidence(cell, text, record.sentences is not None, reading.choices.repeated)
    return {} if found is None else {annotator: found}


def _thesis_tags(record: Record, labels: list[Any]) -> Tags:
    if not labels or not isinstance(labels[0], list):
        return Tags(labels)
    if not record.flat:
        pairs = zip(record.sentences or (), labels, strict=False)
        for number, (words, tags) in enumerate(pairs, start=1):
            if len(words) != len(tags):
                raise BadRecordError(
                    f"sentence {number} has {len(words)} words but {len(tags)} labels. Give one "
                    "label for each word."
                )
    return Tags([tag for sentence in labels for tag in sentence])


def _labels(cell: Any, reading: Reading) -> list[str]:
    value = cells.parsed(cell)
    if isinstance(value, dict):  # Label Studio's choices, or spaCy's scores for each class
        value = value.get("choices") or [name for name, score in value.items() if score]
    labels = list(filter(None, map(scalar, value if isinstance(value, list) else [value])))
    return one_label(labels, reading)


def one_label(labels: Sequence[str], reading: Reading) -> list[str]:
    """Of a document's several labels, the positive one if it is among them."""
    if len(set(labels)) > 1 and reading.choices.positive is None:
        raise BadRecordError(f"it has the labels {', '.join(labels)}. Choose the positive one.")
    wanted = (reading.choices.positive or "").casefold()
    return sorted(labels, key=lambda label: label.casefold() != wanted)[:1]
