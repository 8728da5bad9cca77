"""The forms in which a cell can hold evidence, and how each is read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rationale.data.importers.evidence import cells, markup, phrases
from rationale.data.importers.record import (
    BadRecordError,
    Evidence,
    Mark,
    Reading,
    Tags,
    scalar,
    shorten,
)

# From the most exact to the least, which is the order of preference among columns.
FORMS = {
    "spans": "Start and end, in characters",
    "utf16-spans": "Start and end, in UTF-16 units",
    "byte-spans": "Start and end, in UTF-8 bytes",
    "word-spans": "Start and end, in words, without the end",
    "word-ranges": "First and last word",
    "word-labels": "One label a word",
    "characters": "Every marked character's offset",
    "character-labels": "One label a character",
    "tags": "Tags in the text",
    "html": "HTML highlights",
    "html-emphasis": "Bold, italic or coloured HTML",
    "stars": "Starred words",
    "brackets": "Words in brackets",
    "selection": "One selected phrase",
    "phrases": "A list of phrases",
    "positions": "Word or paragraph numbers, from 0",
    "positions-from-1": "Word or paragraph numbers, from 1",
}
SOFT = "Left out {} soft labels that at most half of the annotators gave."
_ENCODINGS = {"utf16-spans": ("utf-16-le", 2), "byte-spans": ("utf-8", 1)}
_QUOTE_KEYS = ("text", "quote", "phrase", "span")


@dataclass(frozen=True)
class Passage:
    """The text that evidence refers to."""

    text: str
    words: Sequence[str] | None = None  # if the file gives them
    sentences: Sequence[Sequence[str]] | None = None  # if it gives those words by sentence
    paragraphs: Sequence[str] | None = None  # if the file gives the text as a list of them

    @cached_property
    def finder(self) -> phrases.Finder:
        return phrases.Finder(self.text)

    @cached_property
    def word_count(self) -> int:
        return len(self.text.split() if self.words is None else self.words)

    @cached_property
    def units(self) -> list[tuple[int, int]]:
        """The places of what positions count: paragraphs or words."""
        if (given := self.paragraphs or self.words) is None:
            return [match.span() for match in re.finditer(r"\S+", self.text)]
        ends = np.cumsum([len(each) + 1 for each in given]) - 1
        return [(end - len(each), end) for each, end in zip(given, ends.tolist(), strict=True)]


def read(form: str, cell: Any, passage: Passage, reading: Reading) -> Evidence | None:
    """Return a cell's evidence. An empty cell is no evidence; only null is "not annotated"."""
    repeated = reading.choices.repeated
    if form == "selection" and isinstance(cell, str) and cell.strip() in passage.text:
        return phrases.marks([cell], passage.finder, repeated, inside_words=True)
    if cells.is_null(cell):
        return None
    if cells.is_empty(cell):
        return []
    if form in markup.FORMS:
        return None if cell == "NA" else markup.marks_in_copy(form, str(cell), passage.text)
    if form in ("characters", "character-labels", "positions", "positions-from-1"):
        return _from_numbers(form, cell, passage)
    kind, value = shape(cell, passage)
    if kind == "phrases":
        return phrases.marks(value, passage.finder, repeated)
    if kind == "word-labels":
        flat = cells.numbers(cell) if "span" in form or form == "word-ranges" else None
        if flat is None or len(flat) % 2 or set(flat) <= {0, 1}:
            return word_labels(value, reading)
        value = list(zip(flat[::2], flat[1::2], strict=True))  # starts and ends in one list
    shares = [None if isinstance(item, Mark) else cells.share(item) for item in value]
    kept = [item for item, share in zip(value, shares, strict=True) if _is_majority(share)]
    if len(kept) < len(value):
        reading.counted[SOFT] += len(value) - len(kept)
    return counted_as(form, as_marks(kept), passage)


def _is_majority(share: float | None) -> bool:
    return share is None or share > cells.MAJORITY


def as_marks(spans: Sequence[Any]) -> list[Mark]:
    return [m for item in spans for m in ([item] if isinstance(item, Mark) else cells.span(item))]


def shape(cell: Any, passage: Passage) -> tuple[str, Sequence[Any]]:
    """Return whether a filled cell holds "spans", "word-labels" or "phrases", and its items."""
    value = cells.parsed(cell)
    if isinstance(value, dict) and cells.is_span(value):
        return "spans", [value]
    if not isinstance(value, list):
        text = scalar(cell if isinstance(cell, str) else value) or ""
        tags = re.split(r"[\s,;]+", text.strip("[]") if cells.numbers(text) else text)
        if _are_tags(tags, passage):
            return "word-labels", tags
        shares = cells.numbers(text) or ()
        if len(shares) == passage.word_count > 1 and all(0 <= each <= 1 for each in shares):
            return "word-labels", shares
        if (spans := cells.ranges(text)) and text not in passage.finder:
            return "spans", spans
        return "phrases", phrases.split(text, passage.finder)
    if value and passage.words is not None and not isinstance(value[0], dict):
        flat = [each for item in value for each in (item if isinstance(item, list) else [item])]
        are_spans = cells.holds_spans(value) and any(each not in (0, 1) for each in flat)
        if not are_spans and _are_tags(flat, passage):
            return "word-labels", flat
        if not are_spans and len(flat) == passage.word_count and not _all_in(flat, passage):
            return "word-labels", flat
    if cells.holds_spans(value):
        return "spans", value
    if value and isinstance(value[0], dict):
        if key := next((key for key in _QUOTE_KEYS if key in value[0]), None):
            return "phrases", [each[key] for each in value]
        raise BadRecordError(f"{shorten(value[0])} is neither a span nor a phrase.")
    if value and (not isinstance(value[0], str) or _are_tags(value, passage)):
        return "word-labels", value
    return "phrases", value


