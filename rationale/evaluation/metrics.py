"""The thesis' metrics (Bujel 2022, §5.3), and ERASER's of plausibility (DeYoung et al. 2020)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.data.task import Probabilities, predicted_class, two_classes
from rationale.evaluation import spans, terms
from rationale.evaluation.glossary import QUERY_PREFIX, THESIS_METRICS
from rationale.evaluation.rules import Rule, best_first

Metrics = dict[str, float | None]  # None where a run or a dataset gives nothing to measure
_COUNTED = (
    *("words", "evidence", "marked", "hits", "average_precision", "auprc"),
    *("evidence_spans", "marked_spans", "span_hits"),
)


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
        return (self.total - self.marked - self.relevant + 2 * self.hits) / self.total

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
    without_query_scores: int = 0  # the same for the words of the query

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], in_split: int | None = None) -> "Coverage":
        no_class = sum(each.predicted is None for each in outcomes if each.label is not None)
        return cls(
            documents=len(outcomes),
            in_split=in_split,
            without_class=no_class if count_classes(outcomes) else 0,
            without_scores=_unanswered(outcomes),
            without_query_scores=_unanswered([each.query for each in outcomes if each.query]),
        )


def _unanswered(outcomes: Sequence[Outcome]) -> int:
    answered = [each.marked is not None for each in outcomes if each.evidence is not None]
    return answered.count(False) if any(answered) else 0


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


def count_classes(outcomes: Sequence[Outcome]) -> int:
    """Return how many classes the run chooses among, or 0 if it does not classify."""
    return next((len(each.probabilities) for each in outcomes if each.probabilities), 0)


def confusion(outcomes: Sequence[Outcome]) -> Counter[tuple[int, int | None]]:
    """Count the labelled documents by label and predicted class, which may be None."""
    return Counter((each.label, each.predicted) for each in outcomes if each.label is not None)


def terms_of(outcomes: Sequence[Outcome], metric: str) -> terms.Floats:
    """Return each document's terms of a metric: (documents, ratios, 2)."""
    if metric.startswith(QUERY_PREFIX):
        queries = _columns([each.query for each in outcomes])
        return terms.of_words(queries, metric.removeprefix(QUERY_PREFIX))
    if not metric.startswith("document"):
        return terms.of_words(_columns(outcomes), metric)
    if not (classes := count_classes(outcomes)):
        return np.full((len(outcomes), 1, 2), np.nan)
    found = _class_terms(outcomes, classes, metric.removesuffix("_macro"))
    return found[:, 1:] if metric == "document_f1" and classes == 2 else found


def _class_terms(outcomes: Sequence[Outcome], classes: int, metric: str) -> terms.Floats:
    labels = np.array([each.label for each in outcomes], float)
    predicted = np.array([each.predicted for each in outcomes], float)
    return terms.of_classes(labels, predicted, classes, metric)


def _columns(parts: Sequence[Outcome | None]) -> terms.Columns:
    return {
        name: np.array([each and getattr(each, name) for each in parts], float) for name in _COUNTED
    }


def summarise(outcomes: Sequence[Outcome]) -> Metrics:
    """Return the metrics of a split, and how many documents got no class or no answer, if any."""
    metrics: Metrics = dict.fromkeys(THESIS_METRICS)
    for name in ("document_accuracy", "document_f1"):
        metrics[name] = terms.value(terms_of(outcomes, name), name)
    if count_classes(outcomes) > 2 and metrics["document_f1"] is not None:
        metrics["document_f1_macro"] = metrics["document_f1"]
    metrics |= word_metrics(outcomes)
    if queries := [each.query for each in outcomes if each.query]:
        metrics |= {QUERY_PREFIX + name: value for name, value in word_metrics(queries).items()}
    covered = Coverage.of(outcomes)
    missing = {
        "no_class": covered.without_class,
        "no_answer": covered.without_scores,
        "query_no_answer": covered.without_query_scores,
    }
    return metrics | {name: count for name, count in missing.items() if count}


def word_metrics(outcomes: Sequence[Outcome]) -> Metrics:
    """Return the metrics of the words, over the documents that are annotated and answered."""
    columns = _columns(outcomes)
    return {name: terms.value(terms.of_words(columns, name), name) for name in terms.WORD_TERMS}


def metrics_by_class(outcomes: Sequence[Outcome], classes: int) -> list[Metrics]:
    """Return how well each class is predicted, and the word metrics of its documents."""
    names = ("document_precision", "document_recall", "document_f1")
    by_name = {name: _class_terms(outcomes, classes, name) for name in names}
    classifies, found = count_classes(outcomes) > 0, []
    for label in range(classes):
        own = [each for each in outcomes if each.label == label]
        metrics: Metrics = {"documents": len(own)}
        for name, each in by_name.items():
            metrics[name] = terms.value(each[:, [label]], name) if classifies else None
        has_evidence = any(each.evidence for each in own)
        found.append(metrics | word_metrics(own if has_evidence else []))
    return found
