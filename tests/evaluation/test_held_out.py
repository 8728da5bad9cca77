import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from rationale.evaluation.held_out import Estimate, best_cut


def test_the_gains_interval_is_students():
    most, few = [0.5, 0.6, 0.4, 0.7], [0.4, 0.4, 0.3, 0.5]
    estimate = Estimate.of(most, few)
    wanted = stats.ttest_rel(most, few).confidence_interval()
    assert (estimate.gain.low, estimate.gain.high) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("few", "advice"),
    [
        ([0.4, 0.5, 0.29], "likely to help"),
        ([0.5, 0.6, 0.399], "gain little"),
        ([0.2, 0.7, 0.3], "too early"),
    ],
)
def test_the_advice_follows_the_gains_interval(few, advice):
    assert advice in Estimate.of([0.5, 0.6, 0.4], few).advice


def test_three_perfect_documents_leave_room_for_doubt():
    estimate = Estimate.of([1.0] * 3, [1.0] * 3).map
    assert (estimate.mean, estimate.high) == (1, 1)
    assert estimate.low == pytest.approx(stats.binomtest(3, 3).proportion_ci().low)


def test_two_documents_give_no_estimate():
    assert Estimate.of([0.5, 0.6], [0.1, 0.2]) is None


def test_no_threshold_has_a_better_f1_than_the_best_cut():
    draw = np.random.default_rng(0)
    for _ in range(5):
        scores, evidence = draw.random(25, np.float32), np.arange(25) < 7
        best = max(f1_score(evidence, scores >= each) for each in scores)
        assert f1_score(evidence, scores >= best_cut(scores, evidence)) == pytest.approx(best)
