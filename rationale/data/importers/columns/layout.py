"""Give each field of a table its role, or ask."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from rationale.data.importers import names
from rationale.data.importers.choices import EACH_ROW
from rationale.data.importers.columns import evidence, labels
from rationale.data.importers.columns.sample import NO, REJECTED, YES, Sample, leaves
from rationale.data.importers.evidence import forms, markup
from rationale.data.importers.evidence.proof import MOSTLY, Fit
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed

A_WORD_A_ROW = (
    "If each row is a word of a longer text, save it as CoNLL, with an empty line after each "
    "sentence. Otherwise name the text."
)
_MOST_TEXTS = 12  # fields of prose that are tried as the text
_PAIRS = (["1", "2"], ["a", "b"], ["", "2"], ["0", "1"], ["left", "right"])
_TOTAL = re.compile(r"(Grand )?[Tt]otals?:?|TOTALS?|Sum|Average")  # in a spreadsheet's last row
_ACCEPTED = ("accepted", "approved", "keep", "include", "usable")
_FILTER = re.compile(r"\[[?*].*?\]")  # in a JMESPath
_INNER_KEY = re.compile(r"\.\w+")
_WORD_TAG = re.compile(r"O|[BI]-\S+")
_LONGEST_HEADING = 30  # characters; a longer one with spaces may be a text


@dataclass(frozen=True)
class Side:
    """The text, or the query, with its evidence."""

    column: str
    kind: str
    evidence: Mapping[str, Fit]  # by field; the text's own if the evidence is marked in it


@dataclass(frozen=True, kw_only=True)
class Layout:
    sides: Sequence[Side]
    labels: Sequence[str]
    roles: Mapping[str, str]  # the fields of the id, the annotator and the split, or ""
    skipped: Sequence[tuple[str, str]]  # a field, and the value that leaves a row out
    used: Collection[str]


def find(sample: Sample) -> Layout:
    """Return each field's role. What is settled goes into the account, for the app to show."""
    _check_for_a_word_a_row(sample)
    found, roles = sample.account.found, _plain_roles(sample)
    found |= {f"{role}_column": roles[role] or None for role in ("id", "annotator")}
    options = ("text", "query", "label", "evidence", "query_evidence")
    taken = {c for role in options for c in sample.chosen(f"{role}_column") or ()}
    taken.update(roles.values())

    def free() -> list[str]:
        paths = taken.intersection(sample.paths)
        columns = (column for column in sample.columns if column not in taken)
        return [c for c in columns if not any(_is_made_of(each, c) for each in paths)]

    chosen = sample.chosen("text_column") or []
    marked_up = [c for c in sample.chosen("evidence_column") or () if evidence.in_text(sample, c)]
    prose = _own_texts(sample, chosen + [c for c in marked_up if c not in chosen] + free())
    text = found["text_column"] = chosen[0] if chosen else _text(sample, marked_up + free(), prose)
    taken.add(text)
    query = found["query_column"] = _query(sample, free(), prose, text)
    taken.add(query or text)
    of_query = [c for c in free() if query and _is_of_query(sample, c, text, query)]
    sides = []
    for column, option in zip(filter(None, (text, query)), options[3:], strict=False):
        own = [c for c in free() if (c in of_query) == (column == query)]
        fits = evidence.choose(sample, own, column, f"{option}_column")
        sides.append(Side(column, sample.text_kind(column), fits))
        found[f"{option}_column"] = ",".join(fits) or None
        taken.update(fits)
    found["evidence_form"] = next((fit.form for s in sides for fit in s.evidence.values()), None)

    # What stands beside each phrase in a list is of that phrase, and not of the document.
    paths = [_FILTER.sub("[]", column) for side in sides for column in side.evidence]
    lists = tuple(path.rpartition(".")[0] for path in paths if "[]." in path)
    others = [
        column
        for column in free()
        if not any(evidence.proved(sample, column, side.column) for side in sides)
        and not (column.startswith(lists) and isinstance(sample.rows[0].get(column), list))
    ]
    label_columns = labels.choose(sample, others)
    found["label_column"] = ",".join(label_columns) or None
    taken.update(label_columns)
    other_roles = ("detail", "remark", "label", "evidence", "machine", "person")
    unread = [
        c for c in _second_texts(sample, free(), prose) if not names.hints_at(c, *other_roles)
    ]
    likelier = [column for column in unread if names.is_named(column, "text")]
    if likelier and query and not chosen and not names.is_named(text, "text"):
        cause = f"the text may be in {listed([*likelier, text])}. Name it."
        raise ChoiceNeededError(cause, "text_column", [*likelier, text], text_column=likelier[0])
    if unread and query is None and sample.choices.query_column is None:
        cause = f"{listed(unread)} holds text too. Name it if models should read it as the query"
        raise ChoiceNeededError(
            f'{cause}, or give "{NO_FIELD}".', "query_column", unread, query_column=NO_FIELD
        )
    return Layout(
        sides=sides,
        labels=label_columns,
        roles=roles,
        skipped=_skipped(sample, free()),
        used={*sample.columns, *sample.paths}.difference(free()) | set(sample.paths),
    )


