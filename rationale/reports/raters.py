"""Annotators and runs as equals: each marks words, and each pair can be compared."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from rationale.analysis.analysed import Analysed
from rationale.data.document import Document
from rationale.evaluation.likeness import Compared, Opinion, compare_all
from rationale.reports import groups
from rationale.workspace.run import Run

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

    def opinion(self, scored: Analysed, document: Document) -> Opinion | None:
        if self.run:
            prediction = scored.prediction(self.run, document.id)
            return scored.rule_for(self.run, document.id).mark(prediction), prediction.ranking()
        marks = document.annotations.get(self.annotator) if self.annotator else document.evidence
        return None if marks is None else (marks, marks.astype(float))


def raters(scored: Analysed) -> tuple[Rater, ...]:
    """Return the evidence, its annotators if there are several, and the runs that score words."""
    dataset, split = scored.dataset, scored.dataset.split(scored.split)
    found = [Rater(dataset.about.evidence_name)] if split.annotators or split.corrected else []
    if len(split.annotators) > 1:
        counts = Counter(id for document in split.documents for id in document.annotations)
        busiest = sorted(id for id, _ in counts.most_common(MOST_ANNOTATORS))
        found += [Rater(dataset.annotator_name(id), annotator=id) for id in busiest]
    titles = groups.titles(scored.runs)
    scoring = filter(scored.can_mark, scored.scoring())
    return *found, *(Rater(titles[run.id], run) for run in scoring)


@lru_cache(maxsize=4)
def compare(scored: Analysed, compared: tuple[Rater, ...]) -> dict[tuple[str, str], list[Compared]]:
    """Return how alike each pair is, by the ids of the two."""

    def opinions(document: Document) -> dict[str, Opinion]:
        return {each.id: found for each in compared if (found := each.opinion(scored, document))}

    return compare_all((id, opinions(document)) for id, document in scored.documents.items())
