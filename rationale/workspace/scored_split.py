"""A split of a dataset with a decision rule, and what runs make of it, cached for all viewers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rationale.data.dataset import Dataset
from rationale.data.document import Document, Marks
from rationale.evaluation.baselines import flagged_classes
from rationale.evaluation.finding import Order, densest
from rationale.evaluation.metrics import Outcome
from rationale.evaluation.rules import Rule
from rationale.workspace import current_metrics
from rationale.workspace.run import Run


@dataclass(frozen=True)
class ScoredSplit:
    dataset: Dataset
    split: str
    rule: Rule | None = None  # None leaves each run its own

    def outcomes(self, run: Run) -> Mapping[str, Outcome]:
        return _outcomes(self.dataset, self.split, run, self.rule or run.record.rule)

    def ranked(self, order: Order, runs: Sequence[Run]) -> dict[str, float]:
        """Return document ids with their values, in the order. `runs` is one run, or a pair."""
        first, second = self.outcomes(runs[0]), self.outcomes(runs[-1])
        classes = flagged_classes(self.dataset.task)
        keys = {
            id: order.key(each, second[id]) if order.key else self._differing(runs, id)
            for id, each in first.items()
            if id in second and (each.label in classes or not order.only_evidence_classes)
        }
        found = [(id, key) for id, key in keys.items() if key is not None]
        return dict(sorted(found, key=lambda pair: pair[1], reverse=order.descending))

    def place(self, order: Order, runs: Sequence[Run], id: str) -> tuple[int, int] | None:
        """Return the words of a document that show best why the order lists it."""
        document = self.dataset.split(self.split).find(id)
        first, second = (self._marks(run, document) for run in (runs[0], runs[-1]))
        if document.evidence is None:
            return None if order.key else densest(first != second)
        return densest(order.place(document.evidence, first, second))

    def _differing(self, runs: Sequence[Run], id: str) -> int | None:
        split = self.dataset.split(self.split)
        document = split.documents[split.positions[id]]
        if any(run.prediction(self.split, document).scores is None for run in (runs[0], runs[-1])):
            return None
        return int((self._marks(runs[0], document) != self._marks(runs[-1], document)).sum())

    def _marks(self, run: Run, document: Document) -> Marks:
        prediction = run.prediction(self.split, document)
        if prediction.scores is None:
            return np.zeros(len(document), bool)
        return (self.rule or run.record.rule).for_document(document).mark(prediction)


@lru_cache(maxsize=64)
def _outcomes(dataset: Dataset, split: str, run: Run, rule: Rule) -> dict[str, Outcome]:
    run.check(dataset, split)
    return {each.id: each for each in current_metrics.outcomes(run, dataset, split, rule)}
