"""Choose the columns of the documents' labels: one, or one for each annotator."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from rationale.data import class_matching
from rationale.data.class_matching import meaning, plain
from rationale.data.importers import labels
from rationale.data.importers.choices import NO_COLUMN, listed
from rationale.data.importers.columns import names
from rationale.data.importers.columns.sample import Sample
from rationale.data.importers.evidence import cells
from rationale.data.importers.evidence.cells import ByAnnotator
from rationale.data.importers.record import BadRecordError, Reading, scalar

_MOST_LABELS = 20  # in a column whose name does not say that it holds labels
_LOOSE_NAMES = ("category", "target", "choice", "y")  # usual for labels, and for other things
_NO_LABEL = re.compile(r"\d+[-/:.]\d+[-/:.]\d+|://|.{50}")
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def in_cell(cell: Any) -> list[list[str]]:
    """Return the labels that each annotator gave in a cell."""
    if isinstance(cell, ByAnnotator):
        return [given for each in cell.values() for given in in_cell(each)]
    value = cells.parsed(cell)
    if isinstance(value, dict):  # Label Studio's choices, or a score for each class
        scores = [each for each in value.values() if isinstance(each, int | float)]
        if "choices" not in value and len(scores) < len(value):
            return [given for each in value.values() for given in in_cell(each)]
        best = max(scores, default=0)
        value = value.get("choices") or [k for k, score in value.items() if score == best != 0]
    items = value if isinstance(value, list) else [value]
    items = [
        each["label"] if isinstance(each, dict) and "label" in each else each for each in items
    ]
    given = list(filter(None, map(scalar, items)))
    return [[each] for each in given] if len(set(given)) < len(given) else [given]


def one_label(given: Sequence[str], reading: Reading) -> list[str]:
    """Return one of a document's several labels: the positive one, or else a negative one."""
    if len(set(given)) > 1 and reading.choices.positive is None:
        reading.labels = sorted({*reading.labels, *given})
        raise BadRecordError(
            f"it has several labels: {listed(given)}. Choose the positive label (--positive).",
            "positive",
        )
    if len(given) > 1:
        for name in (reading.choices.positive or "", *(reading.choices.negative or ())):
            if (position := class_matching.named(name, given)) is not None:
                return [given[position]]
    return list(given[:1])


def choose(
    sample: Sample, free: Sequence[str], has_evidence: bool, answers: Collection[str] = ()
) -> list[str]:
    """Return the label's columns. `answers` are those known to be filled in by the annotators."""
    if (chosen := sample.chosen("label_column", several=True)) is not None:
        return chosen
    values = {column: _values(sample, column) for column in free}
    found = [c for c in free if _may_be_label(sample, c, values[c], has_evidence, c in answers)]
    named = sample.by_name("label", [c for c in free if sample.filled(c)])
    if named and not _is_doubtful(named, found, values, answers):
        return [named, *(c for c in found if c != named and _are_votes([named, c], values))]
    found += [named] if named and named not in found else []
    positive = sample.choices.positive
    for test in (
        lambda c: c in answers,
        lambda c: positive is not None and any(labels.same_class(positive, v) for v in values[c]),
        lambda c: names.hints_at(c, "label"),
        lambda c: names.hints_at(c, "reference"),
        lambda c: "label" in names.parts(c),
        lambda c: labels.are_verdicts(values[c]),
    ):
        found = list(filter(test, found)) or found
    if len(found) > 1 and not _are_votes(found, values):
        shown = listed(f"{c} ({', '.join(sorted(set(values[c]))[:3])})" for c in found)
        cause = f'the label may be in {shown}. Name its column, or "{NO_COLUMN}" for no labels'
        raise sample.unsure(cause, "label_column", found)
    return found


def _values(sample: Sample, column: str) -> list[str]:
    try:
        return [label for cell in sample.filled(column) for each in in_cell(cell) for label in each]
    except BadRecordError:
        return []


def _may_be_label(
    sample: Sample, column: str, values: Sequence[str], has_evidence: bool, is_answer: bool
) -> bool:
    distinct = set(map(plain, values))
    if not values or any(map(_NO_LABEL.search, distinct)) or names.hints_at(column, "machine"):
        return False
    if names.hints_at(column, "detail") and "label" not in names.parts(column)[-1:]:
        return labels.are_verdicts(values)
    if is_answer or names.hints_at(column, "label") or labels.are_verdicts(values):
        return len(distinct) <= labels.MAX_CLASSES
    if names.hints_at(column, "remark") or names.names_a_person(column):
        return False
    if all(map(_NUMBER.fullmatch, distinct)):  # counts and ages are numbers too
        are_grades = len(distinct) < len(values) and all(len(each) < 3 for each in distinct)
        return len(distinct) > 1 and (
            distinct <= {"0", "1"} or (are_grades and not has_evidence and len(distinct) < 11)
        )
    are_words = not any(character.isdigit() for each in distinct for character in each)
    repeat = len(distinct) < len(values) or (are_words and len(values) < 7)
    is_short = all(each.count(" ") < 3 for each in distinct)
    return 1 < len(distinct) <= _MOST_LABELS and repeat and is_short


def _is_doubtful(
    named: str, found: Sequence[str], values: dict[str, list[str]], answers: Collection[str]
) -> bool:
    """Tell whether a column with a label's usual name has a serious rival."""
    rivals = [column for column in found if column != named]
    if named not in answers and any(column in answers for column in rivals):
        return True
    return (
        names.plain(named) in _LOOSE_NAMES
        and not labels.are_verdicts(values[named])
        and any(
            names.hints_at(column, "label") or labels.are_verdicts(values[column])
            for column in rivals
        )
    )


def _are_votes(columns: list[str], values: dict[str, list[str]]) -> bool:
    """Tell whether the columns are numbered or named for annotators, and share their labels."""
    own = names.differences(columns)
    share_labels = bool(set.intersection(*(set(values[column]) for column in columns)))
    if own is None or not share_labels:
        return False
    are_numbered = all(each.isdecimal() or len(each) < 2 for each in own)
    of_people = all(names.hints_at(each, "annotator") for each in columns)
    # "label_anna" and "label_ben" are votes, but "label_toxic" and "label_spam" are not.
    are_classes = all(meaning(each) is None or len(each) > 5 for each in values[columns[0]])
    return are_numbered or of_people or (are_classes and "" not in own)
