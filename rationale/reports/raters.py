"""Annotators and runs as equals: each marks words, and each pair can be compared."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rationale.data.document import Document
from rationale.evaluation.likeness import Likeness, Opinion, compare_all
from rationale.reports import groups
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit

MOST_ANNOTATORS = 10


@dataclass(frozen=True)
class Rater:
    """A run, an annotator, or with neither of them the evidence that the metrics use."""

    title: str
    run: Run | None = None
    annotator: str | None = None

    @property
    def id(self) -> str:
        if self.run:
            return f"run/{self.run.id}"
        return "evidence" if self.annotator is None else f"annotator/{self.annotator}"

    def opinion(self, scored: ScoredSplit, document: Document) -> Opinion | None:
        if self.run is None:
            own = self.annotator is not None
            marks = document.annotations.get(self.annotator or "") if own else document.evidence
            return None if marks is None else Opinion.of_marks(marks)
        prediction = self.run.prediction(scored.split, document)
        if prediction.scores is None:
            return None
        return Opinion((scored.rule or self.run.record.rule).mark(prediction), prediction.ranking())


def raters(scored: ScoredSplit, runs: Sequence[Run]) -> tuple[Rater, ...]:
    """Return the evidence, its annotators if there are several, and the runs that score words."""
    dataset, split = scored.dataset, scored.dataset.split(scored.split)
    found = [Rater(dataset.about.evidence_name)] if split.annotators or split.corrected else []
    if len(split.annotators) > 1:
        counts = Counter(id for document in split.documents for id in document.annotations)
        busiest = sorted(id for id, _ in counts.most_common(MOST_ANNOTATORS))
        found += [Rater(dataset.annotator_name(id), annotator=id) for id in busiest]
    titles = groups.titles(runs)
    return *found, *(Rater(titles[run.id], run) for run in runs if run.record.has_word_scores)


@lru_cache(maxsize=4)
def compare(scored: ScoredSplit, compared: tuple[Rater, ...]) -> dict[tuple[str, str], Likeness]:
    """Return how alike each pair is, by the ids of the two."""

    def opinions(document: Document) -> dict[str, Opinion]:
        return {each.id: found for each in compared if (found := each.opinion(scored, document))}

    documents = scored.dataset.split(scored.split).documents
    return compare_all((document.id, opinions(document)) for document in documents)
