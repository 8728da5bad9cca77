"""Each metric's terms for one document. Values, intervals, tests and slices all sum these."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Columns = Mapping[str, Floats]  # the fields of `Outcome`, each (documents,), NaN where missing
Ratio = tuple[ArrayLike, ArrayLike]  # each document's part of the numerator and the denominator


def _mean_of(values: Floats) -> Ratio:
    return values, np.ones_like(values)


def _mean_ratio(parts: Floats, wholes: Floats) -> Ratio:
    """Average a ratio over the documents for which it is defined."""
    return parts / np.maximum(wholes, 1), wholes > 0


WORD_TERMS: dict[str, Callable[[Columns], list[Ratio]]] = {
    "map": lambda n: [_mean_of(n["average_precision"])],
    "token_f1": lambda n: [(2 * n["hits"], n["marked"] + n["evidence"])],
    "token_precision": lambda n: [(n["hits"], n["marked"])],
    "token_recall": lambda n: [(n["hits"], n["evidence"])],
    "token_accuracy": lambda n: [
        (n["words"] - n["marked"] - n["evidence"] + 2 * n["hits"], n["words"])
    ],
    "auprc": lambda n: [_mean_of(n["auprc"])],
    "token_f1_macro": lambda n: [_mean_ratio(2 * n["hits"], n["marked"] + n["evidence"])],
    "iou_f1": lambda n: [(2 * n["span_hits"], n["marked_spans"] + n["evidence_spans"])],
    "iou_f1_macro": lambda n: [
        _mean_ratio(n["span_hits"], n["marked_spans"]),
        _mean_ratio(n["span_hits"], n["evidence_spans"]),
    ],
}


def of_words(columns: Columns, metric: str) -> Floats:
    """Return (documents, ratios, 2). A document is NaN if it has no annotation or no answer."""
    return _stacked(WORD_TERMS[metric](columns))


def of_classes(labels: Floats, predicted: Floats, classes: int, metric: str) -> Floats:
    """Return (documents, ratios, 2), with a ratio for each class unless the metric is accuracy.

    A document without a label is NaN. One without a predicted class is never right: it is a miss
    for its own class and, of two classes, a false alarm for the other, so refusing gains nothing.
    """
    if classes == 2:
        predicted = np.where(np.isnan(predicted), 1 - labels, predicted)
    if metric == "document_accuracy":
        terms = _stacked([_mean_of((labels == predicted).astype(float))])
    else:
        name = metric.replace("document", "token")
        true, said = ([(each == n) * 1.0 for n in range(classes)] for each in (labels, predicted))
        counts = [
            {"hits": a * b, "evidence": a, "marked": b} for a, b in zip(true, said, strict=True)
        ]
        terms = np.concatenate([of_words(each, name) for each in counts], axis=1)
    terms[np.isnan(labels)] = np.nan
    return terms


def _stacked(ratios: Sequence[Ratio]) -> Floats:
    terms = np.array(ratios, float).transpose(2, 0, 1)
    terms[np.isnan(terms).any(axis=(1, 2))] = np.nan
    return terms


def measured(terms: Floats) -> NDArray[np.bool_]:
    """Return which documents count towards the metric: (..., ratios, 2) -> (...)."""
    return np.asarray(~np.isnan(terms[..., 0, 0]))


def from_sums(sums: Floats, metric: str) -> Floats:
    """Return the metric from its summed terms: (..., ratios, 2) -> (...).

    It is the mean of the ratios that exist. If none does it is 0, as in scikit-learn.
    """
    exists = sums[..., 1] > 0
    ratios = sums[..., 0] / np.where(exists, sums[..., 1], np.inf)
    if metric.endswith("iou_f1_macro"):  # the harmonic mean of precision and recall
        total = ratios.sum(axis=-1)
        return np.asarray(2 * ratios.prod(axis=-1) / np.where(total > 0, total, 1))
    return np.asarray(ratios.sum(axis=-1) / np.maximum(exists.sum(axis=-1), 1))


def value(terms: Floats, metric: str) -> float | None:
    """Return the metric over all documents, or None if none of them counts towards it."""
    known = terms[measured(terms)]
    return float(from_sums(known.sum(axis=0), metric)) if len(known) else None
