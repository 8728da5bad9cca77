"""Whether two systems differ: over seeds, as in the thesis, and over documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rationale.errors import RationaleError
from rationale.evaluation.metrics import Outcome

RESAMPLES = 2000
TESTED_METRICS = ("map", "token_f1", "document_f1", "document_accuracy")
_WEIGHTS_AT_ONCE = 4_000_000
_FEW_DOCUMENTS = 500

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The first system's figure less the second's, with its 95% interval."""

    value: float
    low: float
    high: float
    p: float


def paired_t_test(first: Mapping[int, float], second: Mapping[int, float]) -> float | None:
    """The two-tailed p over the seeds that both have. None if the differences do not vary."""
    from scipy import stats

    seeds = sorted(first.keys() & second.keys())
    a, b = [first[seed] for seed in seeds], [second[seed] for seed in seeds]
    if len(seeds) < 2 or np.ptp(np.subtract(a, b)) < 1e-12:
        return None
    return float(stats.ttest_rel(a, b).pvalue)


def same_documents(runs: Sequence[Sequence[Outcome]]) -> bool:
    return len({tuple(each.id for each in run) for run in runs}) == 1


def paired_bootstrap(
    first: Sequence[Sequence[Outcome]], second: Sequence[Sequence[Outcome]], metric: str
) -> Difference | None:
    """Resample documents, the same ones for both systems, and average each over its seeds."""
    runs = [*first, *second]
    if not same_documents(runs):
        raise RationaleError("These runs scored different documents, so they cannot be paired.")
    # (documents, runs, numerator and denominator)
    parts = np.array([[_parts(each, metric) for each in run] for run in runs]).transpose(1, 0, 2)
    if not parts[..., 1].any(axis=0).all():
        return None

    def difference(sums: Floats) -> Floats:
        figures = sums[..., 0] / np.maximum(sums[..., 1], 1)
        ours, theirs = figures[..., : len(first)], figures[..., len(first) :]
        return np.asarray(ours.mean(axis=-1) - theirs.mean(axis=-1))

    samples = difference(resampled_sums(parts))
    low, high = np.quantile(samples, [0.025, 0.975])
    beyond = min((samples <= 0).sum(), (samples >= 0).sum())
    return Difference(
        value=float(difference(parts.sum(axis=0))),
        low=float(low),
        high=float(high),
        p=min(1.0, 2 * float(beyond + 1) / (RESAMPLES + 1)),
    )


def resampled_sums(parts: Floats, resamples: int = RESAMPLES) -> Floats:
    """Sums over seeded resamples of the first axis: (documents, ...) -> (resamples, ...)."""
    generator, count = np.random.default_rng(0), len(parts)
    if count > _FEW_DOCUMENTS:
        # Right or wrong leaves few kinds of document, and how often each is drawn is multinomial.
        kinds, sizes = np.unique(parts, axis=0, return_counts=True)
        if len(kinds) * resamples <= _WEIGHTS_AT_ONCE:
            return np.tensordot(
                generator.multinomial(count, sizes / count, resamples), kinds, axes=1
            )
    size = max(1, _WEIGHTS_AT_ONCE // count)
    sums = []
    for start in range(0, resamples, size):
        drawn = generator.integers(count, size=(min(size, resamples - start), count))
        cells = drawn + count * np.arange(len(drawn))[:, None]
        weights = np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape)
        sums.append(np.tensordot(weights.astype(float), parts, axes=1))
    return np.concatenate(sums)


def _parts(outcome: Outcome, metric: str) -> tuple[float, float]:
    """Each metric is a ratio of two sums over documents. These are one document's terms."""
    if metric == "map" and outcome.average_precision is not None:
        return outcome.average_precision, 1.0
    if metric == "token_f1" and outcome.marked is not None:
        return 2.0 * (outcome.hits or 0), outcome.marked + (outcome.evidence or 0)
    if (
        metric.startswith("document")
        and outcome.probability is not None
        and outcome.label is not None
    ):
        said = outcome.probability >= 0.5
        if metric == "document_accuracy":
            return float(said == outcome.label), 1.0
        return 2.0 * said * outcome.label, said + outcome.label
    return 0.0, 0.0
