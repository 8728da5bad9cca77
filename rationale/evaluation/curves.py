"""A split's counts at every threshold and k, so that sliders and charts need no corpus."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.evaluation.metrics import Counts
from rationale.evaluation.rules import GRID, KINDS, Kind, Rule, best_first, top_count


@dataclass(frozen=True, kw_only=True)
class Curves:
    words: int
    evidence: int
    marked: dict[Kind, list[int]]  # one count for each value of GRID
    hits: dict[Kind, list[int]]

    @classmethod
    def of(
        cls, documents: Iterable[Document], predictions: Iterable[Prediction]
    ) -> "Curves | None":
        """None if no document has both evidence and scores."""
        marked = {kind: np.zeros(len(GRID), int) for kind in KINDS}
        hits = {kind: np.zeros(len(GRID), int) for kind in KINDS}
        words = evidence = 0
        for document, prediction in zip(documents, predictions, strict=True):
            if document.evidence is None or prediction.scores is None:
                continue
            ranking = prediction.ranking()
            order = best_first(ranking)
            hits_among_best = np.concatenate([[0], np.cumsum(document.evidence[order])])
            top = [0, *(top_count(share, len(order)) for share in GRID[1:].tolist())]
            counts = {
                "threshold": np.searchsorted(-ranking[order], -GRID, side="right"),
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
            words=words,
            evidence=evidence,
            marked={kind: marked[kind].tolist() for kind in KINDS},
            hits={kind: hits[kind].tolist() for kind in KINDS},
        )

    def along(self, kind: Kind) -> list[Counts]:
        return [
            Counts(hits=hits, marked=marked, relevant=self.evidence, total=self.words)
            for hits, marked in zip(self.hits[kind], self.marked[kind], strict=True)
        ]

    def at(self, rule: Rule) -> Counts | None:
        """None if the rule's value is not on the grid."""
        steps = np.flatnonzero(rule.value == GRID)
        return self.along(rule.kind)[steps[0]] if len(steps) else None

    def best_threshold(self) -> Rule:
        best = np.argmax([counts.f1 for counts in self.along("threshold")])
        return Rule("threshold", float(GRID[best]))
