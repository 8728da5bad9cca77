"""Read another system's output as records: from JSON, a table, NumPy's files or Python objects."""

import io
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from rationale import locations
from rationale.data.scores import batches, explainers
from rationale.data.scores.choices import UNSAID, ScoreChoices
from rationale.data.scores.names import Fields, by_role, first_of, name_of, quoted, role_of
from rationale.data.tables.cells import BadRecordError, Row, as_json, number, parsed, shorten
from rationale.data.tables.files import File, list_files, split_named
from rationale.data.tables.paths import search
from rationale.data.tables.reading import Table, of_object
from rationale.errors import RationaleError

_NUMBERED = re.compile(r"(score|word|w)?_?\d+")  # the headings of a column for each word
_LIKE_AN_ID = re.compile(r"0\d+|\d{16,}")  # as a number it would lose digits
_DAMAGE = (ValueError, TypeError, OverflowError, MemoryError, SyntaxError, TokenError)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Name the place of anything in the block that has the wrong shape."""
    try:
        yield
    except BadRecordError as error:
        raise RationaleError(f"{place}: {error}", error.option) from error
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError, zlib.error) as error:
        raise RationaleError(
            f"{place}: it is in no shape that scores are read from ({error}). Give an id and "
            "scores, with the tokens if they are the system's own."
        ) from error


def rows(path: Path, shown_as: str, choices: ScoreChoices | None = None) -> list[Row]:
    """Return the records of a file, an archive or a folder, each with its place."""
    files, choices = list_files(path, shown_as), choices or UNSAID
    if all(file.suffix == ".npy" for file in files):
        return _arrays(files, shown_as)
    found: list[Row] = []
    for file in files:
        table = Table(file, choices.encoding, _is_heading)
        records = list(table.records())
        own = [] if table.is_json else _typed(records)
        for place, value in records if table.is_json else ():
            with at(place):
                own += _json(place, value, choices, is_alone=len(records) == 1)
        beside = {name: "unread" if each is None else each for name, each in table.beside.items()}
        found += [(place, beside | row) for place, row in own]
    return found


def _is_heading(cell: str) -> bool:
    """Tell a cell that is no word of a text, as "score" or "review" may be."""
    return role_of(cell) is not None and (name_of(cell) == "id" or "_" in name_of(cell))


def _json(place: str, value: Any, choices: ScoreChoices, *, is_alone: bool) -> list[Row]:
    """Return the record that a JSON value is, or the records that it holds."""
    if isinstance(value, int | float):
        raise BadRecordError('a bare list of numbers. Write {"id": …, "scores": […]}.')
    if not isinstance(value, dict):
        return [(place, explainers.one(value))]
    if not choices.field and (answers := batches.answers_in(value)):
        return [(place, {"id": value["custom_id"], "answer": answers})]
    if several := explainers.several(value) or _columns(value):
        return [(f"{place}, document {n}", row) for n, row in enumerate(several, start=1)]
    if not is_alone or by_role(value).keys() & {"id", "text"}:
        return [(place, value)]
    holders = [choices.records] if choices.records else list(_holders(value))
    if len(holders) == 1 and (choices.records or holders[0] not in (choices.field or "")):
        if not isinstance(inner := search(holders[0], value), list | dict):
            raise BadRecordError(f"{holders[0]} holds no records.", "records")
        beside = {key: each for key, each in value.items() if quoted(key) not in holders[0]}
        return [(where, beside | row) for where, row in _each(inner, f"{place}, ")]
    are_alike = len({type(each) for each in value.values() if each}) == 1
    if are_alike and not (by_role(value) or choices.id_field or any(map(split_named, value))):
        return _each(value, f"{place}, ")  # its keys are ids
    if len(holders) > 1:
        message = f"{place}: say which of {', '.join(holders)} holds the records."
        raise RationaleError(message, "records", holders)
    return [(place, value)]


def _holders(value: Fields, within: str = "") -> Iterator[str]:
    """Yield the paths to an object's lists of records, and to its records by id."""
    for key, each in value.items():
        is_by_id = isinstance(each, dict) and len(each) > 1 and all(map(_has_a_list, each.values()))
        if is_by_id or (isinstance(each, list) and isinstance(first_of(each), dict)):
            yield within + quoted(key)
        elif isinstance(each, dict):
            yield from _holders(each, f"{within}{quoted(key)}.")


def _has_a_list(value: Any) -> bool:
    return isinstance(value, dict) and list in map(type, value.values())


