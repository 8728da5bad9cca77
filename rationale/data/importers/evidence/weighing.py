"""Weigh how well a column's cells fit a text as its evidence, and in which form."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

from rationale.data import words
from rationale.data.importers.choices import Choices
from rationale.data.importers.evidence import cells, forms, markup
from rationale.data.importers.evidence.forms import Passage
from rationale.data.importers.record import BadRecordError, Mark

FITS = 0.7  # the share of a column's cells that must fit, for the column to look like evidence
COPY = "copy"  # in place of a form: the cells repeat the whole text, and mark nothing
ANY_PLACE = Choices(repeated="first")  # a repeated phrase is no fault while columns are weighed
_MOST_CELLS, _MOST_CHARACTERS = 80, 200_000
MISFITS = (BadRecordError, KeyError, TypeError, ValueError, AttributeError, OverflowError)

Pair = tuple[Any, Passage]  # a filled cell, and the text of its row


@dataclass(frozen=True)
class Fit:
    form: str
    share: float = 0.0  # of the cells that fit, from 0 to 1
    rivals: tuple[str, ...] = ()  # forms that fit as well, but would mark other words
    nested: bool = False  # each cell is a list with an item for each annotator
    soft: bool = False  # it gives the share of annotators who marked each part


def weigh(pairs: Sequence[Pair]) -> Fit:
    """Return the form that fits the cells best."""
    pairs = _affordable([pair for pair in pairs if not cells.is_empty(pair[0]) and pair[0] != "NA"])
    nested = _is_nested(pairs)
    parts = [
        (part, passage)
        for cell, passage in pairs
        for part in (forms.annotators_in(cell, nested) or {"": cell}).values()
        if not cells.is_empty(part)
    ]
    if not parts:
        return Fit("phrases", nested=nested)
    fit = _as_marked_copies(parts) or _as_plain_copies(parts) or _as_numbers(parts)
    return replace(fit or _by_shape(parts), nested=nested)


def _affordable(pairs: list[Pair]) -> list[Pair]:
    """Return few enough to weigh quickly, with the texts that tell ways of counting apart."""
    wide = [pair for pair in pairs if not pair[1].text.isascii() and max(pair[1].text) > "\uffff"]
    step = len(pairs) // _MOST_CELLS + 1
    kept, size = [], 0
    for pair in pairs if step == 1 else wide[: _MOST_CELLS // 2] + pairs[::step]:
        kept.append(pair)
        if (size := size + len(pair[1].text)) > _MOST_CHARACTERS:
            break
    return kept


def _share(test: Callable[[Any, Passage], float], pairs: Sequence[Pair]) -> float:
    def passes(cell: Any, passage: Passage) -> float:
        try:
            return test(cell, passage)
        except MISFITS:
            return 0

    return sum(passes(*pair) for pair in pairs) / len(pairs)


def _is_nested(pairs: Sequence[Pair]) -> bool:
    """Tell a list for each annotator from a list for each sentence, and from a list of spans."""
    lists = [(cells.parsed(cell), passage) for cell, passage in pairs]
    if not all(
        isinstance(v, list) and all(isinstance(i, list | None) for i in v) for v, _ in lists
    ):
        return False

    def is_by_annotator(value: list[Any], passage: Passage) -> bool:
        items = list(filter(None, value))
        if len(value) > 1 and all(len(item) == passage.word_count > 3 for item in items):
            return True
        by_sentence = sum(map(len, items)) == passage.word_count and passage.words is not None
        return not by_sentence and not all(map(cells.is_span, value))

    return any(is_by_annotator(*each) for each in lists)


def _as_marked_copies(pairs: Sequence[Pair]) -> Fit | None:
    copies = [(c, p) for c, p in pairs if isinstance(c, str) and 2 * len(c) > len(p.text)]
    if len(copies) < FITS * len(pairs):
        return None
    for form in markup.FORMS:

        def marked(cell: str, passage: Passage, form: str = form) -> list[Mark]:
            return markup.marks_in_copy(form, cell, passage.text)

        share = _share(lambda *pair: marked(*pair) is not None, copies[:20])
        if share >= FITS and _share(lambda *pair: bool(marked(*pair)), copies):
            return Fit(form, share)
    return None


def _as_plain_copies(pairs: Sequence[Pair]) -> Fit | None:
    def letters(text: Any) -> str:
        return re.sub(r"[\W_]+", "", text if isinstance(text, str) else "".join(text)).lower()

    share = _share(
        lambda cell, passage: letters(cells.parsed(cell)) == letters(passage.text), pairs
    )
    return Fit(COPY, share) if share > 0.95 else None


def _is_boundary(text: str, offset: int) -> bool:
    around = text[max(0, offset - 1) : offset + 1]
    within = 0 < offset < len(text) and around.isalnum() and not words.has_unspaced(around)
    return 0 <= offset <= len(text) and not within


def _alignment(marks: Sequence[Mark], text: str) -> float:
    """Return the share of the marks that cover their own quote, or else whole words."""

    def is_aligned(mark: Mark) -> bool:
        covered = text[mark.start : mark.end]
        if mark.quote is not None:
            return covered.split() == mark.quote.split()
        whole = _is_boundary(text, mark.start) and _is_boundary(text, mark.end)
        return whole and bool(covered.strip())

    return sum(map(is_aligned, marks)) / max(1, len(marks))


def _as_numbers(pairs: Sequence[Pair]) -> Fit | None:
    """Weigh flat lists of numbers, which may be labels, offsets, positions or one span."""
    lists = [(found, p) for cell, p in pairs if (found := cells.numbers(cell))]
    if len(lists) < len(pairs):
        return None
    if not any(
        len(found) > 1 or isinstance(cell, list)
        for (found, _), (cell, _) in zip(lists, pairs, strict=True)
    ):
        return Fit("phrases")  # single numbers are labels, ids or counts
    values = {value for found, _ in lists for value in found}
    rising = all(a < b for found, _ in lists for a, b in pairwise(found))
    by_word = _share(lambda found, passage: len(found) == passage.word_count, lists)
    if by_word >= FITS and (not rising or values <= {0, 1}):
        in_range = all(0 <= value <= 1 or isinstance(value, int) for value in values)
        soft = any(0 < value < 1 for value in values)
        return Fit("word-labels", by_word * in_range, soft=soft)
    if values <= {0, 1} and _share(lambda found, p: len(found) == len(p.text), lists) >= FITS:
        return Fit("character-labels", 1)
    if any(not isinstance(value, int) for value in values) or (values <= {0, 1} and not rising):
        return Fit("word-labels", by_word)
    return _as_offsets(lists)


def _as_offsets(lists: Sequence[Pair]) -> Fit:
    def two_by_two(found: list[int]) -> list[Mark]:
        return [Mark(*pair) for pair in zip(found[::2], found[1::2], strict=True)]

    characters = _share(lambda found, p: _alignment(forms.runs(found), p.text), lists)
    spans = _share(lambda found, p: _alignment(two_by_two(found), p.text), lists)
    room = min(len(passage.units) - max(found) for found, passage in lists)
    longest = max(run.end - run.start for found, _ in lists for run in forms.runs(found))
    if any(passage.paragraphs for _, passage in lists) and room >= 0:
        characters = spans = 0
    if characters >= FITS and characters >= spans:
        return Fit("characters", characters)
    if spans >= FITS and (room < 0 or len(lists) > 2):
        return Fit("spans", spans)
    if room < 0:  # too large for positions, so they count characters, if anything
        inside = _share(lambda found, passage: max(found) <= len(passage.text), lists)
        are_pairs = longest < 3 and all(len(found) % 2 == 0 for found, _ in lists)
        return Fit("spans" if are_pairs else "characters", inside * FITS if longest > 2 else 0)
    has_zero = any(0 in found for found, _ in lists)
    if all(len(found) == 2 for found, _ in lists) and len(lists) > 1:
        return Fit("positions", FITS, ("word-spans", "word-ranges", "spans"))
    if has_zero != (room == 0):
        return Fit("positions" if has_zero else "positions-from-1", FITS)
    return Fit("positions", FITS, ("positions-from-1", "characters"))


def _by_shape(pairs: Sequence[Pair]) -> Fit:
    shaped: dict[str, list[Pair]] = {}
    for cell, passage in pairs:
        try:
            kind, items = forms.shape(cell, passage)
            if kind == "spans":
                items = [(item, mark) for item in items for mark in forms.as_marks([item])]
        except MISFITS:
            kind, items = "spans" if cells.holds_spans(cell) else "phrases", []
        shaped.setdefault(kind, []).append((items, passage))
    kind = max(shaped, key=lambda each: len(shaped[each]))
    if kind == "spans":
        fit = _as_spans(shaped[kind])
    elif kind == "word-labels":
        fit = Fit(kind, _share(lambda tags, passage: len(tags) == passage.word_count, shaped[kind]))
    else:
        selected = _share(lambda cell, p: isinstance(cell, str) and cell.strip() in p.text, pairs)
        if selected > 0.95:
            return Fit("selection", selected)
        found = _share(
            lambda items, p: bool(items) and all(i in p.finder for i in items), shaped[kind]
        )
        fit = Fit("phrases", found)
    return replace(fit, share=fit.share * len(shaped[kind]) / len(pairs))


def _as_spans(pairs: Sequence[Pair]) -> Fit:
    """Find what the offsets count, from how well each way of counting meets the words' edges."""
    soft = any(
        not isinstance(item, Mark) and cells.share(item) is not None
        for items, _ in pairs
        for item, _ in items
    )
    marked = [([mark for _, mark in items], passage) for items, passage in pairs if items]
    if not marked or any(mark.in_words for marks, _ in marked for mark in marks):
        return Fit("spans", FITS, soft=soft)

    def aligned(form: str, marks: list[Mark], passage: Passage) -> float:
        return _alignment(forms.counted_as(form, marks, passage), passage.text)

    form = "spans"
    rivals: tuple[str, ...] = ()
    if not any(mark.quote is not None for marks, _ in marked for mark in marks):
        for other in ("utf16-spans", "byte-spans"):
            gains = [aligned(other, *each) - aligned(form, *each) for each in marked]
            votes = Counter(gain > 0 for gain in gains if gain)
            if votes[True] > 3 * votes[False] and _share(partial(aligned, other), marked) >= FITS:
                form, rivals = other, ()
            elif votes[True] > votes[False] and other == "utf16-spans":
                rivals = (other,)
        if _may_count_words(marked):
            return _as_word_spans(marked)
    share = _share(partial(aligned, form), marked)
    return Fit(form, FITS + (1 - FITS) * share, rivals, soft=soft)


