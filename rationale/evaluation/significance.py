"""How sure a metric or a difference is, given the documents and the seeds that it rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rationale.evaluation.glossary import METRICS, Floats, Metric, measured
from rationale.evaluation.metrics import Outcome, columns_of

LEVEL = 0.05
RESAMPLES = 4096  # every way of swapping twelve documents
METHOD = "a paired permutation test over documents, combined with the variation between seeds"
_TAIL = LEVEL / 2
_RESAMPLES_FOR_EACH_COMPARISON = 200
# Seeds are not quite normal. Without a margin, three that spread widely give 7% false alarms.
_SEED_MARGIN = 1.2
_CELLS_AT_ONCE = 4_000_000
_DECIMALS = 9  # of differences, so that rounding errors break no tie
_NOTHING = 10**-_DECIMALS

Seeds = Sequence[Sequence[Outcome]]  # one run, or several seeds of a system


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The first side's metric minus the second's. The 95% interval holds 0 unless p < LEVEL."""

    value: float
    low: float
    high: float
    p: float


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p values corrected for their number, by Holm's step-down method."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return list(np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist())


def resamples_for(comparisons: int) -> int:
    """Return enough resamples for a p to stay well under LEVEL after Holm's correction."""
    return max(RESAMPLES, _RESAMPLES_FOR_EACH_COMPARISON * comparisons)


def interval(seeds: Seeds, metric: str) -> tuple[float, float] | None:
    """Return the 95% interval of the mean over seeds, if they share two documents or more."""
    terms = _paired_terms(seeds, METRICS[metric])
    return None if terms is None else interval_of_terms(terms, METRICS[metric])


def interval_of_terms(terms: Floats, metric: Metric) -> tuple[float, float] | None:
    """Return Clopper and Pearson's interval for as many trials as the documents are worth.

    `terms` is (documents, seeds, ratios, 2). The variance over documents is the jackknife's.
    """
    from scipy.special import betaincinv, ndtri, stdtrit

    terms = terms[_weights(terms) > 0]
    if (count := len(terms)) < 2:
        return None
    sums = terms.sum(axis=0)
    values = metric.from_sums(sums)
    mean, trials = float(values.mean().clip(0, 1)), float(count)
    if widest := mean * (1 - mean):  # the variance of a single trial
        variance = (count - 1) * metric.from_sums(sums - terms).mean(axis=-1).var()
        variance += widest / count**2  # a few documents may well agree by chance
        error, freedom = _seed_error(values)
        variance += (error * stdtrit(freedom, _TAIL) / ndtri(_TAIL)) ** 2
        trials = widest / variance
    right, wrong = trials * mean, trials * (1 - mean)
    low = float(betaincinv(right, wrong + 1, _TAIL)) if right else 0.0
    high = float(betaincinv(right + 1, wrong, 1 - _TAIL)) if wrong else 1.0
    return low, high


def compare(
    first: Seeds, second: Seeds, metric: str, resamples: int = RESAMPLES
) -> Difference | None:
    """Test the means over seeds, or return None unless all runs count the same documents.

    If the sides are alike, swapping their outcomes on some documents, or drawing other seeds,
    gives as large a difference. The interval holds each true difference that this test accepts.
    With one run a side, the test is of those two runs, and says nothing about their systems.
    """
    if (terms := _paired_terms([*first, *second], METRICS[metric])) is None:
        return None
    terms = terms[_weights(terms) > 0]
    if not len(terms):
        return Difference(value=0, low=-1, high=1, p=1)
    ours, theirs = terms[:, : len(first)], terms[:, len(first) :]
    weights, sums = _weights(terms), terms.sum(axis=0)
    # On a swapped document, each seed takes the other side's mean terms.
    changes = np.concatenate(
        [theirs.mean(axis=1, keepdims=True) - ours, ours.mean(axis=1, keepdims=True) - theirs],
        axis=1,
    )

    def gap(sums: Floats) -> Floats:
        values = METRICS[metric].from_sums(np.where(sums < _NOTHING, 0, sums))
        return np.asarray(values[..., : len(first)].mean(-1) - values[..., len(first) :].mean(-1))

    batches = [
        (gap(sums + np.tensordot(swaps, changes, axes=1)), swaps @ weights)
        for swaps in _swaps(len(terms), resamples, changes[0].size)
    ]
    gaps, shares = (np.concatenate(each) for each in zip(*batches, strict=True))
    values = METRICS[metric].from_sums(sums)
    noise = _seed_noise(values[: len(first)], values[len(first) :], len(gaps))
    observed = float(gap(sums))
    return _inverted(observed, observed - gaps - noise, shares, len(terms))


