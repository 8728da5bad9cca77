"""Read the records of a JSON array or of JSON Lines, one at a time, with Python's own decoder."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from rationale.data.tables.cells import HALF_A_CHARACTER, SURROGATE
from rationale.errors import RationaleError

MAX_DEPTH = 64
_LISTS = "documents|data|examples|records|rows|tasks"
# What stands between records: white space, commas, a code fence, and the two ends of their list.
_BETWEEN = re.compile(r"(?:[\s,\ufeff]|```\w*)*+")
_OPENING = re.compile(rf'\[|(\{{\s*"(?i:{_LISTS})"\s*:\s*\[(?=\s*\{{))')
_ESCAPED_HALF = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_REOPENED = '{"":['  # makes the rest of a wrapping object one that can be decoded
_DECODER = json.JSONDecoder()


def json_records(text: TextIO, name: str, beside: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield each record's place and value. The items of an outermost list are records.

    `beside` gets the other fields of an object that wraps that list.
    """
    line, number = 1, 0
    for block in _blocks(text):
        counted, has_escapes = 0, _ESCAPED_HALF.search(block)
        try:
            for start, value in _values(block, beside):
                line, counted = line + block.count("\n", counted, start), start
                number += 1
                place = f"{name}, line {line}" + (f", record {number}" if number != line else "")
                if has_escapes and SURROGATE.search(json.dumps(value, ensure_ascii=False)):
                    raise RationaleError(f"{place}: {HALF_A_CHARACTER}")
                yield place, value
        except json.JSONDecodeError as error:
            line += block.count("\n", counted, min(error.pos, len(block.rstrip())))
            raise RationaleError(f"{name}, line {line}: {_cause(error)}") from error
        line += block.count("\n", counted)


def _blocks(text: TextIO) -> Iterator[str]:
    """Cut JSON Lines between records, so that a large file is not held twice."""
    held = ""
    while more := text.read(1 << 16) + text.readline():
        if more[0] == "{" and held[-99:].rstrip().endswith("}"):
            yield held
            held = ""
        held += more
    yield held


def _values(block: str, beside: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    at, opening = 0, None
    while (at := _BETWEEN.match(block, at).end()) < len(block) or opening:  # type: ignore[union-attr]
        if opening is None and (opening := _OPENING.match(block, at)):
            at = opening.end()
        elif opening and block.startswith("]", at):
            length = 1
            if opening[1]:
                fields, end = _decode(_REOPENED + block[at:], 0, at - len(_REOPENED))
                beside |= {key: value for key, value in fields.items() if key}
                length = end - len(_REOPENED)
            at, opening = at + length, None
        else:
            value, end = _decode(block, at)
            yield at, value
            at = end


def _decode(block: str, start: int, shift: int = 0) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(block, start)
        brackets = block.count("[", start, end) + block.count("{", start, end)
        level = [value] if brackets > MAX_DEPTH and not isinstance(value, str) else []
        for _ in range(MAX_DEPTH if level else 0):
            inner = (each.values() if isinstance(each, dict) else each for each in level)
            level = [each for values in inner for each in values if isinstance(each, list | dict)]
        if level:
            raise RecursionError
    except RecursionError:
        cause = f"it is nested more than {MAX_DEPTH} levels deep"
        raise json.JSONDecodeError(cause, block, start) from None
    except ValueError as error:  # also a number of thousands of digits
        cause, at = getattr(error, "msg", "a number is too long"), getattr(error, "pos", start)
        raise json.JSONDecodeError(cause, " " * shift + block, at + shift) from None
    return value, end


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip()[-1:], error.doc[error.pos :].strip()
    if "trailing comma" in error.msg or (before == "," and after[:1] in ("]", "}")):
        return "a trailing comma stands before a closing bracket, which JSON forbids. Remove it."
    if after[:1] in ("'", "“"):
        return f"JSON needs straight double quotes, not {after[0]}. Save it with json.dump."
    if "Unterminated" in error.msg or re.fullmatch(r"[\w.\\+-]{0,7}", after):
        return "the file is cut off. Export or save it again."
    return f"not JSON ({error.msg.removesuffix(' at')}). Export or save it again."
