"""The thesis' metrics (Bujel 2022, §5.3)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.evaluation.rules import Rule

Metrics = dict[str, float | None]  # None where a run or a dataset gives nothing to measure

METRIC_TITLES = {
    "map": "MAP",
    "token_f1": "Token F1",
    "token_precision": "Token precision",
    "token_recall": "Token recall",
    "token_accuracy": "Token accuracy",
    "document_f1": "Document F1",
    "document_accuracy": "Document accuracy",
}


@dataclass(frozen=True, kw_only=True)
class Counts:
    """A confusion matrix. A ratio of nothing is 0, as in scikit-learn."""

    hits: int
    marked: int
    relevant: int
    total: int

    @property
    def precision(self) -> float:
        return self.hits / max(self.marked, 1)

    @property
    def recall(self) -> float:
        return self.hits / max(self.relevant, 1)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(self.marked + self.relevant, 1)

    @property
    def accuracy(self) -> float:
        return 1 - (self.marked + self.relevant - 2 * self.hits) / self.total

    def token_metrics(self) -> Metrics:
        names = ("accuracy", "precision", "recall", "f1")
        return {f"token_{name}": getattr(self, name) for name in names}


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How one run did on one document. It holds no text, and all metrics follow from it."""

    id: str
    label: int | None
    probability: float | None
    words: int
    evidence: int | None  # None if the document is not annotated
    marked: int | None  # these three are None without evidence or without scores
    hits: int | None
    average_precision: float | None


def average_precision(ranking: NDArray[np.float64], evidence: Marks) -> float | None:
    """Eq. 5.4. Words with equal scores count as one step, as in scikit-learn."""
    if not evidence.any():
        return None
    # For each evidence word, the precision among all the words that score at least as high.
    relevant = np.sort(ranking[evidence])
    hits = len(relevant) - np.searchsorted(relevant, relevant)
    marked = len(ranking) - np.searchsorted(np.sort(ranking), relevant)
    return float(np.mean(hits / marked))


def judge(document: Document, prediction: Prediction, rule: Rule) -> Outcome:
    evidence = document.evidence
    marked = hits = precision = None
    if evidence is not None and prediction.scores is not None:
        marks = rule.mark(prediction)
        marked, hits = int(marks.sum()), int((marks & evidence).sum())
        precision = average_precision(prediction.ranking(), evidence)
    return Outcome(
        id=document.id,
        label=document.label,
        probability=prediction.probability,
        words=len(document),
        evidence=None if evidence is None else int(evidence.sum()),
        marked=marked,
        hits=hits,
        average_precision=precision,
    )


def judge_all(
    documents: Iterable[Document], predictions: Iterable[Prediction], rule: Rule
) -> list[Outcome]:
    return [judge(*pair, rule) for pair in zip(documents, predictions, strict=True)]


def summarise(outcomes: Sequence[Outcome]) -> Metrics:
    """Token figures pool the words of all documents; MAP averages those with evidence."""
    metrics: Metrics = dict.fromkeys(METRIC_TITLES)
    pairs = [
        (each.probability >= 0.5, each.label == 1)
        for each in outcomes
        if each.probability is not None and each.label is not None
    ]
    if pairs:
        labels = Counts(
            hits=sum(said and true for said, true in pairs),
            marked=sum(said for said, _ in pairs),
            relevant=sum(true for _, true in pairs),
            total=len(pairs),
        )
        metrics |= {"document_accuracy": labels.accuracy, "document_f1": labels.f1}
    if scored := [each for each in outcomes if each.marked is not None]:
        metrics |= Counts(
            hits=sum(each.hits or 0 for each in scored),
            marked=sum(each.marked or 0 for each in scored),
            relevant=sum(each.evidence or 0 for each in scored),
            total=sum(each.words for each in scored),
        ).token_metrics()
    precisions = [each.average_precision for each in outcomes if each.average_precision is not None]
    if precisions:
        metrics["map"] = float(np.mean(precisions))
    return metrics
