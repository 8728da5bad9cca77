"""The ways in which a cell can hold evidence: phrases, spans, one label a word, or tags."""

import ast
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from rationale.data.importers.record import (
    UNNAMED,
    BadRecordError,
    Mark,
    Tags,
    scalar,
    shorten,
    whole_number,
)

TAG = re.compile(r"[01](\.0)?|true|false|[OoCcIi]|NA|[BIESLU](-\S+)?", re.IGNORECASE)
_NOT_ANNOTATED = ("null", "not annotated")
_RANGE = r"\(?\s*(\d+)\s*[-–:,]\s*(\d+)\s*\)?"
_RANGES = re.compile(rf"{_RANGE}(\s*[;,|\s]\s*{_RANGE})*")
_MARKUP = re.compile(r"<(/?)(pos|neg|evidence|rationale|mark|hl)>|(\[\[)|(\]\])", re.IGNORECASE)
_LONGEST_PYTHON_LIST = 200_000


def parsed(cell: Any) -> Any:
    """A list that a table holds as text, in JSON or as Python prints it."""
    if isinstance(cell, str) and cell.strip()[:1] + cell.strip()[-1:] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        if len(cell) < _LONGEST_PYTHON_LIST:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return ast.literal_eval(cell.strip())
    return cell


def _is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return "start" in item or "start_offset" in item
    pair = isinstance(item, list | tuple) and len(item) in (2, 3)
    return pair and isinstance(item[0], int) and (len(item) == 2 or isinstance(item[2], str))


def holds_spans(cell: Any) -> bool:
    items = parsed(cell)
    return isinstance(items, list) and bool(items) and all(map(_is_span, items))


def span(item: Any) -> list[Mark]:
    """One mark for each of its labels."""
    if not isinstance(item, dict):
        item = dict(zip(("start", "end", "label"), item, strict=False))
    start, end = (
        whole_number(item[f"{side}_offset"] if f"{side}_offset" in item else item[side])
        for side in ("start", "end")
    )
    labels = item.get("labels") or [item.get("label")]
    quote = item["text"] if isinstance(item.get("text"), str) else None
    return [Mark(start, end, scalar(label) or UNNAMED, quote) for label in labels]


def evidence(
    cell: Any, text: str, given_words: bool, repeated: str
) -> Sequence[Mark] | Tags | None:
    """An empty cell is no evidence. Only null says that nobody annotated the document."""
    value = parsed(cell)
    if value is None or (isinstance(value, str) and value.strip().lower() in _NOT_ANNOTATED):
        return None
    if not isinstance(value, list):
        value = scalar(value) or ""
        if not value:
            return []
        if _RANGES.fullmatch(value) and not _is_tags(re.split(r"[\s,;]+", value), text):
            if not _occurrences(value, text):
                return [Mark(int(a), int(b)) for a, b in re.findall(_RANGE, value)]
        elif _is_tags(tags := re.split(r"[\s,;]+", value), text):
            return Tags(tags)
        signs = r"[|\n]" if "|" in value or _occurrences(value, text) else r"[;\n]"
        whole = "\n" in value and "|" not in value and _occurrences(value, text)
        value = [value] if whole else re.split(signs, value)
    elif value and given_words and not isinstance(value[0], dict):
        flat = [each for item in value for each in (item if isinstance(item, list) else [item])]
        nested_spans = holds_spans(value) and any(each not in (0, 1) for each in flat)
        if not nested_spans and (len(flat) == len(text.split()) or _is_tags(flat, text)):
            return Tags(flat)
    if holds_spans(value):
        return [mark for item in value for mark in span(item)]
    if value and (not isinstance(value[0], str) or _is_tags(value, text)):
        return Tags(value)
    return _phrases([each.strip() for each in value if each.strip()], text, repeated)


def _is_tags(values: Sequence[Any], text: str) -> bool:
    tags = all(not isinstance(each, str) or TAG.fullmatch(each) for each in values)
    return tags and (
        len(values) == len(text.split()) or not _occurrences(" ".join(map(str, values)), text)
    )


def _occurrences(phrase: str, text: str) -> list[tuple[int, int]]:
    """As whole words and in the same letter case if it can be, and with any white space."""
    if len(phrase) > 2 * len(text):
        return []
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    whole = rf"(?<!\w){pattern}(?!\w)"
    if phrase.isascii() and (start := text.find(phrase)) >= 0 and text.find(phrase, start + 1) < 0:
        end = start + len(phrase)  # the usual case needs no pattern, which is slow to compile
        if not (text[start - 1 : start] + text[end : end + 1]).strip(" .,!?;:\n"):
            return [(start, end)]
    patterns = [(whole, re.NOFLAG), (whole, re.IGNORECASE)]
    patterns += [] if phrase.isascii() else [(pattern, re.NOFLAG)]  # scripts without spaces
    found = ([match.span() for match in re.finditer(each, text, flag)] for each, flag in patterns)
    return next(filter(None, found), [])


def _phrases(phrases: Sequence[str], text: str, repeated: str) -> list[Mark]:
    marks = []
    for phrase, listed in Counter(phrases).items():
        found = _occurrences(phrase, text)
        if not found:
            raise BadRecordError(f"the phrase {shorten(phrase)} is not in the text.")
        if len(found) > listed and repeated == "refuse":
            raise BadRecordError(
                f"the phrase {shorten(phrase)} occurs {len(found)} times. Lengthen it, or choose "
                "whether repeated phrases mark the first place or all (--repeated)."
            )
        marks += [Mark(*place) for place in found[: listed if repeated == "first" else None]]
    return marks


def has_markup(text: object) -> bool:
    return isinstance(text, str) and any(m[1] or m[4] for m in _MARKUP.finditer(text))


def without_markup(text: str) -> tuple[str, list[Mark]]:
    """Tags such as <evidence>…</evidence>, <POS>…</POS> or [[…]] give the marks."""
    kept, marks, position = "", [], 0
    opened: tuple[int, str] | None = None
    for match in _MARKUP.finditer(text):
        kept, position = kept + text[position : match.start()], match.end()
        closes, label = bool(match[1] or match[4]), (match[2] or UNNAMED).lower()
        if closes != (opened is not None) or (opened and opened[1] != label):
            raise BadRecordError(f"the tag {match[0]} at character {match.start()} has no partner.")
        if opened:
            marks.append(Mark(opened[0], len(kept), label))
        opened = None if closes else (len(kept), label)
    if opened:
        raise BadRecordError(f"the tag <{opened[1]}> is never closed.")
    return kept + text[position:], marks
