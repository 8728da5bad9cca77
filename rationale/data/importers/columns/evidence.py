"""Settle which fields hold a text's evidence, and stop at any that may but is not understood."""

from collections.abc import Sequence

from rationale.data.importers import names
from rationale.data.importers.choices import FORMS
from rationale.data.importers.columns.sample import Sample, leaves
from rationale.data.importers.evidence import forms, markup, spans
from rationale.data.importers.evidence.forms import Passage
from rationale.data.importers.evidence.proof import MOSTLY, Fit
from rationale.data.tables.cells import BadRecordError, number, parsed
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed

_OF_TOOLS = ("label-studio", "argilla", "squad", "langextract")  # whose offsets are documented
_WORD_LABELS = ("tokenlabels", "wordlabels", "nertags")
_OF_PROSE = {"answer", "reason", "support", "position"}  # these name other things than evidence too
_RARE = ("utf16-spans", "byte-spans", "length-spans")  # only exact agreement proves these
_ENOUGH = 3  # spans, to meet the edges of words by more than chance
_SHORTEST_PIECE = 3  # characters; a shorter value is in a text by chance
_COLLEAGUES = 1 / 3  # of the rows; annotators of one task share a word at least so often
_STRAY = 0.02  # of the sampled texts; beside a field of evidence, rarer tags are mere text
_ADVICE = f'Name the evidence, a field for each annotator with commas, or "{NO_FIELD}".'

Fits = dict[str, Fit]  # by column


def is_named(column: str) -> bool:
    return names.is_named(column, "evidence") or names.hints_at(column, "person")


def _is_single(sample: Sample, column: str) -> bool:
    """Tell whether each cell is one number or tag, as a label, an id or a count is."""
    cells = sample.filled(column)
    return all(number(each) is not None or forms.TAG.fullmatch(str(each)) for each in cells)


def _rivals(fits: Sequence[Fit]) -> list[Fit]:
    """Return the forms that are as likely as the first, but would mark other words."""
    best = fits[0]
    may_be_chance = best.form in forms.IN_CHARACTERS and best.agreement < 1
    return [
        each
        for each in fits[1:]
        if (each.nested, each.readable) == (best.nested, best.readable)
        and each.marked != best.marked
        and each.form not in (*forms.QUOTED, *markup.FORMS, "length-spans")
        and (each.agreement == best.agreement or (may_be_chance and each.form in forms.IN_WORDS))
    ]


def proved(sample: Sample, column: str, text: str) -> Fit | None:
    """Return the one form in which a column is the text's evidence, if there is proof of it."""
    if column == text or _is_single(sample, column) or not (fits := sample.fits(column, text)):
        return None
    best = fits[0]
    is_label = names.is_named(column, "label")
    is_usual = is_named(column) or is_label
    is_doccanos = sample.account.format == "doccano" and _holds_spans(sample, column)
    if round(best.agreement, 6) < MOSTLY or (best.is_everything and not is_doccanos):
        return None
    if best.form in forms.QUOTED:
        is_other = is_label or names.hints_at(column, "detail", "query")
        return best if is_named(column) or not is_other else None
    if best.form == "word-labels":
        are_marks = all(map(forms.TAG.fullmatch, best.tags))
        is_detail = names.hints_at(column, "detail") and not names.rank(column, "evidence")
        return best if (are_marks or is_usual) and not is_detail else None
    if best.form in forms.IN_CHARACTERS and not best.is_quoted:
        is_exact = best.agreement == 1
        if _rivals(fits) or (best.form in _RARE and not is_exact):
            return None
        is_beyond_chance = is_exact and best.count >= _ENOUGH
        return best if is_beyond_chance or (is_usual and column not in sample.paths) else None
    return best