def _check_for_a_word_a_row(sample: Sample) -> None:
    for column in sample.columns if sample.choices.text_column is None else ():
        tags = set(map(str, sample.filled(column)))
        if len(tags) > 1 and all(map(_WORD_TAG.fullmatch, tags)):
            raise ChoiceNeededError(f"{column} holds words' tags. {A_WORD_A_ROW}", "text_column")


def _is_made_of(path: str, column: str) -> bool:
    """Tell whether a JMESPath reads a field: "spans[0].text" reads "spans[].text", not "text"."""
    own, outermost = names.parts(column), names.parts(_INNER_KEY.sub("", path))
    return set(own) <= set(names.parts(path)) and set(own[:1]) <= set(outermost)


def _usual(role: str, columns: Sequence[str]) -> str:
    named = (column for column in columns if names.rank(column, role))
    return min(named, key=lambda column: names.rank(column, role) or (), default="")


def _plain_roles(sample: Sample) -> dict[str, str]:
    """Return the fields of the id, the annotator and the split, which only a name can tell."""
    given = (each for option, each in vars(sample.choices).items() if option.endswith("_column"))
    named = {names.plain(name) for each in filter(None, given) for name in each.split(",")}
    free = [c for c in sample.columns if names.plain(c) not in named and "." not in c]
    free = [c for c in free if not any(isinstance(cell, list | dict) for cell in sample.filled(c))]
    roles = {role: _usual(role, free) for role in ("id", "annotator", "split")}
    people = [c for c in free if names.names_a_person(c, False) and not sample.is_prose(c)]
    if not roles["annotator"] and len(people) == 1:
        roles["annotator"] = people[0]
    for role in ("id", "annotator"):
        if getattr(sample.choices, f"{role}_column") == EACH_ROW:
            roles[role] = ""
        elif (chosen := sample.chosen(f"{role}_column")) is not None:
            roles[role] = chosen[0] if chosen else ""
    return roles


def _own_texts(sample: Sample, free: Sequence[str]) -> list[str]:
    """Return the fields of prose that are neither pieces nor marked copies of another."""
    prose = sorted(filter(sample.is_prose, free), key=lambda c: not names.is_named(c, "text"))
    prose = prose[:_MOST_TEXTS]

    def is_taken_from(column: str, other: str) -> bool:
        fits = sample.fits(column, other) if other != column else []
        return any(
            (fit.form in markup.FORMS or (fit.form in forms.QUOTED and not fit.is_everything))
            and fit.agreement > MOSTLY / 2
            for fit in fits
        )

    return [c for c in free if c in prose and not any(is_taken_from(c, o) for o in prose)]


def _text(sample: Sample, free: Sequence[str], prose: Sequence[str]) -> str:
    """Return the only prose, or that which the evidence fits, or that which has a usual name."""
    usual = _usual("text", [c for c in free if "[]" not in c and sample.filled(c)] or free)
    is_sure = names.plain(usual) in ("text", "tokens") or not prose
    found = [usual, *prose] if usual and usual not in prose and is_sure else list(prose)
    ranked = sorted(found, key=lambda column: column != usual)
    best_texts = ((c, max(ranked, key=partial(_agreement, sample, c), default="")) for c in free)
    marked = {text for column, text in best_texts if text and evidence.proved(sample, column, text)}
    is_proved = len(found) == 1 and not (
        names.is_named(found[0], "evidence") and not names.is_named(found[0], "text")
    )
    for test in (
        lambda c: c in marked,
        lambda c: not _is_query(c, prose),
        lambda c: c == usual,
        lambda c: not names.hints_at(c, "remark", "detail") and not names.rank(c, "label"),
        lambda c: names.hints_at(c, "text"),
    ):
        if (passing := list(filter(test, found))) and passing != found:
            found, is_proved = passing, len(passing) == 1
    if len(found) == 2 and sorted(names.differences(found) or ()) in _PAIRS:
        return min(found, key=names.parts)
    found = found or [column for column in free if names.hints_at(column, "text")]
    is_alone = len(sample.columns) == 1 and not any(names.is_named(c, "text") for c in found)
    if len(found) == 1 and (is_alone or (" " in found[0] and len(found[0]) > _LONGEST_HEADING)):
        cause = "its first row looks like a text, not a header. Add a header, or name the field."
        raise ChoiceNeededError(cause, "text_column", found)
    is_marked = len(found) == 1 and (found[0] in marked or evidence.in_text(sample, found[0]))
    if is_proved or is_marked or (len(found) == 1 and not prose):
        return found[0]
    sizes = {c: sum(len(each.text) for each in sample.passages(c).values()) for c in found}
    best = max(found, key=sizes.__getitem__) if len(found) > 1 else None
    cause = "it is not clear which column holds the text, if any does. Name it."
    raise ChoiceNeededError(cause, "text_column", found, text_column=best)


