"""The thesis' metrics (Bujel 2022, §5.3), and ERASER's of plausibility (DeYoung et al. 2020)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.data.task import Probabilities, predicted_class, two_classes
from rationale.evaluation import spans
from rationale.evaluation.glossary import ERASER_METRICS, QUERY_PREFIX, THESIS_METRICS
from rationale.evaluation.rules import Rule, best_first

Metrics = dict[str, float | None]  # None where a run or a dataset gives nothing to measure


@dataclass(frozen=True, kw_only=True)
class Counts:
    """The counts behind precision and recall. A ratio of nothing is 0, as in scikit-learn."""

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
    probabilities: Probabilities | None = None  # None if the run gave no class
    probability: float | None = None
    words: int
    evidence: int | None  # None if the document is not annotated
    marked: int | None  # these three are None without evidence or without scores
    hits: int | None
    average_precision: float | None
    auprc: float | None = None
    evidence_spans: int | None = None
    marked_spans: int | None = None
    span_hits: int | None = None
    query: "Outcome | None" = None  # the same for the query's words, if the document has a query

    def __post_init__(self) -> None:
        if self.probabilities is None:
            object.__setattr__(self, "probabilities", two_classes(self.probability))
        elif len(self.probabilities) == 2:
            object.__setattr__(self, "probability", self.probabilities[1])

    @property
    def predicted(self) -> int | None:
        """The predicted class, or None if the run gave none."""
        return None if self.probabilities is None else predicted_class(self.probabilities)

    @property
    def is_right(self) -> bool | None:
        """Whether the predicted class is the label. None if either is missing."""
        return None if None in (self.predicted, self.label) else self.predicted == self.label


@dataclass(frozen=True)
class Coverage:
    """How much of a split a run scored."""

    documents: int
    in_split: int | None = None  # None if the size of the split was not recorded
    without_class: int = 0  # labelled documents, in a run that classifies others
    without_scores: int = 0  # annotated documents, in a run that scores the words of others

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], in_split: int | None = None) -> "Coverage":
        classified = [each.probabilities is not None for each in outcomes if each.label is not None]
        scored = [each.marked is not None for each in outcomes if each.evidence is not None]
        missing = (given.count(False) if any(given) else 0 for given in (classified, scored))
        return cls(len(outcomes), in_split, *missing)


def average_precision(ranking: NDArray[np.float64], evidence: Marks) -> float | None:
    """Return Eq. 5.4. Words with equal scores count as one step, as in scikit-learn."""
    if not evidence.any():
        return None
    # For each evidence word, the precision among all the words that score at least as high.
    relevant = np.sort(ranking[evidence])
    hits = len(relevant) - np.searchsorted(relevant, relevant)
    marked = len(ranking) - np.searchsorted(np.sort(ranking), relevant)
    return float(np.mean(hits / marked))


def auprc(ranking: NDArray[np.float64], evidence: Marks) -> float | None:
    """Return the trapezoid area under the precision-recall curve."""
    if not evidence.any():
        return None
    order = best_first(ranking)
    steps = np.append(ranking[order][1:] != ranking[order][:-1], True)
    hits = np.cumsum(evidence[order])[steps]
    precision = hits / (np.flatnonzero(steps) + 1)
    return float(np.trapezoid(np.append(1, precision), np.append(0, hits / hits[-1])))


def judge(
    document: Document, prediction: Prediction, rule: Rule, *, with_eraser: bool = True
) -> Outcome:
    """Compare a prediction with the label and evidence. ERASER's metrics take most of the time."""
    evidence, query = document.evidence, document.query_part
    outcome = Outcome(
        id=document.id,
        label=document.label,
        probabilities=prediction.probabilities,
        words=len(document),
        evidence=None if evidence is None else int(evidence.sum()),
        marked=None,
        hits=None,
        average_precision=None,
        query=None if query is None else judge(query, prediction.of_query(), rule),
    )
    if evidence is None or prediction.scores is None:
        return outcome
    marks, ranking = rule.mark(prediction), prediction.ranking()
    outcome = replace(
        outcome,
        marked=int(marks.sum()),
        hits=int((marks & evidence).sum()),
        average_precision=average_precision(ranking, evidence),
    )
    if not with_eraser:
        return outcome
    predicted, true = rule.spans(prediction), spans.human(document)
    return replace(
        outcome,
        auprc=auprc(ranking, evidence),
        evidence_spans=len(true),
        marked_spans=len(predicted),
        span_hits=spans.hits(predicted, true),
    )


