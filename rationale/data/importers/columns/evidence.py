"""Choose the columns of a text's evidence: one, or one for each annotator."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from rationale.data.importers.choices import NO_COLUMN, listed
from rationale.data.importers.columns import names
from rationale.data.importers.columns.sample import Sample
from rationale.data.importers.evidence import cells, forms, markup, weighing
from rationale.data.importers.evidence.forms import FORMS, Passage
from rationale.data.importers.evidence.weighing import COPY, FITS, Fit
from rationale.data.importers.record import Reading, Tags

_QUOTED = ("phrases", "selection")
_SUSPECT = 0.2  # a column that is named for evidence is not passed over if this share fits
_SURE_NAMES = 9  # the usual names of a lower rank stand for nothing but evidence
_ROWS_COMPARED = 30
_COLLEAGUES = 1 / 3  # of the rows; annotators of one task share a letter at least so often
_SAME = 0.9  # of the rows; columns that mark the same letters so often are one evidence

Fits = dict[str, Fit]  # by column
Standing = tuple[bool, bool, bool, int, bool]


def candidates(sample: Sample, free: Sequence[str], text: str) -> Fits:
    """Return the columns that look like evidence of the text."""
    fits = {column: sample.fit(column, text) for column in free if column != text}
    return {c: fit for c, fit in fits.items() if _looks_like_evidence(sample, c, text, fit)}


def _looks_like_evidence(sample: Sample, column: str, text: str, fit: Fit) -> bool:
    if fit.form == COPY or fit.share < FITS:
        return False
    if column in sample.made:  # two columns of numbers may just as well be times or pages
        return fit.share > 0.9
    is_label = names.is_named(column, "label")
    if names.is_named(column, "evidence") or (names.hints_at(column, "person") and not is_label):
        return True
    is_detail = names.hints_at(column, "detail")
    filled = sample.filled(column)
    if fit.form == "word-labels":
        tags = {
            str(tag)
            for cell, passage in sample.pairs(column, text)[:20]
            for tag in _items(cell, passage, fit)
        }
        are_marks = len(tags) > 1 and all(map(cells.TAG.fullmatch, tags))
        return are_marks or (is_label and max(len(each) for each in map(str, filled)) > 12)
    if fit.form in _QUOTED:
        starts = [
            p.text.strip().startswith(str(c).strip()) for c, p in sample.pairs(column, text) if c
        ]
        are_few = 2 * len(set(map(str, filled))) <= len(filled)
        is_title = len(starts) > 1 and all(starts)
        return not (is_label or is_detail or are_few or is_title or _is_another_text(column))
    return not fit.form.startswith("positions") or not (is_label or is_detail)


def _is_another_text(column: str) -> bool:
    return names.is_named(column, "query") or names.rank(column, "text") is not None


def _items(cell: Any, passage: Passage, fit: Fit) -> Sequence[Any]:
    found = _read(cell, passage, fit)
    return [tag for each in found if isinstance(each, Tags) for tag in each.values]


def _read(cell: Any, passage: Passage, fit: Fit) -> list[Any]:
    """Return each annotator's evidence in a cell, or nothing if the cell cannot be read."""
    scratch = Reading(weighing.ANY_PLACE)
    try:
        parts = forms.annotators_in(cell, fit.nested) or {"": cell}
        return [forms.read(fit.form, each, passage, scratch) or [] for each in parts.values()]
    except weighing.MISFITS:
        return []