def _may_count_words(marked: Sequence[Pair]) -> bool:
    small = all(mark.end <= len(passage.units) for marks, passage in marked for mark in marks)
    return small and _share(lambda marks, passage: _alignment(marks, passage.text), marked) < FITS


def _as_word_spans(marked: Sequence[Pair]) -> Fit:
    """A span that reaches the number of words lacks its end. One of no width includes it."""
    reaches = any(mark.end == len(passage.units) for marks, passage in marked for mark in marks)
    narrow = any(mark.start == mark.end for marks, _ in marked for mark in marks)
    sure = reaches != narrow and len(marked) > 2
    form, other = ("word-ranges", "word-spans") if narrow else ("word-spans", "word-ranges")
    return Fit(form, FITS, () if sure else (other, "spans"))


def markup_in_text(texts: Sequence[str], is_named_for_it: bool) -> Fit | None:
    """Return the markup that the texts themselves hold. Its share is 1 if it is surely evidence.

    Stars and bold type are also how people stress a word, so a few of them say nothing.
    """
    if any(map(markup.has_tags, texts)):
        return Fit("tags", 1)
    texts = texts[:_MOST_CELLS]
    for form, sign, sure in (("html", "</", 0.2), ("stars", "*", 0.5), ("html-emphasis", "</", 2)):
        count = sum(sign in text and _has_markup(form, text) for text in texts)
        if count and (is_named_for_it or count >= max(sure * len(texts), 1 + (form != "html"))):
            return Fit(form, 1)
        if count > max(1, 0.3 * len(texts)):
            return Fit(form, count / (len(texts) + 1))
    return None


def _has_markup(form: str, text: str) -> bool:
    try:
        return bool(markup.REMOVERS[form](text)[1])
    except BadRecordError:
        return False
