import tracemalloc
from dataclasses import replace

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics as reference

from rationale.data.document import MAJORITY
from rationale.data.prediction import Prediction
from rationale.evaluation import faithfulness, spans
from rationale.evaluation.agreement import agreement
from rationale.evaluation.curves import Curves
from rationale.evaluation.metrics import auprc, judge, summarise
from rationale.evaluation.rules import Rule, best_stretch
from tests import tiny


def scored(values, id="doc"):
    return Prediction(id=id, scores=np.array(values, np.float32))


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans()), min_size=1, max_size=30))
def test_auprc_is_the_area_under_scikit_learns_curve(pairs):
    scores, evidence = map(np.array, zip(*pairs, strict=True))
    assume(evidence.any())
    precision, recall, _ = reference.precision_recall_curve(evidence, scores)
    assert auprc(scores.astype(float), evidence) == pytest.approx(reference.auc(recall, precision))


def test_a_span_hits_from_an_overlap_of_one_half():
    first = tiny.document("a b c d e f g h", evidence=[0, 1, 4, 5, 6])  # spans 0-2 and 4-7
    second = tiny.document("a b", evidence=[0])
    outcomes = [
        judge(d, scored(s), Rule("threshold", 0.5))
        for d, s in ((first, [1, 0, 0, 0, 1, 0, 0, 1]), (second, [1, 0]))
    ]
    metrics = summarise(outcomes)
    assert metrics["iou_f1"] == pytest.approx(2 * 2 / (4 + 3))
    precision, recall = (1 / 3 + 1) / 2, (1 / 2 + 1) / 2
    assert metrics["iou_f1_macro"] == pytest.approx(2 * precision * recall / (precision + recall))
    assert metrics["token_f1_macro"] == pytest.approx((2 * 2 / (3 + 5) + 1) / 2)


def test_the_contiguous_rationale_has_the_highest_sum():
    assert best_stretch(scored([9, 0, 5, 6, 0]), 0.4).tolist() == [0, 0, 1, 1, 0]


@pytest.mark.parametrize("seed", range(4))
def test_agreement_equals_the_libraries(seed):
    marks = np.random.default_rng(seed).random((3, 40)) < 0.3
    text = " ".join("a" * 20)
    documents = [
        replace(tiny.document(text), annotations=dict(zip(names, marks[:, part], strict=False)))
        for names, part in (("xyz", slice(0, 20)), ("xy", slice(20, 40)))
    ]
    found, table = agreement(documents), marks.astype(float)
    table[2, 20:] = np.nan
    assert found.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))
    assert found.pairs[0].kappa == pytest.approx(reference.cohen_kappa_score(*marks[:2]))
    assert found.pairs[1].counts.overlap == pytest.approx(reference.f1_score(*marks[::2, :20]))


def test_a_pair_that_marked_nothing_does_not_lower_the_human_ceiling():
    def agreed(names, marks):
        annotations = dict.fromkeys(names, np.array(marks, bool))
        return replace(tiny.document("a b c"), annotations=annotations)

    found = agreement([agreed("wx", [1, 0, 0]), agreed("yz", [0, 0, 0])])
    assert (found.f1, found.kappa, found.alpha) == (1, 1, 1)
    assert [pair.counts.overlap for pair in found.pairs] == [1, None]
    assert agreement([agreed("yz", [0, 0, 0])]).f1 is None


def test_the_reference_decides_the_evidence():
    votes = {"x": [1, 1, 0], "y": [1, 0, 0], "z": [1, 1, 1]}
    document = replace(
        tiny.document("a b c"), annotations={k: np.array(v, bool) for k, v in votes.items()}
    )
    assert document.evidence.tolist() == [1, 1, 1]
    assert replace(document, reference=MAJORITY).evidence.tolist() == [1, 1, 0]
    assert replace(document, reference="y").evidence.tolist() == [1, 0, 0]
    assert replace(document, reference="nobody").evidence is None


@pytest.mark.parametrize("sure", [0.9, 0.1])
def test_faithfulness_points_the_right_way_for_either_class(sure):
    """The model is sure if it sees "superb", and undecided otherwise."""
    documents = [
        tiny.document("the " * n + "superb" + " film" * (99 - n), id=str(n)) for n in range(20)
    ]

    def model(texts):
        return [(1 - sure, sure) if "superb" in each.words else (0.5, 0.5) for each in texts]

    def measure(sign):
        found = [scored([sign * (word == "superb") for word in d.words], d.id) for d in documents]
        return faithfulness.measure(model, documents, found, Rule("top-k", 0.1))

    right, wrong = measure(1), measure(-1)
    for drop in (right.own_rule, *right.curve):
        assert (drop.comprehensiveness, drop.sufficiency) == pytest.approx((0.4, 0))
    for drop in (wrong.own_rule, *wrong.curve):
        assert (drop.comprehensiveness, drop.sufficiency) == pytest.approx((0, 0.4))
    chance = right.mean(right.random_curve)
    assert 0 < chance.comprehensiveness < 0.2 < chance.sufficiency < 0.4


@pytest.mark.parametrize("threshold", [0.1, 0.3, 0.7, 0.9])
def test_a_score_that_equals_the_threshold_is_marked(threshold):
    document, prediction = tiny.document("a b", evidence=[0]), scored([threshold, 0])
    rule = Rule("threshold", threshold)
    assert rule.mark(prediction).tolist() == [True, False]
    assert Curves.of([document], [prediction]).at(rule).hits == 1


@given(st.lists(st.booleans(), max_size=30), st.sets(st.tuples(*[st.integers(0, 30)] * 2)))
def test_span_hits_equal_a_comparison_of_every_pair(marks, ends):
    predicted, true = spans.runs(np.array(marks, bool)), sorted({tuple(sorted(e)) for e in ends})

    def overlap(ours, theirs):
        ours, theirs = set(range(*ours)), set(range(*theirs))
        return len(ours & theirs) / len(ours | theirs)

    expected = sum(any(overlap(ours, theirs) >= 0.5 for theirs in true) for ours in predicted)
    assert spans.hits(predicted, np.array(true)) == expected


def test_a_long_documents_spans_are_matched_in_little_memory():
    predicted, true = (spans.runs(np.arange(150_000) % 5 < width) for width in (1, 2))
    tracemalloc.start()
    found = spans.hits(predicted, true)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == 30_000 and peak < 20e6


@pytest.mark.corpora
def test_erasers_spans_of_no_width_count_as_they_do_in_its_scorer(corpora):
    documents = corpora.dataset("eraser-movies").split("test").documents
    found = np.concatenate([spans.human(each) for each in documents])
    assert (len(found), np.sum(found[:, 0] == found[:, 1])) == (2067, 20)