def _inverted(observed: float, falls: Floats, shares: Floats, documents: int) -> Difference:
    """Return the test from how far each swap lowers the gap, and the share that it swaps."""
    # Swapping a share s of the documents lowers a true difference d by 2 s d.
    swapped = shares > 0
    estimates = np.sort(falls[swapped] / (2 * shares[swapped])).round(_DECIMALS)
    unswapped = len(shares) - len(estimates)  # these tie with what was observed, in both tails
    beyond = unswapped + min((estimates <= 0).sum(), (estimates >= 0).sum())
    cut = int(np.ceil(_TAIL * len(shares))) - 1 - unswapped
    low, high = (estimates[cut], estimates[-1 - cut]) if cut >= 0 else (-1, 1)
    observed = round(observed, _DECIMALS)
    # Ties can pin an end, though this share of all documents may be unlike any that were seen.
    unseen = 1 - _TAIL ** (1 / documents)
    low = min(low, observed - unseen * abs(observed)) or -unseen
    high = max(high, observed + unseen * abs(observed)) or unseen
    return Difference(
        value=observed,
        low=max(-1.0, float(low)),
        high=min(1.0, float(high)),
        p=min(1.0, 2 * float(beyond) / len(shares)),
    )


def _swaps(documents: int, resamples: int, terms_of_each: int) -> Iterator[Floats]:
    """Yield batches of (swaps, documents), with 1 where a document changes sides.

    They are all the ways equally often if those are few, and otherwise a seeded sample that
    begins with no swap at all.
    """
    if 2**documents <= resamples:
        ways = np.arange(resamples - resamples % 2**documents)
        yield (ways[:, None] >> np.arange(documents) & 1).astype(float)
        return
    yield np.zeros((1, documents))
    generator = np.random.RandomState(0)  # unlike a Generator, the same in every version of NumPy
    size = max(1, _CELLS_AT_ONCE // max(documents, terms_of_each))
    for start in range(1, resamples, size):
        shape = (min(size, resamples - start), documents)
        yield generator.randint(2, size=shape, dtype=bool).astype(float)


def _seed_error(values: Floats) -> tuple[float, int]:
    """Return the standard error of the mean over seeds, and its degrees of freedom."""
    if len(values) < 2:
        return 0.0, 1
    return _SEED_MARGIN * float(values.std(ddof=1) / np.sqrt(len(values))), len(values) - 1


def _seed_noise(first: Floats, second: Floats, count: int) -> Floats:
    """Return how far other seeds would move the gap: Student's t, in a seeded order.

    It has the freedom of the side with fewer seeds, which holds however unequal their spreads.
    A lone run is taken to vary as much as one seed of the other side.
    """
    from scipy.special import stdtrit

    fewer, more = sorted((first, second), key=len)
    error, freedom = _seed_error(more)
    other, other_freedom = _seed_error(fewer)
    if len(fewer) == 1:
        other, other_freedom = error * np.sqrt(len(more)), freedom
    quantiles = (np.random.RandomState(1).permutation(count) + 0.5) / count
    spread = np.hypot(error, other)
    return np.asarray(spread * stdtrit(other_freedom, quantiles)) if spread else np.zeros(count)


def _weights(terms: Floats) -> Floats:
    """Return each document's share of the denominators."""
    sizes = terms[..., 1].sum(axis=(1, 2))
    return np.asarray(sizes / max(sizes.sum(), 1))


def _paired_terms(runs: Seeds, metric: Metric) -> Floats | None:
    """Return (documents, runs, ratios, 2), or None unless all runs count the same documents."""
    by_id = [sorted(run, key=lambda each: each.id) for run in runs]
    if len({tuple(each.id for each in run) for run in by_id}) > 1:
        return None
    found = [metric.terms(columns_of(run, metric)) for run in by_id]
    counted = measured(found[0])
    if not counted.any() or any((measured(each) != counted).any() for each in found):
        return None
    return np.stack(found, axis=1)[counted]
