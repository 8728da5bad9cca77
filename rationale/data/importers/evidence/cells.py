"""Parse one cell into a list, numbers or spans, without looking at the text."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from rationale.data.importers.record import UNNAMED, Mark, scalar, whole_number

TAG = re.compile(r"[01](\.0)?|true|false|[OoCcIi]|NA|[BIESLU](-\S+)?", re.IGNORECASE)
MAJORITY = 0.5  # a soft label is evidence if more than this share of the annotators marked it
UNMARKED = ("", "0", "0.0", "o", "c", "na", "false", "_", "-")  # as a word's label
_NOT_ANNOTATED = ("null", "not annotated")
_RANGE = re.compile(r"[(\[]?\s*+(\d{1,18}+)\s*+[-–:,]\s*+(\d{1,18}+)\s*+[)\]]?+[\s;,|]*+")
_NUMBERS = re.compile(r"[\[({]?[\d\s,;.]*+[\])}]?")
_LONGEST_PYTHON_LIST = 200_000
# The names of a span's two ends in characters, and then in words, with what the end lacks.
_IN_CHARACTERS = (
    ("start_offset", "end_offset"),
    ("start", "end"),
    ("begin", "end"),
    ("start_char", "end_char"),
    ("char_start", "char_end"),
    ("startOffset", "endOffset"),
    ("from", "to"),
)
_IN_WORDS = (("start_token", "end_token", 0), ("token_start", "token_end", 1))
STARTS = frozenset(["answer_start", "offset", *(each[0] for each in _IN_CHARACTERS + _IN_WORDS)])
_KINDS = {int: "n", str: "s", float: "f"}
_SHARES = ("prob", "probability", "p", "agreement", "share", "fraction")


class ByAnnotator(dict[str, Any]):
    """A cell that holds a value from each of several annotators."""


def is_empty(cell: Any) -> bool:
    if isinstance(cell, str):
        return len(cell) < 20 and cell.strip().lower() in ("", "[]", "{}", *_NOT_ANNOTATED)
    return cell is None or cell != cell or (isinstance(cell, list | dict) and not cell)


def is_null(cell: Any) -> bool:
    """Tell whether the cell says that nobody annotated the document."""
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in _NOT_ANNOTATED)


def parsed(cell: Any) -> Any:
    """Return the list that a table holds as text, in JSON or as Python prints it."""
    if isinstance(cell, str) and cell.strip()[:1] + cell.strip()[-1:] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        if len(cell) < _LONGEST_PYTHON_LIST:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return ast.literal_eval(cell.strip())
    return cell


def numbers(cell: Any) -> list[float] | None:
    """Return the numbers of a cell that is a flat list of them, however it is written."""
    if isinstance(cell, str):
        if not _NUMBERS.fullmatch(cell.strip()):
            return None
        try:
            given = re.findall(r"[\d.]+", cell)
            return [float(each) if "." in each else int(each[:18]) for each in given]
        except ValueError:
            return None
    values = cell if isinstance(cell, list) else [cell]
    return values if all(isinstance(each, int | float) for each in values) else None


def ranges(cell: str) -> list[Mark] | None:
    """Return the spans of a cell such as "2-6; 9-18", or None if it holds anything else."""
    found, position = [], 0
    while match := _RANGE.match(cell, position):
        found.append(Mark(int(match[1]), int(match[2])))
        position = match.end()
    return found if position == len(cell) else None


def is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return not STARTS.isdisjoint(item)
    if not isinstance(item, list | tuple):
        return False
    kinds = "".join(_KINDS.get(type(each), "?") for each in item[:5])
    return kinds in ("nn", "nns", "nnf", "snn", "nnss")


def holds_spans(cell: Any) -> bool:
    items = parsed(cell)
    return isinstance(items, list) and bool(items) and all(map(is_span, items))


def span(item: Any) -> list[Mark]:
    """Return a span as one mark for each of its labels."""
    if not isinstance(item, dict):
        order = ("label", "start", "end") if isinstance(item[0], str) else ("start", "end", "label")
        is_soft = isinstance(item[-1], float)
        item = dict(zip(order, item[:2] if is_soft else item, strict=False))
    quote = item["text"] if isinstance(item.get("text"), str) else None
    start, end, in_words = _ends(item, quote)
    labels = item.get("labels") or [item.get("label")]
    return [
        Mark(start, end, scalar(label) or UNNAMED, quote, in_words)
        for label in (labels if isinstance(labels, list) else [labels])
    ]


def _ends(item: Mapping[str, Any], quote: str | None) -> tuple[int, int, bool]:
    for start, end in _IN_CHARACTERS:
        if start in item and end in item:
            return whole_number(item[start]), whole_number(item[end]), False
    for start, end, lacking in _IN_WORDS:
        if start in item:
            return whole_number(item[start]), whole_number(item[end]) + lacking, True
    first = whole_number(item[min(STARTS.intersection(item), default="start")])
    if "length" in item or quote is not None:
        return first, first + whole_number(item.get("length", len(quote or ""))), False
    raise KeyError("end")


def share(item: Any) -> float | None:
    """Return the share of the annotators who marked a span, if the span states it."""
    if isinstance(item, dict):
        given = next((item[name] for name in _SHARES if name in item), None)
        return given if isinstance(given, int | float) else None
    return item[-1] if isinstance(item[-1], float) else None