def choose(sample: Sample, free: Sequence[str], text: str, choice: str, reading: Reading) -> Fits:
    """Return the columns of a text's evidence. The text's own column stands for markup in it."""
    if (chosen := sample.chosen(choice, several=True)) is not None:
        found = {column: _of_chosen(sample, column, text) for column in chosen}
        tags = _in_text(sample, text)
        found = found or ({text: tags} if tags and tags.form == "tags" else {})
    elif fits := candidates(sample, free, text):
        found = _best(sample, free, text, fits, choice)
        if unused := [column for column in fits if column not in found]:
            reading.note(f"The evidence is from {listed(found)}, and not from {listed(unused)}.")
    else:
        found = _last_resort(sample, free, text, choice)
    if form := sample.choices.evidence_form:
        return {column: replace(fit, form=form, rivals=()) for column, fit in found.items()}
    for column, fit in found.items():
        if fit.rivals:
            options = [fit.form, *fit.rivals]
            meanings = "; ".join(f"{each}: {FORMS[each].lower()}" for each in options)
            cause = f"the numbers in {column} can be read in several ways ({meanings}). Choose one"
            raise sample.unsure(cause, "evidence_form", options)
    return found


def _in_text(sample: Sample, text: str, is_named: bool = False) -> Fit | None:
    texts = [cell for cell in sample.filled(text) if isinstance(cell, str)]
    is_named = is_named or names.hints_at(text, "evidence")
    return weighing.markup_in_text(texts, is_named) if sample.text_kind(text) == "text" else None


def _of_chosen(sample: Sample, column: str, text: str) -> Fit:
    if column == text:
        return _in_text(sample, text, is_named=True) or Fit("tags")
    fit = sample.fit(column, text)
    return replace(fit, form="selection") if fit.form == COPY else fit


def _last_resort(sample: Sample, free: Sequence[str], text: str, choice: str) -> Fits:
    """Return a column that is named for evidence but fits badly, so that its faults are told."""
    if named := sample.by_name("evidence", free):
        return {named: _of_chosen(sample, named, text)}
    none = f'or "{NO_COLUMN}" for no evidence'
    for column in (each for each in free if names.hints_at(each, "evidence")):
        fit, filled = sample.fit(column, text), sample.filled(column)
        is_list = any(isinstance(cells.parsed(cell), list | dict) for cell in filled)
        is_marked = fit.form == COPY and any(
            c != p.text for c, p in sample.pairs(column, text) if c
        )
        if column not in sample.made and (is_list or is_marked or _SUSPECT < fit.share < FITS):
            cause = f"{column} looks like evidence, but does not fit the texts in {text}."
            raise sample.unsure(f"{cause} Name it to see its faults, {none}", choice, [column])
    inline = _in_text(sample, text)
    if inline and inline.share < 1:
        cause = f"some texts hold markup ({FORMS[inline.form].lower()}), which may be evidence."
        raise sample.unsure(f"{cause} Name {text} if it is, {none}", choice, [text])
    return {text: inline} if inline else {}


def _family(form: str) -> str:
    return "phrases" if form in _QUOTED else "copies" if form in markup.FORMS else form


def _standing(column: str, fit: Fit) -> Standing:
    """Order columns: people's before a model's, the agreed before others, then by their names."""
    rank = names.rank(column, "evidence")
    is_hinted = names.is_named(column, "evidence") or names.hints_at(column, "person")
    by_name = 2 if rank is not None and rank < _SURE_NAMES else int(is_hinted or "span" in fit.form)
    is_agreed = names.hints_at(column, "reference")
    return not names.hints_at(column, "machine"), not fit.soft, is_agreed, by_name, not fit.rivals


