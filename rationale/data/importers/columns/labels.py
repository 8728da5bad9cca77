"""Settle which fields hold the documents' labels: one, or one for each annotator."""

import re
from collections.abc import Sequence
from typing import Any

from rationale.data.class_matching import meaning, named, plain, same_class
from rationale.data.importers import names
from rationale.data.importers.columns.sample import Sample
from rationale.data.importers.evidence.forms import ByAnnotator
from rationale.data.importers.record import Account
from rationale.data.tables.cells import BadRecordError, number, parsed, scalar
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed

_FEW_ROWS = 7  # so few need not repeat a label
_MOST_WORDS = 4  # of a label under a name that does not say what it is
_LOOSE_NAMES = ("category", "target", "choice", "y")  # usual for labels, and for other things
_NO_LABEL = re.compile(r"\d+[-/:.]\d+[-/:.]\d+|://|.{80}")  # dates, addresses and prose
_VERDICT = re.compile(
    r"pos|neg|positiv[eo]?|negativ[eo]?|good|bad|spam|ham|toxic|hate.*|offensive|entailment|"
    r"contradiction|supports?|refutes?|fake|real|(in)?correct"
)


def _votes(cell: Any) -> list[list[str]]:
    """Return the labels that each annotator gave in a cell."""
    value = parsed(cell)
    if isinstance(value, dict) and "choices" in value:  # Label Studio's
        value = value["choices"]
    elif isinstance(value, dict):  # by annotator, or a score for each class
        scores = [each for each in value.values() if isinstance(each, int | float)]
        if isinstance(value, ByAnnotator) or len(scores) < len(value):
            return [given for each in value.values() for given in _votes(each)]
        value = [name for name, score in value.items() if score == max(scores) != 0]
    given = list(filter(None, map(scalar, value if isinstance(value, list) else [value])))
    return [[each] for each in given] if len(set(given)) < len(given) else [given]


def in_cell(cell: Any, account: Account) -> list[str]:
    """Return each annotator's label. Of several it is the positive one, or else a negative one."""
    found, choices = [], account.choices
    for given in filter(None, _votes(cell)):
        if len(given) > 1 and choices.positive is None:
            account.labels = sorted({*account.labels, *given})
            cause = f"a document has several labels: {listed(given)}. Choose the positive label."
            raise ChoiceNeededError(cause, "positive", given, positive=given[0])
        wanted = (choices.positive or "", *(choices.negative or ())) if len(given) > 1 else ()
        found.append(given[next((n for w in wanted if (n := named(w, given)) is not None), 0)])
    return found


def choose(sample: Sample, free: Sequence[str]) -> list[str]:
    """Return the fields that are named for labels, or the only one whose values can be classes."""
    if (chosen := sample.chosen("label_column")) is not None:
        return chosen
    values = {column: _values(sample, column) for column in free}
    positive, answers = sample.choices.positive, sample.account.answers

    def has_verdicts(column: str) -> bool:
        return any(map(_VERDICT.fullmatch, values[column]))

    def is_usual(column: str) -> bool:
        is_loose = names.plain(column) in _LOOSE_NAMES and not has_verdicts(column)
        return names.rank(column, "label") is not None and not is_loose

    # The labels in a list of objects may be those of spans or links, and not the document's.
    in_lists = [c for c in free if "[]" in c and any(isinstance(v, list) for v in sample.filled(c))]
    possible = [c for c in free if _may_be_label(c, values[c], c in answers)]
    possible = [c for c in possible if c not in in_lists or names.is_named(c, "label")]
    possible = [c for c in possible if c not in in_lists] or possible
    likely = [
        column
        for column in possible
        if not (names.hints_at(column, "detail", "remark") or names.names_a_person(column))
        or column in answers
        or names.hints_at(names.parts(column)[-1], "label")
        or has_verdicts(column)
    ]
    is_last = len(free) == 1 and sample.account.format == "table"
    found, is_proved = likely or (possible if is_last else []), False
    for test in (
        lambda c: c in answers,
        is_usual,
        lambda c: positive is not None and any(same_class(positive, v) for v in values[c]),
        lambda c: names.hints_at(c, "label"),
        lambda c: names.hints_at(c, "reference"),
        lambda c: "label" in names.parts(c),
        has_verdicts,
        lambda c: names.rank(c, "label") and len(likely) == 1,
    ):
        if passing := list(filter(test, found)):
            found, is_proved = passing, True
            if test is is_usual:
                found = [min(found, key=lambda c: names.rank(c, "label") or ())]
    if len(found) == 1:
        found += [c for c in likely if c not in found and _are_votes([*found, c], values)]
    elif not _are_votes(found, values):
        is_proved = False
    # Counts and ages are small numbers too.
    are_numbers = {c: all(number(each) is not None for each in values[c]) for c in found}
    is_plain = len(found) == 1 and found == likely
    is_plain = is_plain and (not are_numbers[found[0]] or set(values[found[0]]) <= {"0", "1"})
    is_sure = (is_proved or is_plain or _are_votes(found, values)) and found[0] not in in_lists
    if not found or is_sure:
        return found
    shown = listed(f"{c} ({', '.join(sorted(set(values[c]))[:3])})" for c in found)
    best = min(found, key=lambda c: (are_numbers[c], len(set(values[c])))) if likely else NO_FIELD
    cause = f'the label may be in {shown}. Name its field, or "{NO_FIELD}" for no labels.'
    raise ChoiceNeededError(cause, "label_column", found, label_column=best)


def _values(sample: Sample, column: str) -> list[str]:
    try:
        return [plain(v) for cell in sample.filled(column) for each in _votes(cell) for v in each]
    except BadRecordError:
        return []


def _may_be_label(column: str, values: Sequence[str], is_answer: bool) -> bool:
    distinct = set(values)
    if not values or names.hints_at(column, "machine"):
        return False
    if names.rank(column, "label") and "." not in column:
        return True
    if any(map(_NO_LABEL.search, distinct)) or any((number(v) or 0) % 1 > 0 for v in distinct):
        return False
    if is_answer or names.is_named(column, "label"):
        return True
    are_words = not any(character.isdigit() for each in distinct for character in each)
    are_short = all(len(each.split()) <= _MOST_WORDS for each in distinct)
    repeat = len(distinct) < len(values) or distinct <= {"0", "1"}
    return len(distinct) > 1 and are_short and (repeat or (are_words and len(values) < _FEW_ROWS))


def _are_votes(columns: list[str], values: dict[str, list[str]]) -> bool:
    """Tell whether the fields are numbered or named for annotators, and share their labels."""
    if len(columns) < 2 or not set.intersection(*(set(values[column]) for column in columns)):
        return False
    # "label_anna" and "label_ben" are votes, but "label_toxic" and "label_spam" are not.
    are_classes = all(
        meaning(each) is None or _VERDICT.fullmatch(each) for each in values[columns[0]]
    )
    own = names.differences(columns) or [""]
    is_label = names.hints_at(columns[0], "label", "person")
    return is_label and (names.are_of_annotators(columns) or (are_classes and "" not in own))