def may_be_evidence(sample: Sample, column: str, text: str, has_other: bool) -> bool:
    """Tell whether an unused field holds pieces of the text, or what may be offsets."""
    fits, pairs = sample.fits(column, text), sample.pairs(column, text).values()
    if not pairs or (_is_single(sample, column) and not names.rank(column, "evidence")):
        return False
    if fits and fits[0].is_everything and fits[0].agreement >= MOSTLY:  # such as sentences
        differs = any(isinstance(c, str) and c.split() != p.text.split() for c, p in pairs)
        is_meant = names.rank(column, "evidence") or (
            differs and names.hints_at(column, "evidence")
        )
        return bool(is_meant) and not has_other
    values = [(parsed(cell), passage) for cell, passage in pairs]
    is_loose = not names.hints_at(column, "detail")  # a title shares its words with its text
    quoting = sum(any(_is_from(v, own, is_loose) for v in leaves(x)) for x, own in values)
    is_read = bool(fits) and fits[0].agreement > 1 / 2 and fits[0].form != "word-labels"
    if (
        names.is_named(column, "query")
        or names.rank(column, "label")
        or is_copy(sample, column, text)
    ):
        quoting, is_read = 0, is_read and fits[0].form not in forms.QUOTED
    if is_read or 2 * quoting > len(values) or _holds_spans(sample, column):
        return True
    if names.hints_at(column, "detail") and not is_named(column):
        return False
    has_numbers = all(number(v) is not None for x, _ in values for v in leaves(spans.items(x)))
    if names.is_named(column, "evidence"):
        is_list = any(isinstance(value, list | dict) for value, _ in values)
        return has_numbers or (
            not has_other and (is_list or _OF_PROSE.isdisjoint(names.parts(column)))
        )
    in_range = any(fit.readable >= MOSTLY and not fit.is_everything for fit in fits)
    return in_range and not has_other and not names.rank(column, "label")


def _is_from(value: object, passage: Passage, is_loose: bool) -> bool:
    """Tell whether a value is a piece of the text, or if `is_loose` its words in any order."""
    if not isinstance(value, str) or len(value) < _SHORTEST_PIECE:
        return False
    words = value.split() if is_loose else []
    return value in passage.finder or (bool(words) and all(x in passage.finder for x in words))


def is_copy(sample: Sample, column: str, text: str) -> bool:
    """Tell whether a field's filled cells repeat their whole texts, perhaps split into words."""

    def letters(value: object) -> list[str]:
        return [each for each in "".join(map(str, leaves(parsed(value)))).lower() if each.isalnum()]

    pairs = sample.pairs(column, text).values()
    return all(letters(cell) == letters(passage.text) for cell, passage in pairs)


