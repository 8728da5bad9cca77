"""Read another system's output as rows: from JSON, a table, NumPy's files or Python objects."""

import ast
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from rationale.data.decoding import open_text
from rationale.data.importers.files import File, list_files
from rationale.data.importers.json_rows import Row, json_values
from rationale.data.importers.record import BadRecordError, shorten
from rationale.data.importers.table_rows import csv_rows, excel_rows
from rationale.data.scores import explainers
from rationale.data.scores.explainers import NAMES, Fields, renamed
from rationale.errors import RationaleError

_POSITIONS = ("position", "word_index", "token_index", "word_id", "token_position", "index", "idx")
_TEXT_FIELDS = {*NAMES["id"], *NAMES["text"], *NAMES["answer"], *NAMES["quotes"]}
_SYSTEMS = ("method", "explainer", "model", "system", "seed", "epoch", "layer", "head")
_START = 2000  # characters within which a header stands
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_LONGEST_LITERAL = 1_000_000  # characters that Python's own parser is given


def rows(path: Path, shown_as: str, field: str | None = None) -> list[Row]:
    """Return a row for each document. `field` names the column or key with scores or answers."""
    files = list_files(path, shown_as)
    if all(file.suffix == ".npy" for file in files):
        return _arrays(files, shown_as)
    found: list[Row] = []
    for file in files:
        content = file.read()
        if content.startswith(b"\x80"):
            raise RationaleError(
                f"{file.name} is a pickle, which can run code and is not read. Load it in Python "
                "and give it to rationale.add_scores."
            )
        if file.suffix == ".xlsx":
            found += _table(excel_rows(content, file.name, None), field)
            continue
        text = open_text(content, file.name)
        start = text.read(_START).lstrip("\ufeff \t\r\n")
        text = open_text(content, file.name)
        if file.suffix in (".json", ".jsonl") or start.startswith(("{", "[", "```")):
            found += _json(list(json_values(text, file.name)), field)
        else:
            found += _table(csv_rows(text, file.name, field or _a_heading(start)), field)
    return found


