"""Judge the words of the queries, apart from those of the texts."""

from collections.abc import Sequence
from functools import lru_cache

from rationale.data.dataset import Dataset
from rationale.evaluation.words import Marked, Words
from rationale.ui.widgets import url
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit


def choose_part(scored: ScoredSplit) -> ScoredSplit:
    """Return the split as it is or, if the reader asks, with the queries' words as its words."""
    queries = _ScoredQueries(scored.dataset, scored.split, scored.rule)
    if not scored.dataset.task.has_query or not queries.words.evidence.any():
        return scored
    titles = {"text": "Text", "query": scored.dataset.about.query_name}
    return (
        queries if url.segments("Words of", "part", titles, resets=("pick",)) == "query" else scored
    )


class _ScoredQueries(ScoredSplit):
    @property
    def words(self) -> Words:
        return _words(self.dataset, self.split)

    def marked(self, run: Run) -> Marked:
        split = self.dataset.split(self.split)
        found = [run.prediction(self.split, split.find(each.id)) for each in self.words.documents]
        rule = self.rule or run.record.rule
        return Marked.of(self.words, [each.of_query() for each in found], rule)

    def subwords(self, runs: Sequence[Run]) -> None:
        """A run records only the length of the whole document."""


@lru_cache(maxsize=4)
def _words(dataset: Dataset, split: str) -> Words:
    return Words([part for each in dataset.split(split).documents if (part := each.query_part)])
