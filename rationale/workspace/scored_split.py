"""Runs judged against a dataset's split under any rule. Results are kept for all viewers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rationale.data.dataset import Dataset
from rationale.data.document import Document, Marks
from rationale.evaluation.finding import Order, densest
from rationale.evaluation.metrics import Outcome, judge_all
from rationale.evaluation.rules import Rule
from rationale.evaluation.words import Marked, Words
from rationale.workspace import current_metrics
from rationale.workspace.run import Run


@dataclass(frozen=True)
class ScoredSplit:
    dataset: Dataset
    split: str
    rule: Rule | None = None  # None leaves each run its own

    @property
    def words(self) -> Words:
        return _words(self.dataset, self.split)

    def outcomes(self, run: Run) -> Mapping[str, Outcome]:
        return _outcomes(self.dataset, self.split, run, self.rule or run.record.rule)

    def marked(self, run: Run) -> Marked:
        return _marked(self.dataset, self.split, run, self.rule or run.record.rule)

    def ranked(self, order: Order, runs: Sequence[Run]) -> dict[str, float]:
        """Document ids with their figures, in the order. `runs` is one run, or a pair."""
        first, second = self.outcomes(runs[0]), self.outcomes(runs[-1])
        keys = {id: order.key(each, second[id]) for id, each in first.items() if id in second}
        found = [(id, key) for id, key in keys.items() if key is not None]
        return dict(sorted(found, key=lambda pair: pair[1], reverse=order.descending))

    def place(self, order: Order, runs: Sequence[Run], id: str) -> tuple[int, int] | None:
        document = self.dataset.split(self.split).find(id)
        if document.evidence is None:
            return None
        first, second = (self._marks(run, document) for run in (runs[0], runs[-1]))
        return densest(order.place(document.evidence, first, second))

    def subwords(self, runs: Sequence[Run]) -> list[int] | None:
        """The annotated documents' lengths for the first of the runs that has an encoder."""
        for run in runs:
            counts = [run.prediction(self.split, each).subwords for each in self.words.documents]
            if None not in counts:
                return [count or 0 for count in counts]
        return None

    def _marks(self, run: Run, document: Document) -> Marks:
        prediction = run.prediction(self.split, document)
        if prediction.scores is None:
            return np.zeros(len(document), bool)
        return (self.rule or run.record.rule).mark(prediction)


@lru_cache(maxsize=8)
def _words(dataset: Dataset, split: str) -> Words:
    return Words(dataset.split(split).documents)


@lru_cache(maxsize=64)
def _outcomes(dataset: Dataset, split: str, run: Run, rule: Rule) -> dict[str, Outcome]:
    if rule == run.record.rule and not current_metrics.is_outdated(run, dataset, split):
        return {each.id: each for each in current_metrics.outcomes(run, dataset, split)}
    return {each.id: each for each in judge_all(*run.aligned(dataset, split), rule)}


@lru_cache(maxsize=32)
def _marked(dataset: Dataset, split: str, run: Run, rule: Rule) -> Marked:
    run.check(dataset, split)
    words = _words(dataset, split)
    return Marked.of(words, [run.prediction(split, each) for each in words.documents], rule)