def _a_heading(start: str) -> str | None:
    """Return the first cell that names one of our fields, by which the header row is known."""
    cells = (cell.strip('" ') for cell in re.split(r"[,;\t|\r\n]", start))
    return next((cell for cell in cells if renamed({cell: None}).keys() & NAMES), None)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Name the place of anything in the block that has the wrong shape."""
    try:
        yield
    except BadRecordError as error:
        raise RationaleError(f"{place}: {error}") from error
    except (TypeError, ValueError, LookupError, AttributeError, zlib.error) as error:
        raise RationaleError(
            f"{place}: it is in no shape that scores are read from ({error}). Give an id and "
            "scores, with the tokens if they are the system's own."
        ) from error


def _chosen(row: Mapping[str, Any], field: str | None) -> Fields:
    """Return the row with the chosen field as its only scores or answer."""
    if field is None:
        return dict(row)
    others = {*NAMES["scores"], *NAMES["quotes"], *NAMES["answer"]}
    kept = {name: value for name, value in row.items() if name.lower() not in others}
    return kept | explainers.one(row.get(field))


def _require(field: str | None, found: Sequence[tuple[str, Any]]) -> None:
    names = dict.fromkeys(name for _, row in found if isinstance(row, dict) for name in row)
    if field is not None and found and field not in names:
        raise RationaleError(
            f"{found[0][0]}: no field {field}. It has {shorten(', '.join(names))}."
        )


def _json(values: Sequence[tuple[str, Any]], field: str | None) -> Iterator[Row]:
    _require(field, values)
    if values and isinstance(values[0][1], dict) and _is_a_word(renamed(values[0][1])):
        yield from _words(values, field)
        return
    for place, value in values:
        with at(place):
            if isinstance(value, int | float):
                raise BadRecordError('a bare list of numbers. Write {"id": …, "scores": […]}.')
            id = renamed(value).get("id") if isinstance(value, dict) else None
            if id is not None and not isinstance(id, list):
                yield place, _from_batch(value) or _chosen(value, field)
            elif (inner := explainers.several(value) or _columns(value)) is not None:
                for number, row in enumerate(inner, start=1):
                    yield f"{place}, document {number}", _chosen(row, field)
            elif isinstance(value, dict) and field:
                yield place, _chosen(value, field)
            elif "class_scores" in (row := explainers.one(value)) and len(values) == len(row) == 1:
                for id, each in value.items():  # no field is one of ours, so they are ids
                    yield f"{place}, {shorten(id)}", explainers.one(each) | {"id": id}
            else:
                yield place, row


def _from_batch(row: Fields) -> Fields | None:
    """Return the id and answers in a line of OpenAI's or Anthropic's batch output, or None."""
    match row:
        case {"response": {"body": {"choices": list(choices)}}}:
            contents = [each["message"].get("content") for each in choices]
        case {"response": {"body": {"output": list(items)}}}:
            contents = [each["content"] for each in items if each["type"] == "message"][-1:]
        case {"result": {"message": {"content": content}}}:
            contents = [content]
        case {"response": {"status_code": _}} | {"response": None} | {"result": {"type": _}}:
            contents = []  # the request failed
        case _:
            return None
    texts = [
        "".join(part.get("text", "") for part in each) if isinstance(each, list) else each
        for each in contents
    ]
    return {"id": row["custom_id"], "answer": texts or None} if "custom_id" in row else None


def _is_a_word(row: Fields) -> bool:
    """Say whether a row has one word and its score, as opposed to one document."""
    return isinstance(row.get("tokens"), str) and not any(
        isinstance(value, list | dict) for value in row.values()
    )


def _columns(value: Any) -> list[Fields] | None:
    """Return the rows of an object that has a list of ids, and other lists beside it."""
    ids = value.get("ids", value.get("id")) if isinstance(value, dict) else None
    if not isinstance(ids, list):
        return None
    columns = {n: v for n, v in value.items() if isinstance(v, list) and len(v) == len(ids)}
    columns = {n: v for n, v in columns.items() if n not in NAMES["classes"]}
    shared = {name: each for name, each in value.items() if name in NAMES["classes"]}
    return [
        {name: column[n] for name, column in columns.items()} | shared | {"id": id}
        for n, id in enumerate(ids)
    ]


def _arrays(files: Sequence[File], name: str) -> list[Row]:
    arrays = {}
    for file in files:
        try:
            id = "/".join(file.path.with_suffix("").parts[1:]) or file.path.stem
            arrays[id] = np.lib.format.read_array(io.BytesIO(file.read()), allow_pickle=False)
        except (
            ValueError,
            TypeError,
            OverflowError,
            MemoryError,
            SyntaxError,
            TokenError,
        ) as error:
            raise RationaleError(
                f"{file.name} is damaged, or holds Python objects, which are not read ({error}). "
                "Save an array of numbers for each id, with numpy.savez."
            ) from error
    with at(name):
        if columns := _columns({key: array.tolist() for key, array in arrays.items()}):
            return [(f"{name}, {row['id']}", row | {"padded": True}) for row in columns]
        if len(arrays) == 1 and (only := next(iter(arrays.values()))).ndim > 1:
            listed = enumerate(only.tolist(), start=1)
            return [(f"{name}, row {n}", {"scores": each, "padded": True}) for n, each in listed]
        if arrays.keys() == {f"arr_{n}" for n in range(len(arrays))}:  # saved without names
            order = (f"arr_{n}" for n in range(len(arrays)))
            return [(f"{name}, {key}", {"scores": arrays[key].tolist()}) for key in order]
        return [
            (f"{name}, {id}", {"id": id, "scores": array.tolist(), "padded": True})
            for id, array in arrays.items()
        ]


def from_python(given: Any) -> list[Row]:
    """Return a row for each document of a dictionary by id, a list, a data frame or a batch."""
    if isinstance(given, str | Path):
        return rows(Path(given).expanduser(), str(given))
    with at("scores"):
        if hasattr(given, "columns") and hasattr(given, "to_dict"):
            frame = given.reset_index() if given.index.name else given
            records = frame.astype(object).where(frame.notna(), None).to_dict("records")
            cells = ({str(k): explainers.listed(v) for k, v in row.items()} for row in records)
            return list(_from_table([(f"Row {n}", row) for n, row in enumerate(cells, start=1)]))
        if (batch := explainers.several(given)) is not None:
            return [(f"Document {n}", row) for n, row in enumerate(batch, start=1)]
        if (by_id := keyed(given)) is not None:
            items = [(f"Document {id}", each, {"id": id}) for id, each in by_id.items()]
        else:
            more = {"padded": getattr(given, "ndim", 1) > 1, "in_order": True}
            items = [(f"Document {n}", each, more) for n, each in enumerate(given, start=1)]
    found = []
    for place, each, more in items:
        with at(place):
            row = {name: explainers.listed(value) for name, value in explainers.one(each).items()}
            found.append((place, row | more))
    return found


def keyed(values: Any) -> Mapping[Any, Any] | None:
    """Return a dictionary, or a pandas series with an index of ids, by id. Else return None."""
    if hasattr(values, "to_dict") and all(isinstance(id, str) for id in values.index):
        return dict(values.to_dict())
    return values if isinstance(values, Mapping) else None


def _table(cells: Iterable[Row], field: str | None) -> Iterator[Row]:
    table = list(cells)
    _require(field, table)
    table = [(place, {n: _cell(n, cell) for n, cell in row.items()}) for place, row in table]
    yield from _from_table(table, field)


def _from_table(table: Sequence[Row], field: str | None = None) -> Iterator[Row]:
    """Yield the documents of a table that has a row for each document, or for each word."""
    if not table:
        return
    first = renamed(table[0][1])
    numbered = [name for name in table[0][1] if re.fullmatch(r"(score|word|w)?_?\d+", name)]
    has_lists = any(isinstance(value, list | dict) for value in first.values())
    repeats = "id" in first and len({renamed(row)["id"] for _, row in table}) < len(table)
    if _is_a_word(first) or (repeats and not has_lists and not first.keys() & {"quotes", "answer"}):
        yield from _words(table, field)
        return
    for place, row in table:
        if len(numbered) > 1 and not field:  # a column for each word
            scores = [row[name] for name in numbered]
            row = row | {"scores": scores, "padded": True}
        with at(place):
            yield place, _chosen(row, field)


def _words(table: Sequence[Row], field: str | None) -> Iterator[Row]:
    """Gather the rows of each document's words."""
    columns = [field] if field else _score_columns(table)
    documents: dict[Any, list[Row]] = {}
    for place, row in table:
        with at(place):
            for name in columns:
                if not isinstance(row[name], float | int | None):
                    raise BadRecordError(f"the score {shorten(row[name])} is not a number.")
            fields = renamed(row) | {"cells": [row[name] for name in columns]}
            if fields.get("id", fields.get("text")) in (None, ""):
                raise BadRecordError("it does not name its document. Give a column named id.")
            key = (fields.get("split"), fields.get("id", fields.get("text")))
            documents.setdefault(key, []).append((place, fields))
    for words in documents.values():
        with at(words[0][0]):
            yield words[0][0], _document([row for _, row in words], columns)


