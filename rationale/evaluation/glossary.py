"""Every metric, defined once: its title, its help, and its terms for each document.

Values, intervals, tests and slices all sum those terms.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# The fields of `Outcome`, each (documents,) and NaN where missing, or (classes, documents).
Columns = Mapping[str, Any]
Ratio = tuple[Any, Any]  # each document's part of the numerator and of the denominator


@dataclass(frozen=True)
class Metric:
    title: str
    explanation: str
    ratio: Callable[[Columns], Ratio] | None = None  # None if a model must be run to measure it
    of: Literal["words", "query", "classes"] = "words"
    follows_rule: bool = False  # it counts marked words, and so depends on the cut-off
    harmonic: bool = False  # its two ratios are a precision and a recall
    lower_is_better: bool = False

    def terms(self, columns: Columns) -> Floats:
        """Return (documents, ratios, 2). A document is NaN without an annotation or an answer."""
        assert self.ratio is not None
        both = np.broadcast_arrays(*np.atleast_2d(*self.ratio(columns)))
        terms = np.array(both, float).T
        terms[np.isnan(terms).any(axis=(1, 2))] = np.nan
        return terms

    def from_sums(self, sums: Floats) -> Floats:
        """Return the metric from its summed terms: (..., ratios, 2) -> (...).

        It is the mean of the ratios that exist. If none does it is 0, as in scikit-learn.
        """
        exists = sums[..., 1] > 0
        ratios = sums[..., 0] / np.where(exists, sums[..., 1], np.inf)
        total = ratios.sum(axis=-1)
        if self.harmonic:
            return np.asarray(2 * ratios.prod(axis=-1) / np.where(total > 0, total, 1))
        return np.asarray(total / np.maximum(exists.sum(axis=-1), 1))

    def value(self, columns: Columns) -> float | None:
        """Return the metric over all documents, or None if none of them counts towards it."""
        terms = self.terms(columns)
        known = terms[measured(terms)]
        return float(self.from_sums(known.sum(axis=0))) if len(known) else None


def measured(terms: Floats) -> NDArray[np.bool_]:
    """Return which documents count towards a metric: (..., ratios, 2) -> (...)."""
    return np.asarray(~np.isnan(terms[..., 0, 0]))


def precision(counts: Columns) -> Ratio:
    return counts["hits"], counts["marked"]


def recall(counts: Columns) -> Ratio:
    return counts["hits"], counts["evidence"]


def f1(counts: Columns) -> Ratio:
    return 2 * counts["hits"], counts["marked"] + counts["evidence"]


def accuracy(counts: Columns) -> Ratio:
    wrong = counts["marked"] + counts["evidence"] - 2 * counts["hits"]
    return counts["words"] - wrong, counts["words"]


def _macro(parts: Any, wholes: Any) -> Ratio:
    """Average a ratio over the documents for which it is defined."""
    return parts / np.maximum(wholes, 1), np.greater(wholes, 0)


THESIS_METRICS = {
    "map": Metric(
        "MAP",
        "Mean average precision: how near the top the evidence comes when each document's words "
        "are ranked by score, which needs no threshold.",
        lambda counts: (counts["average_precision"], 1),
    ),
    "token_f1": Metric(
        "Token F1",
        "How well the marked words match the evidence: the harmonic mean of precision and recall "
        "over the words of all documents.",
        f1,
        follows_rule=True,
    ),
    "token_precision": Metric(
        "Token precision",
        "The share of marked words that are evidence.",
        precision,
        follows_rule=True,
    ),
    "token_recall": Metric(
        "Token recall", "The share of evidence words that are marked.", recall, follows_rule=True
    ),
    "token_accuracy": Metric(
        "Token accuracy",
        "The share of words that are rightly marked or left alone, which is high even for a run "
        "that marks nothing.",
        accuracy,
        follows_rule=True,
    ),
    "document_f1": Metric(
        "Document F1",
        "How well documents are classified: the F1 of the positive class or, with more than two "
        "classes, the mean of each class's F1.",
        f1,
        of="classes",
    ),
    "document_accuracy": Metric(
        "Document accuracy",
        "The share of documents whose class is predicted rightly.",
        lambda counts: (counts["right"], 1),
        of="classes",
    ),
}
ERASER_METRICS = {
    "auprc": Metric(
        "AUPRC",
        "The area under each document's precision-recall curve, averaged; equal scores inflate "
        "it, so read MAP beside it.",
        lambda counts: (counts["auprc"], 1),
    ),
    "token_f1_macro": Metric(
        "Token F1, macro",
        "Token F1 within each document, averaged, so that each weighs the same.",
        lambda counts: _macro(*f1(counts)),
        follows_rule=True,
    ),
    "iou_f1": Metric(
        "IOU F1",
        "F1 over spans, where a marked span is right if it shares at least half of its union "
        "with a span of evidence.",
        lambda counts: (2 * counts["span_hits"], counts["marked_spans"] + counts["evidence_spans"]),
        follows_rule=True,
    ),
    "iou_f1_macro": Metric(
        "IOU F1, macro",
        "IOU F1 from the precision and recall within each document, averaged.",
        lambda counts: _macro(
            counts["span_hits"], [counts["marked_spans"], counts["evidence_spans"]]
        ),
        follows_rule=True,
        harmonic=True,
    ),
}
WORD_METRICS = {
    name: each for name, each in (THESIS_METRICS | ERASER_METRICS).items() if each.of == "words"
}
QUERY_PREFIX = "query_"
QUERY_METRICS = {
    QUERY_PREFIX + name: replace(
        each,
        title=f"{each.title} in the query",
        explanation=f"For the words of the query alone. {each.explanation}",
        of="query",
    )
    for name, each in WORD_METRICS.items()
}
FAITHFULNESS_METRICS = {
    "comprehensiveness": Metric(
        "Comprehensiveness",
        "How far the predicted class's probability falls when the rationale is removed; higher "
        "means that the model needs those words.",
    ),
    "sufficiency": Metric(
        "Sufficiency",
        "How far the predicted class's probability falls when only the rationale is kept; lower "
        "means that those words are enough.",
        lower_is_better=True,
    ),
}
METRICS = THESIS_METRICS | ERASER_METRICS | QUERY_METRICS | FAITHFULNESS_METRICS
# These are measured on one class at a time.
CLASS_METRICS = {
    "document_precision": Metric("Document precision", "", precision, of="classes"),
    "document_recall": Metric("Document recall", "", recall, of="classes"),
    "document_f1": METRICS["document_f1"],
}