def _all_in(values: Sequence[Any], passage: Passage) -> bool:
    return all(isinstance(each, str) and each in passage.finder for each in values)


def _are_tags(values: Sequence[Any], passage: Passage) -> bool:
    if not all(not isinstance(each, str) or cells.TAG.fullmatch(each) for each in values):
        return False
    return len(values) == passage.word_count or " ".join(map(str, values)) not in passage.finder


def word_labels(values: Sequence[Any], reading: Reading) -> Tags:
    """Return the labels. One between 0 and 1 is the share of annotators who marked the word."""
    if not any(isinstance(each, float) and 0 < each < 1 for each in values):
        return Tags(values)
    if minority := sum(0 < each <= cells.MAJORITY for each in values):
        reading.counted[SOFT] += minority
    return Tags([int(each > cells.MAJORITY) if 0 <= each <= 1 else each for each in values])


def counted_as(form: str, marks: list[Mark], passage: Passage) -> list[Mark]:
    """Return the marks in characters, given what their offsets count."""
    if form in ("word-spans", "word-ranges") or any(mark.in_words for mark in marks):
        return [
            _over_units(mark, mark.start, mark.end + (form == "word-ranges"), passage)
            for mark in marks
        ]
    if form not in _ENCODINGS or passage.text.isascii():
        return marks
    encoding, width = _ENCODINGS[form]
    sizes = [len(each.encode(encoding, "replace")) // width for each in passage.text]
    offsets = np.cumsum([0, *sizes])
    starts, ends = np.searchsorted(offsets, [[m.start for m in marks], [m.end for m in marks]])
    return [
        replace(m, start=int(a), end=int(b)) for m, a, b in zip(marks, starts, ends, strict=True)
    ]


def _over_units(mark: Mark, first: int, stop: int, passage: Passage) -> Mark:
    units = passage.units
    if not 0 <= first < stop <= len(units):
        name = "paragraphs" if passage.paragraphs else "words"
        raise BadRecordError(
            f"the span {first}-{stop} lies outside the {len(units)} {name}, counted from 0. "
            "Correct it, or say how the evidence is written (--evidence-form).",
            "evidence_form",
        )
    return Mark(units[first][0], units[stop - 1][1], mark.label)


def runs(positions: Sequence[float]) -> list[Mark]:
    """Return each run of consecutive positions as a mark."""
    ordered = sorted(set(map(int, positions)))
    breaks = [n for n in range(1, len(ordered)) if ordered[n] > ordered[n - 1] + 1]
    pairs = zip([0, *breaks], [*breaks, len(ordered)], strict=True)
    return [Mark(ordered[first], ordered[stop - 1] + 1) for first, stop in pairs if ordered]


def _from_numbers(form: str, cell: Any, passage: Passage) -> list[Mark] | None:
    if (numbers := cells.numbers(cell)) is None:
        if cell == "NA":
            return None
        raise BadRecordError(f"{shorten(cell)} is not a list of whole numbers, as the others are.")
    if form == "character-labels":
        if len(numbers) != len(passage.text):
            raise BadRecordError(f"{len(passage.text)} characters but {len(numbers)} labels.")
        return runs([position for position, label in enumerate(numbers) if label])
    if form == "characters":
        return runs(numbers)
    first = int(form == "positions-from-1")
    return [_over_units(run, run.start - first, run.end - first, passage) for run in runs(numbers)]


def annotators_in(cell: Any, nested: bool) -> dict[str, Any] | None:
    """Return each annotator's part of a cell, or None if the cell is one annotator's.

    `nested` says that the column's lists hold an item for each annotator.
    """
    value = cells.parsed(cell) if nested or not isinstance(cell, str) or "{" in cell[:3] else cell
    if isinstance(value, dict) and value and not cells.is_span(value):
        return value
    if not isinstance(value, list):
        return None
    if nested:
        marks: list[Any] = value or [[]]
        return {f"annotator {n}": each for n, each in enumerate(marks, start=1)}
    value = [each for each in value if each is not None]
    if not value or not all(isinstance(each, dict) for each in value):
        return None
    if key := next((k for k in ("user", "annotator", "annotator_id") if k in value[0]), None):
        parts: dict[str, list[Any]] = {}
        for item in value:
            parts.setdefault(scalar(item.get(key)) or "", []).append(item)
        return parts
    return None
