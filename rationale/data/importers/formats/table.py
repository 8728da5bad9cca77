"""Records whose fields stand side by side.

These are tables, the thesis' JSON, Hugging Face datasets, doccano, and Label Studio's JSON-MIN.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rationale.data.importers.choices import NOT_ANNOTATED
from rationale.data.importers.columns import labels, layout, names
from rationale.data.importers.columns.layout import Layout, Side
from rationale.data.importers.columns.sample import Fields, flattened, passage
from rationale.data.importers.evidence import cells, forms, markup
from rationale.data.importers.evidence.forms import Passage
from rationale.data.importers.json_rows import Row
from rationale.data.importers.record import (
    ANNOTATOR,
    BadRecordError,
    Evidence,
    Reading,
    Record,
    Tags,
    plain_fields,
    scalar,
)

_OF_TOOLS = ("label-studio", "argilla")  # they write a row for each annotator
_OF_LABEL_STUDIO = {"annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
_FEW = 0.01  # the share of selections that may be left out because their place is not certain
_NO_PLACE = (
    "Left {} documents without an annotation, since their selected phrase occurs more than once. "
    "To mark its first place or all, use --repeated."
)


def kind(head: Sequence[Fields]) -> str:
    """Return the name of the tool that wrote these rows, or "table"."""
    known = {names.plain(name) for row in head for name in row}
    if {"annotationid", "annotator"} <= known:
        return "label-studio"
    if known & {"tokenlabels", "documentlabel"} and "tokens" in known:
        return "thesis"
    lists = {name for row in head for name, cell in row.items() if isinstance(cell, list)}
    of_doccano = lists & {"label", "labels", "cats", "entities", "annotations", "Comments"}
    return (
        "doccano" if of_doccano and known & {"text", "data"} and "tokens" not in known else "table"
    )


def read(
    head: Sequence[Row],
    rows: Iterable[Row],
    name: str,
    reading: Reading,
    annotator: str = "",
) -> Iterator[Record]:
    """Yield a record for each row. `annotator` is whoever made this file, if it is one of many."""
    sampled = []
    for place, fields in head:
        with reading.at(place):
            sampled.append(_prepared(fields, reading))
    reading.check()
    answers = _answers(sampled) if reading.format in _OF_TOOLS else set()
    found = layout.find(sampled, name, reading, answers)
    is_selection = any(fit.form == "selection" for fit in found.text.evidence.values())
    unplaced, count = [], 0
    for count, (place, fields) in enumerate(rows, start=1):  # noqa: B007
        with reading.at(place):
            row = _prepared(fields, reading)
            try:
                yield _record(place, row, found, reading, annotator)
            except BadRecordError as error:
                if not is_selection or error.option != "repeated":
                    raise
                unplaced.append((place, error))
                blank = dict.fromkeys(found.text.evidence)
                yield _record(place, {**row, **blank}, found, reading, annotator)
    for place, problem in unplaced:
        with reading.at(place):
            if len(unplaced) > _FEW * count:
                raise problem
            reading.counted[_NO_PLACE] += 1


def _prepared(row: Fields, reading: Reading) -> Fields:
    if reading.format == "thesis" and isinstance(row.get("classes"), list):
        classes = tuple(map(str, row["classes"]))
        if reading.header.setdefault("classes", classes) != classes or len(classes) < 2:
            raise BadRecordError("it must name the same two or more classes as the other lines.")
        row = {name: cell for name, cell in row.items() if name != "classes"}
    if reading.format == "label-studio" and "id" in row:
        own = {name: cell for name, cell in row.items() if name in _OF_LABEL_STUDIO}
        row = {name: cell for name, cell in row.items() if name not in own} | {"meta": own}
    return flattened(row)


def _answers(rows: Sequence[Fields]) -> set[str]:
    """Return the annotators' answers, which JSON-MIN writes between the id and the annotator."""
    found = set()
    for order in map(list, rows):
        if "id" in order and "annotator" in order:
            found.update(order[order.index("id") + 1 : order.index("annotator")])
    return found


def _record(place: str, row: Fields, found: Layout, reading: Reading, maker: str) -> Record:
    if found.ends:
        row = layout.with_span(row, found.ends)
    named = scalar(row.get(found.annotator or ""))
    annotator = named or maker or ANNOTATOR
    # A tool writes a row without an annotator for a document that nobody has annotated.
    is_annotated = bool(named) or reading.format not in _OF_TOOLS
    record = _side(place, row, found.text, reading, annotator if is_annotated else None)
    if found.query:
        query = _side(place, row, found.query, reading, annotator if is_annotated else None)
        record.query = query if query.content.strip() else None
    record.id, record.annotator = scalar(row.get(found.id or "")), annotator
    record.is_part = found.ends is not None
    if record.is_part or (record.id is None and (named or maker)):
        record.key = record.content + (f"\n{record.query.content}" if record.query else "")
    for column in found.labels:
        for given in labels.in_cell(row.get(column)):
            record.labels += labels.one_label(given, reading)
    others = {name: cell for name, cell in row.items() if name not in found.used}
    nested: dict[str, Any] = next(
        (row[k] for k in ("meta", "metadata") if isinstance(row.get(k), dict)), {}
    )
    record.metadata = plain_fields({k: v for k, v in (others | nested).items() if k != "text"})
    record.split = scalar(row.get(found.split or ""))
    return record


def _side(place: str, row: Fields, side: Side, reading: Reading, annotator: str | None) -> Record:
    """Return the text or the query with its evidence."""
    text, record = passage(row.get(side.column), side.kind), Record(place=place)
    if text.words is None:
        record.text = text.text
    else:
        record.sentences, record.flat = text.sentences or [text.words], text.sentences is None
    if annotator is None or not text.text.strip():
        return record
    for column, fit in side.evidence.items():
        cell, who = row.get(column), side.annotators.get(column, annotator)
        if column == side.column:
            if fit.form not in markup.REMOVERS or record.text is None:
                raise BadRecordError(
                    f"{column} cannot hold both the text and {fit.form}.", "evidence_form"
                )
            record.text, record.evidence[who] = markup.REMOVERS[fit.form](record.text)
            continue
        if cell is None and reading.format in _OF_TOOLS:
            cell = []  # the tool leaves out the field where an annotator marked nothing
        if side.annotators and fit.form in markup.FORMS and cells.is_empty(cell):
            continue  # one who marked nothing would have left a plain copy
        if reading.format == "table" and (cell != cell or not str(cell).strip()):
            reading.empty_cells += 1
            if reading.choices.empty_cells == NOT_ANNOTATED:
                continue
        for each, part in (forms.annotators_in(cell, fit.nested) or {who: cell}).items():
            if (evidence := _evidence(fit.form, part, text, reading, fit.nested)) is not None:
                record.evidence[each or who] = evidence
    return record


def _evidence(
    form: str, cell: Any, text: Passage, reading: Reading, nested: bool
) -> Evidence | None:
    is_tags = form == "word-labels" and (nested or reading.format == "thesis")
    if not is_tags or not isinstance(tags := cells.parsed(cell), list) or (nested and not tags):
        return forms.read(form, cell, text, reading)
    if not tags or not isinstance(tags[0], list):
        return forms.word_labels(tags, reading)
    for number, (words, own) in enumerate(zip(text.sentences or (), tags, strict=False), start=1):
        if len(words) != len(own):
            raise BadRecordError(
                f"sentence {number} has {len(words)} words but {len(own)} labels. Give one "
                "label for each word."
            )
    return Tags([tag for sentence in tags for tag in sentence])
