"""A split's counts at every threshold and k, so that sliders and charts need no corpus."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.evaluation.glossary import METRICS, Floats, Metric
from rationale.evaluation.metrics import Counts
from rationale.evaluation.rules import GRID, KINDS, Kind, Rule, as_score, best_first, top_count

Range = tuple[float, float]
UNIT: Range = (0.0, 1.0)
# Revision 1 missed scores equal to a threshold such as 0.7, and human spans of no width.
REVISION = 2


def span_of(predictions: Iterable[Prediction]) -> Range:
    """Return 0 to 1 if that holds the scores, or else a range with round ends that does."""
    ends = [
        (each.scores.min(), each.scores.max()) for each in predictions if each.scores is not None
    ]
    lowest, highest = float(np.min(ends, initial=0)), float(np.max(ends, initial=0))
    if lowest >= 0 and highest <= 1:
        return UNIT
    largest = max(-lowest, highest)
    power = math.floor(math.log10(largest))
    bound = next(each for n in (1, 2, 5, 10) if (each := float(f"{n}e{power}")) >= largest)
    return -bound if lowest < 0 else 0.0, bound


def grid(kind: Kind, span: Range = UNIT) -> NDArray[np.float64]:
    """Return the 101 values that sliders and curves take. The viewer's `gridValue` mirrors it."""
    low, high = span if kind == "threshold" else UNIT
    return np.array([float(f"{(100 * low + n * (high - low)) / 100:.12g}") for n in range(101)])


@dataclass(frozen=True, kw_only=True)
class Curves:
    words: int
    evidence: int
    marked: dict[Kind, list[int]]  # one count for each value of the grid
    hits: dict[Kind, list[int]]
    span: Range = UNIT  # of the thresholds
    revision: int = 1  # of the arithmetic behind these counts, and the metrics stored with them

    @classmethod
    def of(
        cls, documents: Iterable[Document], predictions: Iterable[Prediction], span: Range = UNIT
    ) -> "Curves | None":
        """Count at every step. Return None if no document has both evidence and scores."""
        marked = {kind: np.zeros(len(GRID), int) for kind in KINDS}
        hits = {kind: np.zeros(len(GRID), int) for kind in KINDS}
        words = evidence = 0
        thresholds = as_score(grid("threshold", span))
        for document, prediction in zip(documents, predictions, strict=True):
            if document.evidence is None or prediction.scores is None:
                continue
            ranking = prediction.ranking()
            order = best_first(ranking)
            hits_among_best = np.concatenate([[0], np.cumsum(document.evidence[order])])
            top = [0, *(top_count(share, len(order)) for share in GRID[1:].tolist())]
            counts = {
                "threshold": np.searchsorted(-ranking[order], -thresholds, side="right"),
                "top-k": np.minimum(top, np.isfinite(ranking).sum()),
            }
            for kind in KINDS:
                marked[kind] += counts[kind]
                hits[kind] += hits_among_best[counts[kind]]
            words += len(document)
            evidence += int(document.evidence.sum())
        if not words:
            return None
        return cls(
            span=span,
            revision=REVISION,
            words=words,
            evidence=evidence,
            marked={kind: marked[kind].tolist() for kind in KINDS},
            hits={kind: hits[kind].tolist() for kind in KINDS},
        )

    def plus(self, other: "Curves | None", sign: int = 1) -> "Curves":
        """Return the counts with those of other documents added, or with a sign of -1 taken off."""
        if other is None:
            return self

        def added(own: dict[Kind, list[int]], more: dict[Kind, list[int]]) -> dict[Kind, list[int]]:
            return {kind: (own[kind] + sign * np.array(more[kind])).tolist() for kind in KINDS}

        return replace(
            self,
            words=self.words + sign * other.words,
            evidence=self.evidence + sign * other.evidence,
            marked=added(self.marked, other.marked),
            hits=added(self.hits, other.hits),
        )

    def along(self, kind: Kind, metric: Metric) -> Floats:
        """Return a token metric at each value of the grid."""
        counts = {"hits": np.array(self.hits[kind]), "marked": np.array(self.marked[kind])}
        return metric.from_sums(metric.terms(counts | {"evidence": self.evidence}))

    def at(self, rule: Rule) -> Counts | None:
        """Return the counts under a rule, or None if its value is not on the grid."""
        if rule.kind not in KINDS or rule.value not in (
            steps := grid(rule.kind, self.span).tolist()
        ):
            return None
        step = steps.index(rule.value)
        return Counts(
            self.hits[rule.kind][step], self.marked[rule.kind][step], self.evidence, self.words
        )

    def best_threshold(self) -> Rule:
        best = self.along("threshold", METRICS["token_f1"]).argmax()
        return Rule("threshold", float(grid("threshold", self.span)[best]))
