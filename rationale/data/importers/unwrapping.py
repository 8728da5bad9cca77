"""Find the documents within JSON records that are not simply one object each."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from rationale.data.importers import names
from rationale.data.tables.cells import Row
from rationale.data.tables.files import split_named
from rationale.data.tables.paths import search
from rationale.data.tables.questions import ChoiceNeededError
from rationale.errors import RationaleError


def unwrapped(
    records: Iterator[tuple[str, Any]], path: str | None, beside: dict[str, Any]
) -> Iterator[Row]:
    """Yield the rows that a path finds, or those within the only record if it is no document."""
    first = list(islice(records, 2))
    for place, record in chain(first, records):
        if path is not None and (record := search(path, record)) is None:
            raise ChoiceNeededError(f"{place}: the path {path} finds nothing.", "records")
        if path is None and len(first) == 1 and isinstance(record, dict):
            record = _within(record, beside) or record
        if isinstance(record, list) and not _is_pair(record):
            yield from (
                _row(f"{place}, record {n}", each) for n, each in enumerate(record, 1) if each
            )
        elif record is not None:
            yield _row(place, record)


def _is_pair(record: Any) -> bool:
    """Tell whether this is one of spaCy's training pairs: a text, and its annotations."""
    return isinstance(record, list) and [type(each) for each in record] == [str, dict]


def _row(place: str, record: Any) -> Row:
    if _is_pair(record):
        return place, {"text": record[0], **record[1]}
    if not isinstance(record, dict):
        raise RationaleError(f"{place}: not a JSON object. Give one object for each document.")
    return place, record


def _within(whole: dict[str, Any], beside: dict[str, Any]) -> list[Any] | None:
    """Return the rows that stand under their ids, by column, by split, or in one list."""
    match whole:
        case {"columns": [*headings], "data": [*rows]} if all(isinstance(x, list) for x in rows):
            return [dict(zip(map(str, headings), row, strict=False)) for row in rows]  # pandas' too
    values = list(whole.values())
    if values and all(isinstance(each, dict) for each in values):
        if all(key.isdecimal() for each in values for key in each):  # as pandas writes a table
            return [{column: whole[column].get(id) for column in whole} for id in values[0]]
        if whole.keys().isdisjoint(("data", "fields")):
            return [{"id": id, **row} for id, row in whole.items()]
    filled = {key: list(filter(None, v)) for key, v in whole.items() if isinstance(v, list)}
    lists = {
        key: each
        for key, each in filled.items()
        if each and all(isinstance(item, dict) or _is_pair(item) for item in each)
    }
    if lists and all(map(split_named, lists)):
        return [{"split": k, **_row(k, row)[1]} for k, rows in lists.items() for row in rows]
    others = [key for key in whole if key not in lists and key != "classes"]
    is_document = not lists.keys().isdisjoint(("paragraphs", "qas")) or any(
        names.is_named(key, "text") or len(str(whole[key]).split()) > 2
        for key in others
        if not names.hints_at(key, "detail", "remark")
    )
    if len(lists) == 1 and not is_document:
        beside |= {key: whole[key] for key in others}
        return next(iter(lists.values()))
    if len(filled) == len(whole) > 1 and not any(names.is_named(key, "text") for key in whole):
        cause = "it is one object of lists. Give the path to its documents."
        raise ChoiceNeededError(cause, "records", records="*[][]")
    return None