def _is_query(column: str, beside: Sequence[str]) -> bool:
    if "hypothesis" in names.parts(column):
        return not any("premise" in names.parts(each) for each in beside)
    return names.is_named(column, "query") and not names.hints_at(column, "evidence")


def _second_texts(sample: Sample, free: Sequence[str], prose: Sequence[str]) -> list[str]:
    """Return the further fields of prose that vary, and do not repeat the text."""
    text = sample.account.found["text_column"] or ""
    return [
        column
        for column in free
        if (column in prose or names.plain(column) == "query")
        and len(set(map(str, sample.filled(column)))) > 1
        and not evidence.is_copy(sample, column, text)
    ]


def _query(sample: Sample, free: Sequence[str], prose: Sequence[str], text: str) -> str | None:
    """Return a second text that is named as a query or as one of a pair, or has evidence."""
    if (chosen := sample.chosen("query_column")) is not None:
        if text in chosen:
            raise ChoiceNeededError(f"{text} cannot be both text and query.", "query_column")
        return next(iter(chosen), None)

    def has_own_evidence(column: str) -> bool:
        proved = partial(evidence.proved, sample)
        return any(proved(each, column) and not proved(each, text) for each in free)

    others = _second_texts(sample, free, prose)
    found = [column for column in others if _is_query(column, [])] or [
        column
        for column in others
        if sorted(names.differences([text, column]) or ()) in _PAIRS
        or (not names.hints_at(column, "detail") and has_own_evidence(column))
    ]
    return (found[0] if len(found) == 1 else _usual("query", found)) or None


def _is_of_query(sample: Sample, column: str, text: str, query: str) -> bool:
    """Tell whether a field is about the query: by its name, or else by its content."""
    name = names.plain(column)
    mentioned = [each for each in (text, query) if names.plain(each) in name]
    if "query" in names.parts(column) or max(mentioned, key=len, default=text) == query:
        return True
    return MOSTLY <= _agreement(sample, column, query) > _agreement(sample, column, text)


def _agreement(sample: Sample, column: str, text: str) -> float:
    fits = sample.fits(column, text) if column != text else []
    return max((fit.agreement for fit in fits), default=0)


def _is_rejection(column: str, value: str) -> bool:
    """Tell a status such as "Rejected", a yes under such a heading, or a no under "accepted"."""
    parts = names.parts(column)
    if value.lower() in YES:
        return any(map(REJECTED.fullmatch, parts))
    if value.lower() in NO:
        return any(each in _ACCEPTED for each in parts[-1:])
    return bool(REJECTED.fullmatch(value))


def _skipped(sample: Sample, free: Sequence[str]) -> list[tuple[str, str]]:
    """Return the values that leave a row out. Ask about a status such as "Rejected"."""
    if sample.choices.skip is not None:
        pairs = (each.rpartition("=") for each in sample.choices.skip if each != NO_FIELD)
        return [(sample.column(name or value, "skip"), value.lower()) for name, _, value in pairs]
    cells = ((c, str(v)) for c in free if not sample.is_prose(c) for v in leaves(sample.filled(c)))
    found = {f"{column}={value}": None for column, value in cells if _is_rejection(column, value)}
    found |= {f"{c}={v}": None for c, v in sample.last.items() if _TOTAL.fullmatch(str(v))}
    if found:
        cause = f'some rows have {listed(found)}. Leave them out, or give "{NO_FIELD}" to keep all.'
        raise ChoiceNeededError(cause, "skip", found, skip=tuple(found))
    return []
