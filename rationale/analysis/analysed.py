"""A split as Analyse measures it: the same documents for all runs, and no threshold in-sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.evaluation.metrics import Outcome
from rationale.evaluation.rules import AS_MANY, Rule
from rationale.evaluation.words import Marked, Words
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit

QUERY = 1  # its place among a document's segments


@dataclass(frozen=True)
class Analysed(ScoredSplit):
    runs: tuple[Run, ...] = ()
    segment: int = 0  # whose words are judged
    only_annotated: bool = True  # False keeps the others' words too, which have no evidence

    @cached_property
    def documents(self) -> Mapping[str, Document]:
        """By id, the documents that all the runs scored."""
        return _shared(replace(self, rule=None))

    @cached_property
    def words(self) -> Words:
        """The annotated documents' words, or those of all documents if none has evidence."""
        return _words(replace(self, rule=None))

    def outcomes(self, run: Run) -> Mapping[str, Outcome]:
        return _outcomes(self, run)

    def marked(self, run: Run) -> Marked:
        return _marked(self, run)

    def prediction(self, run: Run, id: str) -> Prediction:
        return run.prediction(self.split, self.documents[id])

    def predictions(self, run: Run) -> list[Prediction]:
        """Return the run's prediction for each document of `words`."""
        return _predictions(replace(self, rule=None), run)

    def rule_for(self, run: Run, id: str) -> Rule:
        """Return the chosen cut-off, or the run's own as the other documents would choose it."""
        if self.rule:
            return self.rule.for_document(self.documents[id].segments[self.segment])
        held_out = current_metrics.held_out_rules(run, self.dataset, self.split)
        return held_out.get(id, run.record.rule)

    def without_budget(self) -> "Analysed":
        """Let runs choose how much to mark, since a budget hides what the evidence leaves out."""
        return replace(self, rule=None) if self.rule == AS_MANY else self

    def wrong(self, run: Run) -> Marks:
        """Return for each document of `words` whether the run gave it another class."""
        pairs = zip(self.words.documents, self.predictions(run), strict=True)
        classes = ((document.label, prediction.label) for document, prediction in pairs)
        return np.array([None not in pair and pair[0] != pair[1] for pair in classes], bool)

    def scoring(self) -> list[Run]:
        """Return the runs that score the words."""
        id = next(iter(self.documents))
        segments = {run: self.prediction(run, id).segments[self.segment] for run in self.runs}
        return [run for run, segment in segments.items() if segment.scores is not None]

    def can_mark(self, run: Run) -> bool:
        """Return False if the run's marks could only be counted where they chose its threshold."""
        if self.rule or not current_metrics.is_tuned_on(run.record, self.split):
            return True
        return bool(current_metrics.held_out_rules(run, self.dataset, self.split))

    def subwords(self) -> list[int] | None:
        """Return the annotated texts' lengths for the first of the runs that has an encoder."""
        for run in self.runs if self.segment != QUERY else ():
            counts = [each.subwords for each in self.predictions(run)]
            if None not in counts:
                return [count or 0 for count in counts]
        return None

    def _marks(self, run: Run, document: Document) -> Marks:
        return self.rule_for(run, document.id).mark(self.prediction(run, document.id))


@lru_cache(maxsize=8)
def _shared(analysed: Analysed) -> dict[str, Document]:
    dataset, split, segment = analysed.dataset, analysed.split, analysed.segment
    found = {each.id: each for each in dataset.split(split).documents if each.segments[segment:]}
    for run in analysed.runs:
        run.check(dataset, split)
        own = {each.id: each for each in run.predictions(split).values()}
        answered = {id for id, each in own.items() if each.segments[segment].scores is not None}
        found = {id: each for id, each in found.items() if id in (answered or own)}
    return found


@lru_cache(maxsize=8)
def _words(analysed: Analysed) -> Words:
    segments = [each.segments[analysed.segment] for each in analysed.documents.values()]
    has_evidence = any(each.evidence is not None and each.evidence.any() for each in segments)
    return Words(segments, only_annotated=analysed.only_annotated and has_evidence)


@lru_cache(maxsize=64)
def _outcomes(analysed: Analysed, run: Run) -> dict[str, Outcome]:
    every = current_metrics.outcomes(run, analysed.dataset, analysed.split, analysed.rule)
    shared = analysed.documents
    return {each.id: each for each in every if each.id in shared}


@lru_cache(maxsize=32)
def _marked(analysed: Analysed, run: Run) -> Marked:
    predictions = [each.segments[analysed.segment] for each in analysed.predictions(run)]
    return Marked.of(predictions, [analysed.rule_for(run, each.id) for each in predictions])


@lru_cache(maxsize=32)
def _predictions(analysed: Analysed, run: Run) -> list[Prediction]:
    return [analysed.prediction(run, each.id) for each in analysed.words.documents]
