"""Decision rules, which turn word scores into a rationale."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Marks
from rationale.data.prediction import SPANS, Prediction
from rationale.errors import RationaleError
from rationale.evaluation.spans import Spans, runs

Kind = Literal["threshold", "top-k"]
KINDS: tuple[Kind, ...] = ("threshold", "top-k")

DEFAULT_THRESHOLD = 0.5

# The values that sliders and stored curves take.
GRID = np.arange(101) / 100


@dataclass(frozen=True)
class Rule:
    """Mark the words at or above a threshold, or the top share k of each document.

    A run that came with spans of its own has the rule GIVEN, which marks those. AS_MANY gives
    all runs an equal budget: in each document, as many words as people marked there.
    """

    kind: Kind | Literal["given", "as-many"]
    value: float

    def __post_init__(self) -> None:
        if self.kind not in (*KINDS, "given", "as-many"):
            raise RationaleError(f"There is no rule {self.kind}. Choose threshold or top-k.")
        if self.kind == "top-k" and not 0 < self.value <= 1:
            raise RationaleError(
                f"k cannot be {self.value:g}. Give the share of words to mark, above 0 and at "
                "most 1: 0.1 marks a tenth."
            )
        if not math.isfinite(self.value):
            raise RationaleError(f"The threshold cannot be {self.value}. Give a number.")

    def __str__(self) -> str:
        if self.kind == "given":
            return "own spans"
        if self.kind == "as-many":
            return "as many words as people marked"
        return f"top {self.value * 100:g}%" if self.kind == "top-k" else f"score ≥ {self.value:g}"

    def for_document(self, document: Document) -> "Rule":
        """Return the rule for one text or query. Only AS_MANY depends on which it is."""
        if self.kind != "as-many":
            return self
        if document.evidence is None or not document.evidence.any():
            return _NO_WORD
        return Rule("top-k", float(document.evidence.mean()))

    def mark(self, prediction: Prediction) -> Marks:
        assert self.kind != "as-many"
        ranking = prediction.ranking()
        if self.kind == "given":
            return prediction.arrays.get(SPANS, np.zeros(len(ranking))) > 0
        if self.kind == "threshold":
            return ranking >= as_score(self.value)
        marks = np.zeros(len(ranking), bool)
        marks[best_first(ranking)[: top_count(self.value, len(ranking))]] = True
        return marks & (ranking > -np.inf)

    def spans(self, prediction: Prediction) -> Spans:
        """Return the marked spans. A run's own spans stay apart where they touch."""
        own = prediction.arrays.get(SPANS) if self.kind == "given" else None
        return runs(self.mark(prediction) if own is None else own)


GIVEN = Rule("given", 0)
AS_MANY = Rule("as-many", 0)
_NO_WORD = Rule("threshold", np.finfo(np.float32).max.item())
DEFAULT_RULE = Rule("threshold", DEFAULT_THRESHOLD)


def as_score(threshold: float | NDArray[np.float64]) -> NDArray[np.float64]:
    """Round thresholds to float32, as scores are, so that a score of 0.7 reaches 0.7."""
    largest = np.finfo(np.float32).max.item()
    return np.asarray(np.clip(threshold, -largest, largest), np.float32).astype(np.float64)


def best_stretch(prediction: Prediction, share: float) -> Marks:
    """Mark the unbroken stretch of this share of the words whose scores have the highest sum."""
    ranking = prediction.ranking()
    count = top_count(share, len(ranking))
    read = np.isfinite(ranking)
    sums = np.cumsum([0, *np.where(read, ranking, ranking[read].min(initial=0))])
    start = int(np.argmax(sums[count:] - sums[:-count]))
    return np.isin(np.arange(len(ranking)), range(start, start + count)) & read


def best_first(ranking: NDArray[np.float64]) -> NDArray[np.intp]:
    """Return word positions by falling score. Of equal scores, the earlier word comes first."""
    return np.argsort(-ranking, kind="stable")


def top_count(share: float, words: int) -> int:
    # The small term keeps 0.29 · 100 from falling to 28.
    return max(1, math.floor(share * words + 1e-9))
