"""Orders that bring the documents worth reading to the top, and the place to start in each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rationale.data.document import Marks
from rationale.evaluation.metrics import Outcome

_PLACE_WORDS = 12


@dataclass(frozen=True, kw_only=True)
class Order:
    title: str
    measure: str
    # From one run's outcome and a second run's. None leaves the document out. Without a key, the
    # documents are ranked by how many words the two runs mark differently.
    key: Callable[[Outcome, Outcome], float | None] | None
    # The words to look at, from the evidence and both runs' marks.
    place: Callable[[Marks, Marks, Marks], Marks] = lambda evidence, marks, other: marks
    descending: bool = True
    needs_second: bool = False
    only_evidence_classes: bool = False


def _errors(count: int | None, hits: int | None) -> int | None:
    return None if count is None or hits is None else count - hits


def _lead(first: Outcome, second: Outcome) -> float | None:
    if first.average_precision is None or second.average_precision is None:
        return None
    return first.average_precision - second.average_precision


ORDERS = {
    "best": Order(
        title="Best average precision",
        measure="AP",
        key=lambda run, other: run.average_precision,
        place=lambda evidence, marks, other: marks & evidence,
    ),
    "worst": Order(
        title="Worst average precision",
        measure="AP",
        key=lambda run, other: run.average_precision,
        place=lambda evidence, marks, other: marks != evidence,
        descending=False,
    ),
    "false-alarms": Order(
        title="Most false alarms",
        measure="false alarms",
        key=lambda run, other: _errors(run.marked, run.hits),
        place=lambda evidence, marks, other: marks & ~evidence,
    ),
    "misses": Order(
        title="Most misses",
        measure="misses",
        key=lambda run, other: _errors(run.evidence, run.hits),
        place=lambda evidence, marks, other: ~marks & evidence,
    ),
    "wrong-words": Order(
        title="Right label for the wrong words",
        measure="AP",
        key=lambda run, other: run.average_precision if run.is_right else None,
        only_evidence_classes=True,
        place=lambda evidence, marks, other: marks & ~evidence,
        descending=False,
    ),
    "lead": Order(
        title="First run beats the second",
        measure="AP lead",
        key=_lead,
        place=lambda evidence, marks, other: (marks == evidence) & (other != evidence),
        needs_second=True,
    ),
    "disagreement": Order(
        title="The two runs disagree most",
        measure="differing words",
        key=None,
        place=lambda evidence, marks, other: marks != other,
        needs_second=True,
    ),
}


def _confidence(run: Outcome, other: Outcome) -> float | None:
    return None if run.probabilities is None else float(max(run.probabilities))


def _error(run: Outcome, other: Outcome) -> float | None:
    if run.probabilities is None or run.label is None:
        return None
    return 1 - float(run.probabilities[run.label])


# These need neither evidence nor word scores.
VERDICT_ORDERS = {
    "error": Order(title="Most confidently wrong", measure="error", key=_error),
    "sure": Order(title="Most confident", measure="confidence", key=_confidence),
    "unsure": Order(
        title="Least confident", measure="confidence", key=_confidence, descending=False
    ),
}


def densest(mask: Marks) -> tuple[int, int] | None:
    """Return the short stretch of a document that holds the most of these words."""
    positions = np.flatnonzero(mask)
    if not len(positions):
        return None
    stops = np.searchsorted(positions, positions + _PLACE_WORDS)
    best = np.argmax(stops - np.arange(len(positions)))
    return int(positions[best]), int(positions[stops[best] - 1]) + 1
