"""The thesis' metrics (Bujel 2022, §5.3), and ERASER's of plausibility (DeYoung et al. 2020)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.data.task import Probabilities, predicted_class
from rationale.evaluation import glossary, spans
from rationale.evaluation.glossary import WORD_METRICS, Columns, Metric
from rationale.evaluation.rules import Rule, best_first

Metrics = dict[str, float | None]  # None where a run or a dataset gives nothing to measure
_COUNTED = (
    *("words", "evidence", "marked", "hits", "average_precision", "auprc"),
    *("evidence_spans", "marked_spans", "span_hits"),
)


class Counts(NamedTuple):
    """One set of marked words against another, which counts as the evidence."""

    hits: int = 0
    marked: int = 0
    evidence: int = 0
    words: int = 0

    @classmethod
    def pooled(cls, parts: Iterable["Counts"]) -> "Counts":
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def differing(self) -> int:
        return self.marked + self.evidence - 2 * self.hits

    @property
    def overlap(self) -> float | None:
        """The F1 of one rater against another. None where neither marked a word."""
        part, whole = glossary.f1(self._asdict())
        return part / whole if whole else None

    def token_metrics(self) -> Metrics:
        pooled = (each for each in glossary.THESIS_METRICS.items() if each[1].follows_rule)
        return {name: metric.value(self._asdict()) for name, metric in pooled}


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How one run did on one document. It holds no text, and all metrics follow from it."""

    id: str
    label: int | None
    probabilities: Probabilities | None = None  # None if the run gave no class
    words: int
    evidence: int | None  # None if the document is not annotated
    marked: int | None = None  # the rest are None without evidence or without scores
    hits: int | None = None
    average_precision: float | None = None
    auprc: float | None = None
    evidence_spans: int | None = None
    marked_spans: int | None = None
    span_hits: int | None = None
    query: "Outcome | None" = None  # the same for the query's words, if the document has a query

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
            without_scores=len(_unanswered(outcomes)),
            without_query_scores=len(_unanswered([each.query for each in outcomes if each.query])),
        )


def _unanswered(outcomes: Sequence[Outcome]) -> list[str]:
    """Return the ids of the annotated documents without word scores, if any others have them."""
    annotated = [each for each in outcomes if each.evidence is not None]
    lacking = [each.id for each in annotated if each.marked is None]
    return lacking if len(lacking) < len(annotated) else []


def answered(outcomes: Sequence[Outcome]) -> set[str]:
    """Return the ids of the documents that lack no word scores, in text or query."""
    queries = [each.query for each in outcomes if each.query]
    return {each.id for each in outcomes} - {*_unanswered(outcomes), *_unanswered(queries)}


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
    pairs = zip(document.segments, prediction.segments, strict=False)
    text, *query = (_judge_segment(*pair, rule, with_eraser) for pair in pairs)
    return replace(text, query=query[0]) if query else text


def _judge_segment(
    document: Document, prediction: Prediction, rule: Rule, with_eraser: bool
) -> Outcome:
    evidence = document.evidence
    outcome = Outcome(
        id=document.id,
        label=document.label,
        probabilities=prediction.probabilities,
        words=len(document),
        evidence=None if evidence is None else int(evidence.sum()),
    )
    if evidence is None or prediction.scores is None:
        return outcome
    rule = rule.for_document(document)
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


def columns_of(outcomes: Sequence[Outcome], metric: Metric) -> Columns:
    """Return the counts of each document, from which the metric takes its terms."""
    if metric.of == "classes":
        classes = count_classes(outcomes)
        return _class_columns(outcomes, range(classes) if classes > 2 else [1])
    segments = [each.query if metric.of == "query" else each for each in outcomes]
    return {
        name: np.array([each and getattr(each, name) for each in segments], float)
        for name in _COUNTED
    }


def _class_columns(outcomes: Sequence[Outcome], counted: Sequence[int]) -> Columns:
    """Count each document for each of these classes, as a word is counted for the evidence.

    One without a predicted class is never right: it is a miss for its own class and, of two
    classes, a false alarm for the other, so refusing gains nothing.
    """
    classes = count_classes(outcomes)
    labels = np.array([each.label if classes else None for each in outcomes], float)
    predicted = np.array([each.predicted for each in outcomes], float)
    if classes == 2:
        predicted = np.where(np.isnan(predicted), 1 - labels, predicted)
    true, said = (np.equal.outer(counted, each) for each in (labels, predicted))
    found = {"right": labels == predicted, "hits": true & said, "evidence": true, "marked": said}
    return {name: np.where(np.isnan(labels), np.nan, each) for name, each in found.items()}


def _values(metrics: Mapping[str, Metric], outcomes: Sequence[Outcome]) -> Metrics:
    one_of_each_kind = {metric.of: metric for metric in metrics.values()}
    columns = {of: columns_of(outcomes, metric) for of, metric in one_of_each_kind.items()}
    return {name: metric.value(columns[metric.of]) for name, metric in metrics.items()}


def summarise(outcomes: Sequence[Outcome]) -> Metrics:
    """Return the metrics of a split, and how many documents got no class or no answer, if any."""
    metrics = _values(glossary.THESIS_METRICS, outcomes)
    if count_classes(outcomes) > 2 and metrics["document_f1"] is not None:
        metrics["document_f1_macro"] = metrics["document_f1"]
    metrics |= _values(glossary.ERASER_METRICS, outcomes)
    if any(each.query for each in outcomes):
        metrics |= _values(glossary.QUERY_METRICS, outcomes)
    covered = Coverage.of(outcomes)
    missing = {
        "no_class": covered.without_class,
        "no_answer": covered.without_scores,
        "query_no_answer": covered.without_query_scores,
    }
    return metrics | {name: count for name, count in missing.items() if count}


def metrics_by_class(outcomes: Sequence[Outcome], classes: int) -> list[Metrics]:
    """Return how well each class is predicted, and the word metrics of its documents."""
    found = []
    for label in range(classes):
        own = [each for each in outcomes if each.label == label]
        columns = _class_columns(outcomes, [label])
        metrics = {name: each.value(columns) for name, each in glossary.CLASS_METRICS.items()}
        of_words = _values(WORD_METRICS, own if any(each.evidence for each in own) else [])
        found.append({"documents": len(own), **metrics, **of_words})
    return found
