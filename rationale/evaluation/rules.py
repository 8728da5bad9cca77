"""Decision rules, which turn word scores into a rationale."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Marks
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError

Kind = Literal["threshold", "top-k"]
KINDS: tuple[Kind, ...] = ("threshold", "top-k")

# The values that sliders and stored curves take.
GRID = np.arange(101) / 100


@dataclass(frozen=True)
class Rule:
    """Mark the words at or above a threshold, or the top share k of each document."""

    kind: Kind
    value: float

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise RationaleError(f"There is no rule {self.kind}. Choose threshold or top-k.")
        if self.kind == "top-k" and not 0 < self.value <= 1:
            raise RationaleError(
                f"k cannot be {self.value:g}. Give the share of words to mark, above 0 and at "
                "most 1: 0.1 marks a tenth."
            )
        if not math.isfinite(self.value):
            raise RationaleError(f"The threshold cannot be {self.value}. Give a number.")

    def __str__(self) -> str:
        return f"top {self.value * 100:g}%" if self.kind == "top-k" else f"score ≥ {self.value:g}"

    def mark(self, prediction: Prediction) -> Marks:
        ranking = prediction.ranking()
        if self.kind == "threshold":
            return ranking >= self.value
        marks = np.zeros(len(ranking), bool)
        marks[best_first(ranking)[: top_count(self.value, len(ranking))]] = True
        return marks & (ranking > -np.inf)


def best_first(ranking: NDArray[np.float64]) -> NDArray[np.intp]:
    """Word positions by falling score. Of equal scores, the earlier word comes first."""
    return np.argsort(-ranking, kind="stable")


def top_count(share: float, words: int) -> int:
    # The small term keeps 0.29 · 100 from falling to 28.
    return max(1, math.floor(share * words + 1e-9))