def choose(sample: Sample, free: Sequence[str], text: str, option: str) -> Fits:
    """Return the fields of a text's evidence. The text's own field stands for markup in it."""
    inline = in_text(sample, text)
    if (chosen := sample.chosen(option)) is not None:
        if not chosen and inline == "tags":
            return {text: Fit(inline)}
        form = sample.choices.evidence_form or inline or "tags"
        return {c: Fit(form) if c == text else _form_of(sample, c, text) for c in chosen}
    fits = {c: fit for c in free if (fit := proved(sample, c, text))}
    answers = [c for c in free if c in sample.account.answers and _holds_spans(sample, c)]
    if sample.account.format in _OF_TOOLS and answers:
        return {column: fits.get(column, Fit("spans")) for column in answers}
    fits |= {c: _form_of(sample, c, text) for c in free if names.plain(c) in _WORD_LABELS}
    found = _best(sample, free, text, fits)
    if not found and inline and _is_evidence(sample, text, inline):
        found = {text: Fit(inline)}
    open_fields = [
        column
        for column in free
        if column not in found
        and may_be_evidence(sample, column, text, bool(found))
        and not _is_explained(sample, column, text, found)
    ]
    if not found and not open_fields:  # nothing is marked, but the documents are annotated
        named = [c for c in free if names.rank(c, "evidence") and "." not in c]
        found = {column: _form_of(sample, column, text) for column in named[:1]}
    usual = [c for c in open_fields if names.rank(c, "evidence") or names.rank(c, "label")]
    if not found and len(open_fields) == 1 and usual:
        return {open_fields[0]: _form_of(sample, open_fields[0], text, needs_proof=True)}
    readable = [c for c in open_fields if any(map(_is_usable, sample.fits(c, text)))]
    readable.sort(
        key=lambda c: (
            names.hints_at(c, "machine"),
            -sample.fits(c, text)[0].agreement,
            not is_named(c),
        )
    )
    best = ",".join(found) or next(iter(readable), None)
    if open_fields:
        cause = f"{listed([*found, *open_fields])} may hold evidence for {text}. {_ADVICE}"
        raise ChoiceNeededError(cause, option, [*found, *open_fields], **{option: best})
    if inline and (left := _markup_left(sample, text, found, inline)):
        raise ChoiceNeededError(
            f"some texts hold markup, such as {left}. If it marks the evidence, choose the field "
            f"“{text}” as the evidence too. If not, choose another field or {NO_FIELD}.",
            option,
            [text],
            **{option: best or (NO_FIELD if inline == "html-emphasis" else text)},
        )
    return {
        c: _form_of(sample, c, text) if sample.fits(c, text) and c != text else fit
        for c, fit in found.items()
    }


def _is_usable(fit: Fit) -> bool:
    return fit.readable == 1 and not fit.is_everything


def _holds_spans(sample: Sample, column: str) -> bool:
    """Tell whether a field has objects with a start and an end, or pairs of them with a label."""

    def is_span(item: object) -> bool:
        if isinstance(item, list):
            return [type(each) for each in item] in ([int, int, str], [str, int, int])
        return isinstance(item, dict) and bool(spans.by_role(item))

    return any(
        is_span(item) for cell in sample.filled(column) for item in spans.items(parsed(cell))
    )


def _form_of(sample: Sample, column: str, text: str, needs_proof: bool = False) -> Fit:
    """Return the form of a column that is known to be the evidence, or ask which it is."""
    fits, form = sample.fits(column, text), sample.choices.evidence_form
    if form := form or ("word-labels" if names.plain(column) in _WORD_LABELS else None):
        fits = [each for each in fits if each.form == form] or [Fit(form)]
    elif not fits:  # reading it will name its faults
        values = list(leaves(list(map(parsed, sample.filled(column)))))
        are_tags = values and all(forms.TAG.fullmatch(str(each)) for each in values)
        has_numbers = any(not isinstance(each, str) for each in values)
        return Fit("spans" if has_numbers else "word-labels" if are_tags else "phrases")
    elif fits[0].form in (*forms.IN_CHARACTERS, *forms.IN_WORDS) and not (
        proved(sample, column, text) or fits[0].is_quoted
    ):
        likely = [fits[0], *_rivals(fits)]
        if fits[0].agreement < MOSTLY:  # they do not meet words' edges, so they may count words
            likely = sorted(fits, key=lambda f: (-f.readable, f.form not in forms.IN_WORDS))
            likely = [each for each in likely if each.readable == likely[0].readable]
        if needs_proof or any(each.marked != likely[0].marked for each in likely):
            options = list(dict.fromkeys(each.form for each in likely))
            meanings = "; ".join(f"{each}: {FORMS[each].lower()}" for each in options)
            cause = f"nothing proves what the numbers in {column} count. Choose ({meanings})."
            raise ChoiceNeededError(cause, "evidence_form", options, evidence_form=options[0])
        fits = likely
    _check_outside_tag(sample, column, fits[0])
    return fits[0]


