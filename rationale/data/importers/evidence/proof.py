"""Try each form on a column's cells, and see whether the texts bear it out."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from rationale.data.importers.choices import Choices
from rationale.data.importers.evidence import forms, markup
from rationale.data.importers.evidence.forms import Passage
from rationale.data.importers.record import WRONG_SHAPE, Account, Evidence, GivenSpan, Tags
from rationale.data.phrases import covers_words
from rationale.data.tables.cells import BadRecordError, parsed

MOSTLY = 0.8  # people's marks have slips, which reading all rows then reports one by one
_WITH_A_SPACE = 1 / 2  # the support for a span of whole words that takes in a space at an end
_TRIES = 12  # cells; a form that reads none of them is given up
_WORD = re.compile(r"\w+")

Pairs = dict[int, tuple[Any, Passage]]  # by row: a filled cell, and the text


@dataclass
class Fit:
    """One way to read a column."""

    form: str
    nested: bool = False  # each cell is a list with an item for each annotator
    readable: float = 0  # the share of the cells that are in this form
    agreement: float = 0  # the share that the text bears out. Numbers in range count for nothing
    count: int = 0  # of spans
    is_quoted: bool = False  # the spans say which text they cover
    is_everything: bool = True  # it marks every word, as a copy or a list of sentences does
    marked: dict[int, frozenset[str]] = field(default_factory=dict)  # the words, by row
    tags: Counter[str] = field(default_factory=Counter)

    def share_with(self, other: "Fit", exactly: bool = True) -> float:
        """Return the share of the rows in which both mark the same words, or else any one word."""
        both = [(own, other.marked[n]) for n, own in self.marked.items() if n in other.marked]
        return sum(a == b if exactly else bool(a & b) for a, b in both) / max(1, len(both))


def fits(pairs: Pairs, tried: Iterable[str]) -> list[Fit]:
    """Return the forms that read any of the cells, the best borne out first."""
    values = [parsed(cell) for cell, _ in pairs.values()]
    may_be_nested = all(
        isinstance(each, list) and isinstance(each[0], list | None) for each in values
    )
    ways = [(form, nested) for nested in {False, may_be_nested} for form in tried]
    found = [fit for way in sorted(ways, key=lambda way: way[1]) if (fit := _fit(pairs, *way))]
    return sorted(found, key=lambda fit: (-fit.agreement, -fit.readable))


def _fit(pairs: Pairs, form: str, nested: bool) -> Fit | None:
    fit, scratch = Fit(form, nested), Account(Choices(repeated="first"))
    readable, borne_out = 0, 0.0
    for tries, (row, (cell, passage)) in enumerate(pairs.items()):
        if tries >= _TRIES and not readable:
            break
        try:
            own = forms.by_annotator(cell, nested).values()
            evidence = (forms.read(form, each, passage, scratch) for each in own)
            found = [span for each in evidence for span in _spans(each or [], passage, fit)]
            support = [_support(span, passage, form) for span in found] or [1]
        except (BadRecordError, *WRONG_SHAPE):
            continue
        readable, borne_out = readable + 1, borne_out + sum(support) / len(support)
        covered = " ".join(passage.text[span.start : span.end] for span in found)
        fit.marked[row] = frozenset(_WORD.findall(covered))
        fit.count += len(found)
        fit.is_quoted |= any(span.quote is not None for span in found)
        fit.is_everything &= fit.marked[row] >= set(_WORD.findall(passage.text))
    fit.readable, fit.agreement = readable / max(1, len(pairs)), borne_out / max(1, len(pairs))
    if form in forms.IN_WORDS and not fit.is_quoted:
        fit.agreement = 0
    is_silent = form in forms.IN_WORDS or form in markup.FORMS
    return fit if readable and (fit.count or not is_silent) else None


def _spans(evidence: Evidence, passage: Passage, fit: Fit) -> Sequence[GivenSpan]:
    if not isinstance(evidence, Tags):
        return evidence
    tags = [str(tag).strip() for tag in evidence.values]
    pairs = list(zip(passage.units, tags, strict=True))
    fit.tags.update(tags)
    return [GivenSpan(*place) for place, tag in pairs if tag.lower() not in forms.UNMARKED]


def _support(span: GivenSpan, passage: Passage, form: str) -> float:
    """Return how far the text bears a span out, from 0 to 1."""
    text = passage.text
    if span.quote is not None:
        if "".join(text[span.start : span.end].split()) == "".join(span.quote.split()):
            return 1
        return MOSTLY if form == "spans" and span.quote in text else 0  # it has drifted
    if form not in forms.IN_CHARACTERS:
        return 1  # reading it has checked it
    if not 0 <= span.start <= span.end <= len(text) or passage.paragraphs:
        raise BadRecordError("it lies outside the text.")
    if not covers_words(text, span.start, span.end):
        return 0
    return _WITH_A_SPACE if text[span.start].isspace() or text[span.end - 1].isspace() else 1
