from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from rationale.errors import RationaleError
from rationale.evaluation.metrics import Outcome, summarise
from rationale.evaluation.significance import (
    paired_bootstrap,
    paired_t_test,
    resampled_sums,
)


def outcomes(seed, lead=0.0):
    draw = np.random.default_rng(seed)
    return [
        Outcome(
            id=str(number),
            label=number % 2,
            probability=draw.random(),
            words=50,
            evidence=10,
            marked=int(draw.integers(10, 20)),
            hits=int(draw.integers(10)),
            average_precision=lead + draw.random() / 2,
        )
        for number in range(120)
    ]


def test_the_t_test_pairs_by_seed():
    # The differences are 1, 2 and 3, so t = 2 / (1 / √3). With two degrees, p = 1 − t / √(t² + 2).
    p = paired_t_test({1: 5.0, 2: 9.0, 3: 4.0, 4: 99.0}, {3: 1.0, 2: 7.0, 1: 4.0})
    assert p == pytest.approx(1 - 12**0.5 / 14**0.5)
    assert paired_t_test({1: 5.0}, {1: 4.0}) is None


@pytest.mark.parametrize("metric", ["map", "token_f1", "document_f1"])
def test_the_difference_is_that_of_the_means_over_seeds(metric):
    first, second = [outcomes(1), outcomes(2)], [outcomes(3)]
    means = [np.mean([summarise(run)[metric] for run in side]) for side in (first, second)]
    assert paired_bootstrap(first, second, metric).value == pytest.approx(means[0] - means[1])


def test_the_interval_agrees_with_scipys():
    first, second = outcomes(1, lead=0.1), outcomes(2)
    gaps = [a.average_precision - b.average_precision for a, b in zip(first, second, strict=True)]
    expected = stats.bootstrap([gaps], np.mean, method="percentile", rng=0).confidence_interval
    found = paired_bootstrap([first], [second], "map")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.004)
    assert found.p < 0.01
    assert paired_bootstrap([first], [first], "map").p == 1


def test_runs_of_different_documents_are_not_paired():
    other = [replace(each, id=f"x{each.id}") for each in outcomes(1)]
    with pytest.raises(RationaleError, match="different documents"):
        paired_bootstrap([outcomes(1)], [other], "map")


def test_many_documents_of_few_kinds_give_the_textbook_interval():
    right = np.arange(4000) % 5 > 0
    sums = resampled_sums(right[:, None].astype(float))
    assert (sums.mean(), sums.std()) == pytest.approx((3200, (4000 * 0.8 * 0.2) ** 0.5), rel=0.05)
