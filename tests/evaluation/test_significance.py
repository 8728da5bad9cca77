from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from rationale.data.task import two_classes
from rationale.evaluation.glossary import ERASER_METRICS, THESIS_METRICS
from rationale.evaluation.metrics import Outcome, summarise
from rationale.evaluation.significance import LEVEL, compare, interval
from rationale.reports import comparison
from rationale.workspace.workspace import Workspace

TRIALS = 300
MOST_FALSE_ALARMS = 0.06
FEWER_RESAMPLES = 512  # a test is as valid with few, and the simulations are quicker


def run(draw, documents=60, skill=0.0):
    """Return outcomes whose documents differ in size. `skill` is a number, or one a document."""
    chances = stats.logistic.cdf(skill + draw.normal(size=documents))
    sizes = 2 + 7 * (np.arange(documents) % 3)
    hits, extra, spans = draw.binomial(sizes, chances), draw.poisson(3, documents), chances > 0.5
    return [
        Outcome(
            id=str(n),
            label=(n + 1) % 2,
            probabilities=two_classes(1 - chances[n] if n % 2 else chances[n]),
            words=60,
            evidence=sizes[n],
            marked=hits[n] + extra[n],
            hits=hits[n],
            average_precision=chances[n],
            auprc=chances[n],
            evidence_spans=2,
            marked_spans=1 + extra[n],
            span_hits=int(spans[n]),
        )
        for n in range(documents)
    ]


def system(draw, documents, seeds, spread, skill=0.0):
    """Return seeds that share a liking for some documents, and differ in skill by `spread`."""
    liking = skill + draw.normal(size=documents)
    return [run(draw, documents, liking + spread * draw.normal()) for _ in range(seeds)]


@pytest.mark.parametrize("documents", [1, 2, 3, 5, 6, 10, 30, 100])
def test_runs_that_are_alike_rarely_differ(documents):
    draw, found = np.random.default_rng(documents), []
    for _ in range(TRIALS):
        first, second = run(draw, documents), run(draw, documents)
        found += [
            compare([first], [second], metric, FEWER_RESAMPLES).p < LEVEL
            for metric in ("map", "token_f1", "document_f1")
        ]
    assert np.mean(found) <= MOST_FALSE_ALARMS


@pytest.mark.parametrize(
    ("documents", "first", "second"),
    [
        (6, (3, 0), (3, 0)),
        (40, (3, 0.2), (3, 0.2)),
        (40, (2, 2), (5, 0)),
        (40, (1, 1), (2, 1)),
        (40, (3, 2), (3, 0)),
    ],
)
def test_systems_that_are_alike_rarely_differ_however_their_seeds_vary(documents, first, second):
    draw = np.random.default_rng(0)
    sides = ([system(draw, documents, *each) for each in (first, second)] for _ in range(TRIALS))
    found = [compare(*each, "map", FEWER_RESAMPLES).p < LEVEL for each in sides]
    assert np.mean(found) <= MOST_FALSE_ALARMS


def test_seeds_of_one_system_rarely_differ():
    draw = np.random.default_rng(0)
    seeds = (system(draw, 100, seeds=4, spread=1) for _ in range(TRIALS))
    found = [compare(each[:2], each[2:], "token_f1", FEWER_RESAMPLES).p < LEVEL for each in seeds]
    assert np.mean(found) <= MOST_FALSE_ALARMS


def test_shipped_seeds_rarely_differ_but_auto_beats_compositional():
    found = comparison.groups_of(Workspace(), "fce", "test")
    scoring = [group for group in found if len(group.metric("test", "map")) == 3]
    seeds = {group.record.variant: group.outcomes("test") for group in reversed(scoring)}
    alarms = [
        compare([own[n]], own[:n] + own[n + 1 :], metric).p < LEVEL
        for own in seeds.values()
        for n in range(3)
        for metric in ("map", "token_f1")
    ]
    assert len(alarms) > 50
    assert np.mean(alarms) <= MOST_FALSE_ALARMS
    for metric in ("map", "token_f1"):
        gap = compare(seeds["evidence-rate-auto"], seeds["compositional"], metric)
        assert gap.low > 0
        assert gap.p < 0.01


@pytest.mark.parametrize("metric", ["map", "token_f1", "document_f1", "iou_f1_macro"])
def test_p_on_few_documents_is_scipys_exact_one(metric):
    draw = np.random.default_rng(1)
    both = run(draw, 7, skill=1) + run(draw, 7)

    def gap(*sides):
        first, second = (summarise([both[int(n)] for n in side])[metric] for side in sides)
        return first - second

    expected = stats.permutation_test([range(7), range(7, 14)], gap, permutation_type="samples")
    assert compare([both[:7]], [both[7:]], metric).p == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("metric", THESIS_METRICS | ERASER_METRICS)
@pytest.mark.parametrize("documents", [3, 8, 60])
def test_the_interval_holds_the_difference_of_the_means_and_agrees_with_p(metric, documents):
    draw = np.random.default_rng(2)
    first, second = system(draw, documents, 3, 0.1, skill=1.5), system(draw, documents, 4, 0.1)
    means = [np.mean([summarise(each)[metric] for each in side]) for side in (first, second)]
    gap = compare(first, second, metric)
    assert gap.value == pytest.approx(means[0] - means[1], abs=1e-8)
    assert gap.low < gap.value < gap.high
    assert (gap.low <= 0 <= gap.high) == (gap.p >= LEVEL)


def test_intervals_on_many_documents_are_students():
    draw = np.random.default_rng(3)
    first, second = run(draw, 500, skill=0.3), run(draw, 500)
    a, b = ([each.average_precision for each in side] for side in (first, second))
    gap = compare([first], [second], "map")
    expected = stats.ttest_rel(a, b).confidence_interval()
    assert (gap.low, gap.high) == pytest.approx(tuple(expected), abs=0.002)
    expected = stats.ttest_1samp(a, 0).confidence_interval()
    assert interval([first], "map") == pytest.approx(tuple(expected), abs=0.001)


@pytest.mark.parametrize("documents", [2, 3, 5, 10, 30])
@pytest.mark.parametrize("metric", ["map", "document_accuracy"])
def test_intervals_on_few_documents_hold_the_true_value(documents, metric):
    draw = np.random.default_rng(4)
    true = summarise(run(draw, 5000, skill=1))[metric]
    ends = [interval([run(draw, documents, skill=1)], metric) for _ in range(TRIALS)]
    assert np.mean([not low <= true <= high for low, high in ends]) <= MOST_FALSE_ALARMS


def test_a_few_documents_that_agree_prove_little():
    perfect = run(np.random.default_rng(0), 6, skill=9)
    expected = stats.binomtest(6, 6).proportion_ci()
    assert interval([perfect], "document_accuracy") == pytest.approx(tuple(expected))
    assert interval([perfect[:1]], "map") is None
    same = compare([perfect], [perfect], "document_accuracy")
    assert (same.p, same.low, same.high) == pytest.approx((1, expected.low - 1, 1 - expected.low))


def test_runs_are_paired_by_id_and_only_on_the_same_answered_documents():
    own = run(np.random.default_rng(0))
    assert compare([own], [own[::-1]], "map").p == 1
    assert compare([own], [[replace(each, id=f"x{each.id}") for each in own]], "map") is None
    unanswered = replace(own[0], marked=None, hits=None, average_precision=None)
    assert compare([own], [[unanswered, *own[1:]]], "token_f1") is None
