"""Find the rows of a JSON file that is one large object."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from rationale.data.importers.columns import names
from rationale.data.importers.files import split_named
from rationale.data.importers.json_rows import Row


def unwrapped(rows: Iterator[Row]) -> Iterator[Row]:
    """Yield the rows, or those within the only one if it is no document itself."""
    first = list(islice(rows, 2))
    if len(first) == 1 and (inner := _within(first[0][1])) is not None:
        yield from ((f"{first[0][0]}, record {n}", row) for n, row in enumerate(inner, start=1))
    else:
        yield from chain(first, rows)


def _within(whole: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Return the rows that stand under their ids, by column, by split, or in one list."""
    values = list(whole.values())
    if values and all(isinstance(each, dict) for each in values):
        are_numbered = all(key.isdecimal() for each in values for key in each)
        if are_numbered:  # as pandas writes a table
            return [{column: whole[column].get(id) for column in whole} for id in values[0]]
        if whole.keys().isdisjoint(("data", "fields")):
            return [{"id": id, **row} for id, row in whole.items()]
    lists = {key: each for key, each in whole.items() if isinstance(each, list) and each}
    if not lists or not all(isinstance(item, dict) for each in lists.values() for item in each):
        return None
    if all(map(split_named, lists)):
        return [{"split": split, **row} for split, rows in lists.items() for row in rows]
    others = [key for key in whole if key not in lists]
    is_document = "paragraphs" in lists or any(
        names.is_named(key, "text") or len(str(whole[key]).split()) > 2
        for key in others
        if not names.hints_at(key, "detail") and not names.hints_at(key, "remark")
    )
    return None if is_document or len(lists) > 1 else next(iter(lists.values()))
