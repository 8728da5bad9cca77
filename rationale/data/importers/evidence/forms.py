"""Read a cell of evidence in one given form. A cell that is not in that form is a fault."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from rationale.data.importers.choices import FORMS
from rationale.data.importers.evidence import markup, spans
from rationale.data.importers.record import Account, Evidence, GivenSpan, Tags
from rationale.data.phrases import PhraseFinder
from rationale.data.tables.cells import (
    BadRecordError,
    number,
    parsed,
    scalar,
    shorten,
    whole_number,
)

TAG = re.compile(r"[01](\.0?)?|true|false|[OoCcIi]|NA|[BIESLU](-\S+)?", re.IGNORECASE)
UNMARKED = ("", "0", "0.", "0.0", "o", "c", "na", "false", "_", "-")  # as a word's label
IN_WORDS = ("word-spans", "word-ranges", "positions", "positions-from-1")
IN_CHARACTERS = (*(f for f in FORMS if f.endswith("spans") and f not in IN_WORDS), "characters")
QUOTED = ("phrases", "selection")
_NULL = re.compile(r"\s*(null|not annotated|(?-i:NA))\s*", re.IGNORECASE)
_EMPTY = re.compile(r"\s*(\[\]|\{\})?\s*")
_SOFT = "Left out {} soft labels that at most half of the annotators gave."
_ENCODINGS = {"utf16-spans": ("utf-16-le", 2), "byte-spans": ("utf-8", 1)}  # and bytes a unit


class ByAnnotator(dict[str, Any]):
    """A cell that holds a value from each of several annotators."""


@dataclass(frozen=True)
class Passage:
    """The text that evidence refers to."""

    text: str
    words: Sequence[str] | None = None  # if the file gives them
    sentences: Sequence[Sequence[str]] | None = None  # if it gives those words by sentence
    paragraphs: Sequence[str] | None = None  # if the file gives the text as a list of them

    @cached_property
    def finder(self) -> PhraseFinder:
        return PhraseFinder(self.text)

    @cached_property
    def units(self) -> list[tuple[int, int]]:
        """The places of what positions count: paragraphs or words."""
        if (given := self.paragraphs or self.words) is None:
            return [match.span() for match in re.finditer(r"\S+", self.text)]
        ends = np.cumsum([len(each) + 1 for each in given]) - 1
        return [(end - len(each), end) for each, end in zip(given, ends.tolist(), strict=True)]


def is_null(cell: Any) -> bool:
    """Tell whether the cell says that nobody annotated the document."""
    return cell is None or (isinstance(cell, str) and _NULL.fullmatch(cell) is not None)


def is_empty(cell: Any) -> bool:
    if isinstance(cell, str):
        return is_null(cell) or _EMPTY.fullmatch(cell) is not None
    return cell is None or cell != cell or (isinstance(cell, list | dict) and not cell)


def by_annotator(cell: Any, nested: bool) -> dict[str, Any]:
    """Return each annotator's part of a cell, or the whole under "" if it names nobody.

    `nested` says that the column's lists hold an item for each annotator.
    """
    value = spans.transposed(parsed(cell) if nested else cell)
    if isinstance(value, dict) and value and not spans.by_role(value):
        return value
    if isinstance(value, list) and nested:
        parts: list[Any] = value or [[]]
        return {f"annotator {n}": each for n, each in enumerate(parts, start=1)}
    if not isinstance(value, list) or not isinstance(next(filter(None, value), None), dict):
        return {"": cell}
    own: dict[str, list[Any]] = {}
    for item in filter(None, value):
        own.setdefault(scalar(spans.by_role(item).get("annotator")) or "", []).append(item)
    return own


def read(form: str, cell: Any, passage: Passage, account: Account) -> Evidence | None:
    """Return a cell's evidence. An empty cell is no evidence; only null is "not annotated"."""
    if is_empty(cell):
        return None if is_null(cell) else []
    if form in markup.FORMS:
        return markup.spans_in_copy(form, cell, passage.text)
    if form in QUOTED:
        return _phrases(cell, passage.finder, form == "selection", account.choices.repeated)
    value = parsed(cell)
    if form == "word-labels":
        tags = spans.items(value)
        if isinstance(value, str) and not all(TAG.fullmatch(t) or number(t) for t in tags):
            raise BadRecordError(f"{shorten(value)} is not a list of labels, as the others are.")
        are_of_paragraphs = len(tags) == len(passage.paragraphs or ())
        if are_of_paragraphs and all(TAG.fullmatch(str(each)) for each in tags):
            pairs = zip(passage.units, tags, strict=True)
            return [GivenSpan(*place) for place, tag in pairs if str(tag).lower() not in UNMARKED]
        return _tags(tags, passage, account)
    if form in ("characters", "character-labels", "positions", "positions-from-1"):
        found = _runs(list(map(whole_number, spans.items(value))), form, len(passage.text))
    else:
        found, minority = spans.spans(value)
        account.counted.update([_SOFT] * minority)
    if form == "length-spans":
        if any(isinstance(each, dict) for each in spans.items(spans.transposed(value))):
            raise BadRecordError(f"{shorten(cell)} is not pairs of a start and a length.")
        return [replace(each, end=each.start + each.end) for each in found]
    if form in IN_WORDS:
        return [_over_units(each, form, passage) for each in found]
    if form not in _ENCODINGS or passage.text.isascii():
        return found
    encoding, width = _ENCODINGS[form]
    offsets = np.cumsum([0, *(len(c.encode(encoding, "replace")) // width for c in passage.text)])
    given = [(each.start, each.end) for each in found]
    if not np.isin(given, offsets).all():
        raise BadRecordError(
            f"a span of {shorten(cell)} ends within a character, or past the text."
        )
    bounds = np.searchsorted(offsets, given).tolist()
    return [replace(each, start=a, end=b) for each, (a, b) in zip(found, bounds, strict=True)]


def _phrases(cell: Any, finder: PhraseFinder, is_one: bool, repeated: str) -> list[GivenSpan]:
    """Return a span for each place. A phrase that is listed twice may stand in two places."""
    is_one = is_one and isinstance(cell, str) and cell.strip() in finder.text
    if is_one or not isinstance(phrases := parsed(cell), list):
        phrases = [cell] if is_one else finder.split(scalar(cell) or "")
    found: list[GivenSpan] = []
    given = (str.strip(each) for each in phrases if each is not None)
    for phrase, count in Counter(filter(None, given)).items():
        places = finder.places(phrase, inside_words=is_one)
        if not places:
            cause = f"the phrase {shorten(phrase)} is not in the text. Correct it"
            raise BadRecordError(f"{cause}, or choose other evidence.", "evidence_column")
        if len(places) > count and repeated == "refuse":
            cause = f"the phrase {shorten(phrase)} occurs {len(places)} times. Lengthen it"
            raise BadRecordError(f"{cause}, or mark its first place or all.", "repeated")
        found += [GivenSpan(*place) for place in places[: count if repeated == "first" else None]]
    return found


def _tags(values: list[Any], passage: Passage, account: Account) -> Tags:
    """Return the labels. One between 0 and 1 is the share of annotators who marked the word."""
    if isinstance(values[0], list):
        for n, (words, own) in enumerate(zip(passage.sentences or (), values, strict=False), 1):
            if len(words) != len(own):
                cause = f"sentence {n} has {len(words)} words but {len(own)} labels."
                raise BadRecordError(f"{cause} Give one label for each word.")
        values = [tag for sentence in values for tag in sentence]
    soft = {tag: share for tag in set(values) if 0 < (share := number(tag) or 0) < 1}
    if not soft:
        return Tags(values)
    account.counted.update(_SOFT for tag in values if soft.get(tag, 1) <= spans.MAJORITY)
    return Tags([int(soft[tag] > spans.MAJORITY) if tag in soft else tag for tag in values])


def _runs(numbers: list[int], form: str, length: int) -> list[GivenSpan]:
    """Return each run of consecutive positions as a span."""
    if form == "character-labels":
        if len(numbers) != length:
            raise BadRecordError(f"{length} characters but {len(numbers)} labels.")
        numbers = np.flatnonzero(numbers).tolist()
    grouped = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    runs = ([position for _, position in run] for _, run in grouped)
    return [GivenSpan(run[0], run[-1] + 1) for run in runs]


def _over_units(span: GivenSpan, form: str, passage: Passage) -> GivenSpan:
    units, first = passage.units, int(form == "positions-from-1")
    start, stop = span.start - first, span.end - first + int(form == "word-ranges")
    if not 0 <= start < stop <= len(units):
        name = "paragraphs" if passage.paragraphs else "words"
        cause = f"the span {start}-{stop} lies outside the {len(units)} {name}, counted from 0."
        raise BadRecordError(f"{cause} Correct it, or choose another form.", "evidence_form")
    return replace(span, start=units[start][0], end=units[stop - 1][1])
