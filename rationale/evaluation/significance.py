"""Whether two systems differ: over seeds, as in the thesis, and over documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rationale.errors import RationaleError
from rationale.evaluation.glossary import QUERY_PREFIX
from rationale.evaluation.metrics import Outcome, count_classes

RESAMPLES = 2000
LEVEL = 0.05
_WEIGHTS_AT_ONCE = 4_000_000
_FEW_DOCUMENTS = 500
_TAILS = (LEVEL / 2, 1 - LEVEL / 2)

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The first system's metric minus the second's, with its 95% interval."""

    value: float
    low: float
    high: float
    p: float


def paired_t_test(first: Mapping[int, float], second: Mapping[int, float]) -> float | None:
    """Return the two-tailed p over the seeds that both have, or None if their gaps do not vary."""
    from scipy import stats

    seeds = sorted(first.keys() & second.keys())
    a, b = [first[seed] for seed in seeds], [second[seed] for seed in seeds]
    if len(seeds) < 2 or np.ptp(np.subtract(a, b)) < 1e-12:
        return None
    return float(stats.ttest_rel(a, b).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p values corrected for their number, by Holm's step-down method."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return list(np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist())


def resamples_for(comparisons: int) -> int:
    """Return enough resamples for a p to stay well under LEVEL after Holm's correction."""
    return max(RESAMPLES, 200 * comparisons)


def same_documents(runs: Sequence[Sequence[Outcome]]) -> bool:
    return len({frozenset(each.id for each in run) for run in runs}) == 1


def interval(seeds: Sequence[Sequence[Outcome]], metric: str) -> tuple[float, float] | None:
    """Return the 95% interval of the mean over seeds, by resampling documents."""
    terms = _all_terms(seeds, metric) if same_documents(seeds) else None
    if terms is None or len(terms) < 2:
        return None
    means = _value(resampled_sums(terms), metric).mean(axis=-1)
    low, high = np.quantile(means, _TAILS).tolist()
    return low, high


def paired_bootstrap(
    first: Sequence[Sequence[Outcome]],
    second: Sequence[Sequence[Outcome]],
    metric: str,
    resamples: int = RESAMPLES,
) -> Difference | None:
    """Resample documents, the same ones for both systems, and average each over its seeds."""
    if not same_documents([*first, *second]):
        raise RationaleError("These runs scored different documents, so they cannot be paired.")
    if (terms := _all_terms([*first, *second], metric)) is None:
        return None

    def difference(sums: Floats) -> Floats:
        values = _value(sums, metric)
        ours, theirs = values[..., : len(first)], values[..., len(first) :]
        return np.asarray(ours.mean(axis=-1) - theirs.mean(axis=-1)).round(12)

    samples = difference(resampled_sums(terms, resamples))
    low, high = np.quantile(samples, _TAILS)
    beyond = min((samples <= 0).sum(), (samples >= 0).sum())
    return Difference(
        value=float(difference(terms.sum(axis=0))),
        low=float(low),
        high=float(high),
        p=min(1.0, 2 * float(beyond + 1) / (resamples + 1)),
    )


def resampled_sums(parts: Floats, resamples: int = RESAMPLES) -> Floats:
    """Return sums over seeded resamples of the first axis: (documents, ...) -> (resamples, ...)."""
    generator, count = np.random.default_rng(0), len(parts)
    if count > _FEW_DOCUMENTS:
        # Right or wrong leaves few kinds of document, and how often each is drawn is multinomial.
        kinds, sizes = np.unique(parts, axis=0, return_counts=True)
        if len(kinds) * resamples <= _WEIGHTS_AT_ONCE:
            # Unlike a Generator's, these draws are the same in every version of NumPy.
            drawn = np.random.RandomState(0).multinomial(count, sizes / count, resamples)
            return np.tensordot(drawn, kinds, axes=1)
    if count * resamples <= _WEIGHTS_AT_ONCE:
        return np.tensordot(_shared_weights(count, resamples), parts, axes=1)
    size = max(1, _WEIGHTS_AT_ONCE // count)
    sizes_of_batches = (min(size, resamples - start) for start in range(0, resamples, size))
    batches = (_weights(generator, count, each) for each in sizes_of_batches)
    return np.concatenate([np.tensordot(weights, parts, axes=1) for weights in batches])


@lru_cache(maxsize=4)
def _shared_weights(count: int, resamples: int) -> Floats:
    return _weights(np.random.default_rng(0), count, resamples)


def _weights(generator: np.random.Generator, count: int, resamples: int) -> Floats:
    """Return how often each document is drawn: (resamples, documents)."""
    drawn = generator.integers(count, size=(resamples, count))
    cells = drawn + count * np.arange(resamples)[:, None]
    return np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def _all_terms(runs: Sequence[Sequence[Outcome]], metric: str) -> Floats | None:
    """Return (documents, runs, ratios, numerator and denominator), or None if a run has none."""
    order, found = [each.id for each in runs[0]], []
    for run in runs:
        by_id, classes = {each.id: each for each in run}, count_classes(run)
        if metric.startswith("document") and not classes:
            return None
        found.append([_terms(by_id[id], metric, classes) for id in order])
    terms = np.array(found, float).swapaxes(0, 1)
    return terms if terms[..., 1].any(axis=(0, 2)).all() else None


def _value(sums: Floats, metric: str) -> Floats:
    """Return the metric from its summed terms, which is the mean of the ratios that exist."""
    ratios = sums[..., 0] / np.maximum(sums[..., 1], 1)
    if metric.endswith("iou_f1_macro"):
        return np.asarray(2 * ratios.prod(axis=-1) / np.maximum(ratios.sum(axis=-1), 1e-300))
    return np.asarray(ratios.sum(axis=-1) / np.maximum((sums[..., 1] > 0).sum(axis=-1), 1))


def _terms(each: Outcome, metric: str, classes: int) -> list[tuple[float, float]]:
    """Return one document's terms. Each metric follows from ratios of sums over documents."""
    if metric.startswith("document"):
        said, label = (None, None) if each.label is None else (each.predicted, each.label)
        if metric == "document_accuracy":
            return [(label is not None and said == label, label is not None)]
        counted = [1] if classes == 2 else range(classes)
        return [(2 * (said == label == n), (said == n) + (label == n)) for n in counted]
    part = each.query if metric.startswith(QUERY_PREFIX) else each
    name = metric.removeprefix(QUERY_PREFIX)
    if part is None or part.marked is None or ("iou" in name and part.span_hits is None):
        return [(0, 0)] * (2 if name == "iou_f1_macro" else 1)
    hits, marked, evidence = part.hits or 0, part.marked, part.evidence or 0
    span_hits, spans = part.span_hits or 0, (part.marked_spans or 0, part.evidence_spans or 0)
    match name:
        case "map" | "auprc":
            value = part.average_precision if name == "map" else part.auprc
            return [(value or 0, value is not None)]
        case "token_precision":
            return [(hits, marked)]
        case "token_recall":
            return [(hits, evidence)]
        case "token_accuracy":
            return [(part.words - marked - evidence + 2 * hits, part.words)]
        case "token_f1_macro":
            return [(2 * hits / max(marked + evidence, 1), marked + evidence > 0)]
        case "iou_f1":
            return [(2 * span_hits, sum(spans))]
        case "iou_f1_macro":
            return [(span_hits / max(count, 1), count > 0) for count in spans]
    return [(2 * hits, marked + evidence)]
