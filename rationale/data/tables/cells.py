"""Parse one cell, however a program or a person has spelled it."""

import ast
import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

Row = tuple[str, dict[str, Any]]  # the place, and the fields

SURROGATE = re.compile("[\ud800-\udfff]")  # an escape can make one, but it cannot be stored
HALF_A_CHARACTER = "it holds half of a Unicode character (a lone surrogate). Remove it."
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,. '’])\d{3}(\1\d{3})*")
_LONGEST_LITERAL = 1_000_000  # characters that Python's own parser is given
_SHOWN = 50  # characters of a value, in a message


class BadRecordError(Exception):
    """What is wrong with one record. The reader adds the place."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option  # the one that would settle it, if any would


def scalar(value: object) -> str | None:
    """Return an id or a label as text. 1.0 is 1, and an empty cell is nothing."""
    if isinstance(value, list | dict):
        raise BadRecordError(f"{shorten(value)} stands where one id or label belongs.")
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else value
    return None if value is None else str(value).strip() or None


def number(value: object) -> float | None:
    """Return the number in a cell such as 0.5, "0,5", "5e-1" or "50%", or None if it has none."""
    if not isinstance(value, str):
        return value if isinstance(value, int | float) and value == value else None
    text = unicodedata.normalize("NFKC", value).strip().replace("−", "-")
    digits = text.removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(digits):
        return None
    return float(digits.replace(",", ".")) / (1 if digits == text else 100)


def whole_number(value: object) -> int:
    """Return an offset or a count, such as 11, 11.0, "11" or "1,234"."""
    if type(value) is int:
        return value
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if isinstance(value, str) and _THOUSANDS.fullmatch(text):
        if text[1:].strip("0") in (",", "."):
            raise BadRecordError(f"{shorten(value)} may be in units or thousands. Write digits.")
        return int(re.sub(r"\D", "", text))
    if (found := number(value)) is None or not float(found).is_integer():
        raise BadRecordError(f"the offset {shorten(value)} is not a whole number.")
    return int(found)


def check_span(start: int, end: int, length: int, units: str = "characters") -> None:
    if not 0 <= start <= end <= length:
        raise BadRecordError(f"the span {start}-{end} lies outside the text of {length} {units}.")


def parsed(cell: Any) -> Any:
    """Return the list or object that a table holds as text, in JSON or as Python prints it."""
    if isinstance(cell, str) and (text := cell.strip())[:1] + text[-1:] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        if len(text) < _LONGEST_LITERAL:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return json.loads(json.dumps(ast.literal_eval(text)))  # tuples become lists
    return cell


def as_json(value: Any) -> Any:
    """Return a value as JSON would hold it, with lists for its arrays, tensors and tuples."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {str(key): as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [each if isinstance(each, float | str) else as_json(each) for each in value]
    return value


def shorten(value: object, length: int = _SHOWN) -> str:
    """Return the beginning of a value in quotes, for a message."""
    text = " ".join(SURROGATE.sub("\ufffd", str(value)[: 4 * length]).split())
    return f"“{text[:length]}…”" if len(text) > length else f"“{text}”"