def _columns(value: Fields) -> list[Fields] | None:
    """Return the records of an object that has a column of ids, and other columns beside it."""
    ids = value.get("ids", by_role(value).get("id"))
    if not isinstance(ids, list | dict):
        return None
    alike = {n: v for n, v in value.items() if type(v) is type(ids) and len(v) == len(ids)}
    columns = {n: v for n, v in alike.items() if role_of(n) != "classes" and v is not ids}
    shared = {name: each for name, each in value.items() if each is not ids}
    keys = ids if isinstance(ids, dict) else range(len(ids))  # pandas writes columns by index
    return [shared | {n: v[key] for n, v in columns.items()} | {"id": ids[key]} for key in keys]


def _arrays(files: Sequence[File], name: str) -> list[Row]:
    arrays = {}
    for file in files:
        id = "/".join(file.path.with_suffix("").parts[1:]) or file.path.stem
        try:
            arrays[id] = np.lib.format.read_array(io.BytesIO(file.read()), allow_pickle=False)
        except _DAMAGE as error:
            raise RationaleError(
                f"{file.name} is damaged, or holds Python objects, which are not read ({error}). "
                "Save an array of numbers for each id, with numpy.savez."
            ) from error
    if columns := _columns({key: array.tolist() for key, array in arrays.items()}):
        found = [(f"{name}, {row['id']}", row) for row in columns]
    elif len(arrays) == 1 and (only := next(iter(arrays.values()))).ndim > 1:
        found = _each(only, f"{name}, ")
    elif arrays.keys() == set(unnamed := [f"arr_{n}" for n in range(len(arrays))]):
        found = _each([arrays[key] for key in unnamed], f"{name}, ")
    else:
        found = _each(arrays, f"{name}, ")
    return [(place, row | {"padded": True}) for place, row in found]


def from_python(given: Any, choices: ScoreChoices = UNSAID) -> list[Row]:
    """Return the records of a file, a data frame, a batch, a dictionary by id or a list."""
    if isinstance(given, str | Path):
        return rows(locations.typed(given), str(given), choices)
    if hasattr(given, "columns") or hasattr(given, "column_names"):
        return _typed(list(of_object(given, "scores")()))
    with at("scores"):
        found = _each(explainers.several(given) or keyed(given) or given, "scores, ")
    more = {"padded": getattr(given, "ndim", 1) > 1, "in_order": True}
    return [(place, row | more) for place, row in found]


def keyed(values: Any) -> Mapping[Any, Any] | None:
    """Return a dictionary, or a pandas series with an index of ids, by id. Else return None."""
    if hasattr(values, "to_dict") and all(isinstance(id, str) for id in values.index):
        return dict(values.to_dict())
    return values if isinstance(values, Mapping) else None


def _each(given: Any, within: str) -> list[Row]:
    """Return a record for each value of a dictionary by id, or of a list."""
    found, is_by_id = [], isinstance(given, Mapping)
    for key, each in given.items() if is_by_id else enumerate(given, start=1):
        with at(place := f"{within}document {shorten(key) if is_by_id else key}"):
            row = as_json(explainers.one(each))
            found.append((place, row | {"id": key} if is_by_id else row))
    return found


def _typed(table: Sequence[Row]) -> list[Row]:
    """Turn a table's cells into the numbers and lists that they spell. Ids and words stay text."""
    headings = list(dict.fromkeys(name for _, row in table for name in row))
    for name in headings:
        if (role := role_of(name)) in ("id", "text", "answer"):
            continue
        cells = [_cell(row.get(name)) for _, row in table]
        is_text = role in ("tokens", "quotes") or any(isinstance(each, str) for each in cells)
        if role == "scores" or not is_text or isinstance(first_of(cells), list | dict):
            for (_, row), cell in zip(table, cells, strict=True):
                row[name] = (
                    "" if cell is None and role == "quotes" and row.get(name) == "" else cell
                )
    if len(numbered := list(filter(_NUMBERED.fullmatch, headings))) > 1:
        for _, row in table:
            row |= {"scores": [row.pop(name, None) for name in numbered], "padded": True}
    return list(table)


def _cell(cell: Any) -> Any:
    if not isinstance(cell := parsed(cell), str) or _LIKE_AN_ID.fullmatch(cell):
        return cell
    # NumPy prints an array with spaces between its numbers.
    numbers = [number(part.rstrip(",;")) for part in cell.strip().strip("[]").split()]
    if numbers and None not in numbers:
        return numbers if len(numbers) > 1 or "[" in cell else numbers[0]
    return number(cell) if number(cell) is not None else cell.strip() or None