def _check_outside_tag(sample: Sample, column: str, fit: Fit) -> None:
    """Ask if the commonest of a file's own tags, which should mark nothing, is not 0 or O."""
    tags = [tag for tag, _ in fit.tags.most_common()]
    if len(tags) < 2 or all(map(forms.TAG.fullmatch, tags)) or sample.choices.evidence_labels:
        return
    if tags[0].lower() not in forms.UNMARKED and ("0" in tags or fit.is_everything):
        sample.account.span_labels.update(fit.tags)
        cause = f"it is not clear which tag of {column} marks nothing: most words have {tags[0]}."
        raise ChoiceNeededError(
            f"{cause} Name the tags that are evidence.",
            "evidence_labels",
            tags,
            evidence_labels=tuple(tags[1:]),
        )


def _best(sample: Sample, free: Sequence[str], text: str, fits: Fits) -> Fits:
    """Return people's most exact evidence, with the fields of their colleagues."""

    def order(column: str) -> tuple[bool, int, bool]:
        form = list(FORMS).index(fits[column].form)
        return not names.hints_at(column, "reference"), form, not is_named(column)

    def is_colleague(column: str) -> bool:
        if column not in people:  # an annotator who marked nothing left plain copies, or nothing
            return names.are_of_annotators([first, column]) and is_copy(sample, column, text)
        is_related = names.differences([first, column]) and order(column) == order(first)
        overlap = fits[first].share_with(fits[column], exactly=False) >= _COLLEAGUES
        return names.are_of_annotators([first, column]) or bool(is_related and overlap)

    if not (people := [column for column in fits if not names.hints_at(column, "machine")]):
        return {}
    first = min(people, key=order)
    return {c: fits.get(c, fits[first]) for c in free if c == first or is_colleague(c)}


def _is_explained(sample: Sample, column: str, text: str, found: Fits) -> bool:
    """Tell whether a field repeats the evidence, or is a model's, or was agreed on elsewhere."""
    if found and names.hints_at(column, "machine"):
        return True
    is_agreed = any(names.hints_at(each, "reference") for each in found)
    if is_agreed and not names.hints_at(column, "reference"):
        return True
    fits = sample.fits(column, text)
    return any(own.share_with(fit) >= MOSTLY for own in found.values() for fit in fits)


def _marked_texts(sample: Sample, text: str, form: str) -> int:
    count = 0
    for passage in sample.passages(text).values():
        try:
            count += bool(markup.REMOVERS[form](passage.text)[1])
        except BadRecordError:  # a closing tag without its partner is a fault, told when it is read
            count += form == "tags" and "</" in passage.text
    return count


def in_text(sample: Sample, text: str) -> str | None:
    """Return the form of the markup that the texts hold."""
    if sample.text_kind(text) != "text":
        return None
    for form in markup.REMOVERS:
        share = 0 if form == "stars" and is_named(text) else markup.ALSO_IN_PROSE.get(form, 0)
        by_chance = max(1, share * len(sample.passages(text))) if share else 0
        if _marked_texts(sample, text, form) > by_chance:
            return form
    return None


def _is_evidence(sample: Sample, text: str, form: str) -> bool:
    is_usual = 2 * _marked_texts(sample, text, form) >= len(sample.passages(text))
    is_said = is_named(text) and form != "brackets"
    return form == "tags" or is_said or (is_usual and form in ("html", "stars", "tagged-words"))


def _markup_left(sample: Sample, text: str, found: Fits, form: str) -> str | None:
    """Return an example of markup that reading the evidence would leave in the texts."""
    if text in found and form != "tags":
        return None
    if form in markup.ALSO_IN_PROSE:
        return None if found else FORMS[form].lower()
    is_stray = _marked_texts(sample, text, form) < _STRAY * len(sample.passages(text))
    if found and form == "any-tags" and is_stray:
        return None
    for passage in sample.passages(text).values():
        for pair in markup.PAIRED.finditer(passage.text):
            if text not in found or not markup.is_evidence_tag(pair["name"]):
                return f"<{pair['name']}>"
    return "highlights" if text not in found else None
