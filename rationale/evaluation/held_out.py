"""Judge a guided run on its own annotated documents, each scored by a network that never saw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Marks
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.significance import interval_of_terms

FEWEST_DOCUMENTS = 3  # with evidence; fewer give no interval worth showing
_SMALL_GAIN = 0.02


@dataclass(frozen=True, kw_only=True)
class Interval:
    """A mean over documents, with its 95% interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Interval":
        """Return the mean of differences, with its interval by Student's t."""
        from scipy.special import stdtrit

        mean = fmean(values)
        margin = float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / len(values) ** 0.5
        return cls(mean=mean, low=max(-1.0, mean - margin), high=min(1.0, mean + margin))

    def __str__(self) -> str:
        return f"{100 * self.mean:.1f} (95% interval {100 * self.low:.1f} to {100 * self.high:.1f})"


@dataclass(frozen=True, kw_only=True)
class Estimate:
    documents: int  # the annotated documents that have evidence
    map: Interval  # of networks guided by the other three quarters of the annotations
    gain: Interval  # over networks guided by one quarter

    @classmethod
    def of(cls, with_most: Sequence[float], with_few: Sequence[float]) -> "Estimate | None":
        """Return the estimate from each document's two average precisions, if there are enough."""
        if len(with_most) < FEWEST_DOCUMENTS:
            return None
        gains = [most - few for most, few in zip(with_most, with_few, strict=True)]
        precisions = METRICS["map"].terms({"average_precision": with_most})
        low, high = interval_of_terms(precisions[:, None], METRICS["map"]) or (0.0, 1.0)
        return cls(
            documents=len(with_most),
            map=Interval(mean=fmean(with_most), low=low, high=high),
            gain=Interval.of(gains),
        )

    @property
    def advice(self) -> str:
        if self.gain.low > 0:
            return "More annotations are likely to help."
        if self.gain.high < _SMALL_GAIN:
            return "More annotations would probably gain little."
        return "It is too early to tell whether more annotations would help."

    @property
    def reason(self) -> str:
        return f"Three quarters of the annotations, against one quarter, change MAP by {self.gain}."

    def __str__(self) -> str:
        return (
            f"Cross-validated MAP on {self.documents} annotated documents: {self.map}. "
            f"{self.reason} {self.advice}"
        )


def best_cut(scores: NDArray[np.float32], evidence: Marks) -> float:
    """Return the lowest score to mark for the best token F1. There must be some evidence."""
    order = np.argsort(-scores, kind="stable")
    f1 = 2 * evidence[order].cumsum() / (evidence.sum() + np.arange(1, len(scores) + 1))
    return float(scores[order[f1.argmax()]])