def judge_all(
    documents: Iterable[Document], predictions: Iterable[Prediction], rule: Rule
) -> list[Outcome]:
    return [judge(*pair, rule) for pair in zip(documents, predictions, strict=True)]


def metrics_by_class(outcomes: Sequence[Outcome], classes: int) -> list[Metrics]:
    """Return how well each class is predicted, and the word metrics of its documents."""
    counts, found = class_counts(outcomes), []
    for label in range(classes):
        own = [each for each in outcomes if each.label == label]
        metrics: Metrics = {"documents": len(own)}
        for name in ("precision", "recall", "f1"):
            metrics[f"document_{name}"] = getattr(counts[label], name) if counts else None
        has_evidence = any(each.evidence for each in own)
        found.append(metrics | word_metrics(own if has_evidence else []))
    return found


def count_classes(outcomes: Sequence[Outcome]) -> int:
    """Return how many classes the run chooses among, or 0 if it does not classify."""
    return next((len(each.probabilities) for each in outcomes if each.probabilities), 0)


def confusion(outcomes: Sequence[Outcome]) -> Counter[tuple[int, int | None]]:
    """Count the labelled documents by label and predicted class, which may be None."""
    return Counter((each.label, each.predicted) for each in outcomes if each.label is not None)


def class_counts(outcomes: Sequence[Outcome]) -> list[Counts]:
    """Return each class's counts of documents. One with no predicted class is a miss."""
    cells = confusion(outcomes)
    return [
        Counts(
            hits=cells[label, label],
            marked=sum(count for (_, said), count in cells.items() if said == label),
            relevant=sum(count for (true, _), count in cells.items() if true == label),
            total=cells.total(),
        )
        for label in range(count_classes(outcomes))
    ]


def summarise(outcomes: Sequence[Outcome]) -> Metrics:
    """Return the metrics of a split, with those of the query's words under their own names."""
    metrics: Metrics = dict.fromkeys(THESIS_METRICS)
    metrics |= _document_metrics(outcomes) | word_metrics(outcomes)
    if queries := [each.query for each in outcomes if each.query]:
        metrics |= {QUERY_PREFIX + name: value for name, value in word_metrics(queries).items()}
    return metrics


def _document_metrics(outcomes: Sequence[Outcome]) -> Metrics:
    counts = class_counts(outcomes)
    if not any(each.marked for each in counts):
        return {}
    wrong = counts[0].total - sum(each.hits for each in counts)
    metrics: Metrics = {"document_accuracy": 1 - wrong / counts[0].total}
    if len(counts) == 2:
        return metrics | {"document_f1": counts[1].f1}
    # As in scikit-learn, a class that is neither present nor predicted is left out.
    macro = fmean(each.f1 for each in counts if each.marked or each.relevant)
    return metrics | {"document_f1": macro, "document_f1_macro": macro}


def word_metrics(outcomes: Sequence[Outcome]) -> Metrics:
    """Pool the words of all documents, and average MAP over the documents with evidence."""
    metrics: Metrics = {name: None for name in THESIS_METRICS if not name.startswith("document")}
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
    """Return ERASER's metrics. Each mean leaves out the documents for which it is not defined."""
    if not scored or scored[0].span_hits is None:  # a stored run may lack the counts
        return dict.fromkeys(ERASER_METRICS)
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