def _best(sample: Sample, free: Sequence[str], text: str, fits: Fits, choice: str) -> Fits:
    top = max(_standing(*each) for each in fits.items())
    tied = [column for column, fit in fits.items() if _standing(column, fit) == top]
    tied.sort(key=lambda c: (list(FORMS).index(fits[c].form), names.rank(c, "evidence") or 0))
    first, fit = tied[0], fits[tied[0]]
    advice = f'Name the evidence, a column for each annotator with commas, or "{NO_COLUMN}"'
    is_unnamed_guess = fit.form.startswith("positions") and not top[3]
    if is_unnamed_guess or not (top[0] or fit.soft):
        cause = "may be a model's" if not top[0] else "may hold positions of evidence"
        raise sample.unsure(f"{listed(tied)} {cause}. {advice}", choice, list(fits))

    def is_colleague(column: str) -> bool:
        if _family(fits[column].form) != _family(fit.form):
            return False
        if _standing(column, fits[column])[:3] != top[:3]:
            return False
        if _are_numbered(first, column):
            return True
        both_usual = all(names.rank(each, "evidence") is not None for each in (first, column))
        related = column in tied or names.differences([first, column]) is not None
        if not related or both_usual:
            return False
        return _agreement(sample, text, fits, first, column, set.intersection) >= _COLLEAGUES

    found = {c: fits[c] for c in fits if c == first or is_colleague(c)}
    others = [
        column
        for column, each in fits.items()
        if column not in found
        and _is_rival(_standing(column, each), top)
        and not each.form.startswith("positions")
        and _agreement(sample, text, fits, first, column, set.__eq__) < _SAME
    ]
    if others:
        cause = f"{listed([*found, *others])} each look like evidence, and mark different words."
        raise sample.unsure(f"{cause} {advice}", choice, list(fits))
    if fit.form in markup.FORMS:  # an annotator who marked nothing left plain copies
        plain = [c for c in free if c != text and sample.fit(c, text).form == COPY]
        found |= {column: fit for column in plain if _are_numbered(first, column)}
    return {column: found[column] for column in sample.columns if column in found}


def _are_numbered(first: str, second: str) -> bool:
    """Tell whether two names differ only in which annotator they name."""
    own = names.differences([first, second])
    if own is None or any(" " in each for each in own):
        return False
    of_people = all(names.hints_at(each, "annotator") for each in (first, second))
    return of_people or all(each.isdecimal() or len(each) < 2 for each in own)


def _is_rival(standing: Standing, top: Standing) -> bool:
    """Tell whether a column is as much people's own as the best one, and is named as evidence."""
    return standing[:3] == top[:3] and (standing[3] > 0 or top[3] == 0)


def _agreement(
    sample: Sample,
    text: str,
    fits: Fits,
    first: str,
    second: str,
    agree: Callable[[set[int], set[int]], object],
) -> float:
    """Return the share of rows in which the letters that two columns mark agree."""

    def marked(cell: Any, passage: Passage, fit: Fit) -> set[int]:
        places = []
        for each in _read(cell, passage, fit):
            if isinstance(each, Tags):
                pairs = zip(passage.units, each.values, strict=False)
                places += [place for place, tag in pairs if str(tag).lower() not in cells.UNMARKED]
            else:
                places += [(mark.start, min(mark.end, len(passage.text))) for mark in each]
        covered = (position for start, end in places for position in range(max(0, start), end))
        return {position for position in covered if passage.text[position].isalnum()}

    rows = zip(sample.pairs(first, text), sample.pairs(second, text), strict=True)
    filled = [(a, b) for a, b in rows if not cells.is_empty(a[0]) and not cells.is_empty(b[0])]
    sets = [(marked(*a, fits[first]), marked(*b, fits[second])) for a, b in filled[:_ROWS_COMPARED]]
    agreeing = [bool(agree(one, other)) for one, other in sets if one and other]
    return sum(agreeing) / max(1, len(agreeing))


def divide(sample: Sample, free: Sequence[str], text: str, query: str) -> list[str]:
    """Return the columns that are about the query: by their names, or else by their fit."""

    def is_of_query(column: str) -> bool:
        name = names.plain(column)
        mentions = [len(each) * (each in name) for each in map(names.plain, (text, query))]
        if "query" in names.parts(column) or mentions[1] > mentions[0]:
            return True
        own, other = sample.fit(column, text), sample.fit(column, query)
        by_content = other.form in (COPY, *markup.FORMS, *_QUOTED, "word-labels") or not mentions[0]
        return by_content and other.share > own.share + 0.1

    return list(filter(is_of_query, free))
