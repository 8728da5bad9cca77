"""The thesis' metrics (Bujel 2022, §5.3), and ERASER's of plausibility (DeYoung et al. 2020)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.evaluation import spans
from rationale.evaluation.rules import Rule, best_first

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
ERASER_TITLES = {
    "auprc": "AUPRC",
    "token_f1_macro": "Token F1, macro",
    "iou_f1": "IOU F1",
    "iou_f1_macro": "IOU F1, macro",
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
    auprc: float | None = None
    evidence_spans: int | None = None
    marked_spans: int | None = None
    span_hits: int | None = None


def average_precision(ranking: NDArray[np.float64], evidence: Marks) -> float | None:
    """Eq. 5.4. Words with equal scores count as one step, as in scikit-learn."""
    if not evidence.any():
        return None
    # For each evidence word, the precision among all the words that score at least as high.
    relevant = np.sort(ranking[evidence])
    hits = len(relevant) - np.searchsorted(relevant, relevant)
    marked = len(ranking) - np.searchsorted(np.sort(ranking), relevant)
    return float(np.mean(hits / marked))


def auprc(ranking: NDArray[np.float64], evidence: Marks) -> float | None:
    """The trapezoid area under the precision-recall curve. Constant scores inflate it."""
    if not evidence.any():
        return None
    order = best_first(ranking)
    steps = np.append(ranking[order][1:] != ranking[order][:-1], True)
    hits = np.cumsum(evidence[order])[steps]
    precision = hits / (np.flatnonzero(steps) + 1)
    return float(np.trapezoid(np.append(1, precision), np.append(0, hits / hits[-1])))


def judge(document: Document, prediction: Prediction, rule: Rule) -> Outcome:
    evidence = document.evidence
    outcome = Outcome(
        id=document.id,
        label=document.label,
        probability=prediction.probability,
        words=len(document),
        evidence=None if evidence is None else int(evidence.sum()),
        marked=None,
        hits=None,
        average_precision=None,
    )
    if evidence is None or prediction.scores is None:
        return outcome
    marks, ranking = rule.mark(prediction), prediction.ranking()
    predicted, true = rule.spans(prediction), spans.human(document)
    return replace(
        outcome,
        marked=int(marks.sum()),
        hits=int((marks & evidence).sum()),
        average_precision=average_precision(ranking, evidence),
        auprc=auprc(ranking, evidence),
        evidence_spans=len(true),
        marked_spans=len(predicted),
        span_hits=spans.hits(predicted, true),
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
    return metrics | _eraser(scored)


def _eraser(scored: Sequence[Outcome]) -> Metrics:
    """As in ERASER's scorer, a mean leaves out the documents for which it is not defined."""
    if not scored or scored[0].span_hits is None:  # a stored run may lack the counts
        return dict.fromkeys(ERASER_TITLES)
    hits, marked, evidence, span_hits, marked_spans, evidence_spans = (
        np.array([getattr(each, name) for each in scored])
        for name in ("hits", "marked", "evidence", "span_hits", "marked_spans", "evidence_spans")
    )

    def mean_ratio(parts: NDArray[np.int64], wholes: NDArray[np.int64]) -> float:
        return float(np.mean(parts[wholes > 0] / wholes[wholes > 0])) if wholes.any() else 0.0

    precision, recall = mean_ratio(span_hits, marked_spans), mean_ratio(span_hits, evidence_spans)
    areas = [each.auprc for each in scored if each.auprc is not None]
    return {
        "auprc": fmean(areas) if areas else None,
        "token_f1_macro": mean_ratio(2 * hits, marked + evidence),
        "iou_f1": float(2 * span_hits.sum() / max(1, marked_spans.sum() + evidence_spans.sum())),
        "iou_f1_macro": 2 * precision * recall / ((precision + recall) or 1),
    }