def _score_columns(table: Sequence[Row]) -> list[str]:
    """Return the columns that are named as scores are, or else the other ones with numbers."""
    plain = {name: "_".join(name.lower().split()) for name in table[0][1]}
    others = {name for names in NAMES.values() for name in names}
    others |= {*_POSITIONS, *_SYSTEMS, "start", "end", "label", "class", "", "unnamed:_0"}
    columns = [name for name in plain if plain[name] in NAMES["scores"]] or [
        name
        for name in plain
        if plain[name] not in others and any(isinstance(row[name], float) for _, row in table)
    ]
    if not columns:
        raise RationaleError(
            f"{table[0][0]}: no column has scores. Name it score, or give --field."
        )
    return columns


def _document(words: Sequence[Fields], columns: Sequence[str]) -> Fields:
    """Return one document's row, given a row for each word, or for each word and class."""
    for name in _SYSTEMS:
        if len({str(row.get(name)) for row in words}) > 1:
            raise BadRecordError(f"its words have more than one {name}. Save each apart.")
    by_class: dict[Any, list[Fields]] = {}
    for row in words:
        by_class.setdefault(row.get("explained", row.get("class")), []).append(row)
    position = next((name for name in _POSITIONS if name in words[0]), None)
    for rows in by_class.values():
        if position and len({row[position] for row in rows}) == len(rows):  # not by sentence
            rows.sort(key=lambda row: row[position])
    first = next(iter(by_class.values()))
    shared = ("id", "split", "text", "probability", "prediction", "explained")
    document = {name: first[0][name] for name in shared if name in first[0]}
    if "start" in first[0] and "end" in first[0]:
        document["offsets"] = [(row["start"], row["end"]) for row in first]
    elif "tokens" in first[0]:
        document["tokens"] = ["" if row["tokens"] is None else str(row["tokens"]) for row in first]
    scores = {name: [row["cells"][n] for row in first] for n, name in enumerate(columns)}
    if len(by_class) > 1:
        spelled = {tuple(row.get("tokens") for row in rows) for rows in by_class.values()}
        if len(columns) > 1 or len(spelled) > 1:
            raise BadRecordError("its classes do not have one score each for the same words.")
        scores = {name: [row["cells"][0] for row in rows] for name, rows in by_class.items()}
    return document | {"scores": scores if len(scores) > 1 else scores[columns[0]]}


def _cell(column: str, cell: str) -> Any:
    """Return a cell as the number, list or object that it spells. Ids and words stay text."""
    text = cell.strip()
    if "_".join(column.lower().split()) in _TEXT_FIELDS:
        return cell
    if column.lower() in NAMES["tokens"] and not re.match(r"""\[\s*["'\[]""", text):
        return cell
    if _NUMBER.fullmatch(number := text.replace("\N{MINUS SIGN}", "-")):
        return float(number.replace(",", "."))
    if text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return explainers.listed(ast.literal_eval(text[:_LONGEST_LITERAL]))
    parts = text.strip("[]").split()  # as NumPy prints an array
    if len(parts) > 1 and all(_NUMBER.fullmatch(part.rstrip(",;")) for part in parts):
        return [float(part.rstrip(",;").replace(",", ".")) for part in parts]
    return text or None
