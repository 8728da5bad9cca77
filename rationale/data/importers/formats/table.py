"""Records whose fields stand side by side: tables, JSON objects, and the rows of `tools`."""

from collections.abc import Callable, Iterator
from typing import Any

from rationale.data.importers import names
from rationale.data.importers.choices import NOT_ANNOTATED
from rationale.data.importers.columns import evidence, labels, layout
from rationale.data.importers.columns.layout import Layout, Side
from rationale.data.importers.columns.sample import Sample, leaves, passage
from rationale.data.importers.columns.unused import UnusedFields
from rationale.data.importers.evidence import forms, markup
from rationale.data.importers.record import (
    ANNOTATOR,
    Account,
    Fields,
    GivenSpan,
    Record,
    plain_fields,
)
from rationale.data.phrases import covers_words
from rationale.data.tables.cells import BadRecordError, Row, scalar, shorten

_OF_TOOLS = ("label-studio", "argilla")  # they write a row for each annotator
_FEW = 0.01  # the share of selections that may be left out because their place is not certain
_NO_PLACE = "Left {} documents without an annotation, since their selected phrase occurs twice."


def read(rows: Callable[[], Iterator[Row]], account: Account, maker: str) -> Iterator[Record]:
    """Yield a record for each row. `maker` is whoever annotated this file, if it is one of many."""
    sample = Sample(rows(), account)
    account.check()
    if not sample.rows:
        return
    found = layout.find(sample)
    fits = found.sides[0].evidence
    is_selection = any(
        fit.form in forms.QUOTED and fit.count == len(fit.marked) for fit in fits.values()
    )
    is_part = any(set(map(type, sample.filled(c))) == {dict} for c in fits if c in sample.paths)
    unplaced, count, unused = [], 0, UnusedFields(sample, found)
    for place, fields in rows():
        with account.at(place):
            row, count = sample.fields(fields), count + 1
            if any(v == str(each).lower() for c, v in found.skipped for each in leaves(row.get(c))):
                account.counted["Left out {} rows, as you chose."] += 1
                continue
            try:
                record = _record(place, row, found, account, maker)
            except BadRecordError as error:
                if not is_selection or error.option != "repeated":
                    raise
                unplaced.append((place, error))
                record = _record(place, row | dict.fromkeys(fits), found, account, maker)
            unused.look_at(row, record.content)
            record.is_part = is_part or (is_selection and record.annotator != ANNOTATOR)
            if record.id is None and (is_part or record.annotator != ANNOTATOR):
                record.key = "\n".join(each.content for each in (record, record.query) if each)
            yield record
    unused.check()
    for place, problem in unplaced:
        with account.at(place):
            if len(unplaced) > _FEW * count:
                raise problem
            account.counted[_NO_PLACE] += 1


def _record(place: str, row: Fields, found: Layout, account: Account, maker: str) -> Record:
    id, named, split = (scalar(row.get(found.roles[r])) for r in ("id", "annotator", "split"))
    annotator = named or maker or ANNOTATOR
    # A tool writes a row without an annotator for a document that nobody has annotated.
    is_annotated = bool(named) or account.format not in _OF_TOOLS
    record, *query = (
        _side(place, row, side, account, annotator if is_annotated else "") for side in found.sides
    )
    record.query = next((each for each in query if each.content.strip()), None)
    record.id, record.annotator, record.split = id, annotator, split
    record.labels = [each for c in found.labels for each in labels.in_cell(row.get(c), account)]
    others = ((name, cell) for name, cell in row.items() if name not in found.used)
    record.metadata = plain_fields(
        {name.removeprefix("meta.").removeprefix("metadata."): cell for name, cell in others}
    )
    return record


def _side(place: str, row: Fields, side: Side, account: Account, annotator: str) -> Record:
    """Return the text or the query with its evidence."""
    text, record = passage(row.get(side.column), side.kind), Record(place=place)
    if text.words is None:
        record.text = text.text
    else:
        record.sentences, record.flat = text.sentences or [text.words], text.sentences is None
    if not text.text.strip() and (filled := [c for c in side.evidence if any(leaves(row.get(c)))]):
        raise BadRecordError(f"it has {filled[0]} but no {side.column}. Give each row its text.")
    if not annotator or not text.text.strip():
        return record
    is_each_ones = len(side.evidence) > 1 and account.format not in _OF_TOOLS
    people = _annotators(list(side.evidence)) if is_each_ones else {}
    for column, fit in side.evidence.items():
        cell, who = row.get(column), people.get(column, annotator)
        if column == side.column:
            if fit.form not in markup.REMOVERS or record.text is None:
                raise BadRecordError(f"{column} cannot be text and {fit.form}.", "evidence_form")
            record.text, record.evidence[who] = markup.REMOVERS[fit.form](record.text)
            continue
        if cell is None and (account.format in _OF_TOOLS or row.get(column.split("[].")[0]) == []):
            cell = []  # the field is left out where an annotator marked nothing
        if people and fit.form in markup.FORMS and forms.is_empty(cell):
            continue  # one who marked nothing would have left a plain copy
        if account.format == "table" and _is_blank(cell):
            account.empty_cells += 1
            if account.choices.empty_cells == NOT_ANNOTATED:
                continue
        for each, part in forms.by_annotator(cell, fit.nested).items():
            if (given := forms.read(fit.form, part, text, account)) is None:
                continue
            if isinstance(given, list):
                if _rests_on_edges(column, fit.form, account):
                    _check_edges(given, text.text, column)
                earlier = record.evidence.get(each or who)
                given = earlier + given if isinstance(earlier, list) else given
            record.evidence[each or who] = given
    return record


def _rests_on_edges(column: str, form: str, account: Account) -> bool:
    """Tell whether only their meeting the edges of words proves what a field's numbers count."""
    choices = account.choices
    if account.format != "table" or choices.evidence_form or form not in forms.IN_CHARACTERS:
        return False
    # Long runs of consecutive numbers can only be characters, so a name is enough for those.
    return form != "characters" or not (choices.evidence_column or evidence.is_named(column))


def _check_edges(given: list[GivenSpan], text: str, column: str) -> None:
    for span in given:
        is_unproved = span.quote is None and 0 <= span.start < span.end <= len(text)
        if is_unproved and not covers_words(text, span.start, span.end):
            raise BadRecordError(
                f"the span {span.start}-{span.end} of {column} is not whole words: it covers "
                f"{shorten(text[span.start : span.end])}. Correct it, or confirm the form.",
                "evidence_form",
            )


def _is_blank(cell: Any) -> bool:
    return not cell.strip() if isinstance(cell, str) else cell != cell


def _annotators(columns: list[str]) -> dict[str, str]:
    """Return the annotator of each field, by what tells its name from the others."""
    pairs = zip(columns, names.differences(columns) or columns, strict=True)
    return {c: f"annotator {n or 1}" if len(n) < 2 or n.isdecimal() else n for c, n in pairs}
