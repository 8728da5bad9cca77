from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from sklearn import metrics as sklearn

from rationale.data.prediction import Prediction
from rationale.data.task import two_classes
from rationale.errors import RationaleError
from rationale.evaluation import baselines
from rationale.evaluation.curves import Curves
from rationale.evaluation.metrics import average_precision, judge_all, summarise
from rationale.evaluation.rules import GRID, Rule
from tests.tiny import document

# Few distinct scores, so that ties are the rule.
WORD = some.tuples(some.sampled_from([0, 0.1, 0.29, 0.5, 0.7, 1]), some.booleans())
CASE = some.tuples(some.lists(WORD, min_size=1, max_size=30), some.booleans(), some.floats(0, 1))
SPLIT = some.lists(CASE, min_size=1, max_size=6)


def build(cases):
    documents, predictions = [], []
    for number, (words, label, probability) in enumerate(cases):
        scores, evidence = zip(*words, strict=True)
        documents.append(document("w " * len(words), int(label), np.flatnonzero(evidence), number))
        predictions.append(
            Prediction(id=number, probabilities=two_classes(probability), scores=np.float32(scores))
        )
    return documents, predictions


@given(SPLIT, some.sampled_from([0, 0.25, 0.5, 1]))
def test_metrics_equal_scikit_learns(cases, threshold):
    documents, predictions = build(cases)
    truth = np.concatenate([each.evidence for each in documents])
    marks = np.concatenate([each.scores >= threshold for each in predictions])
    labels = [each.label for each in documents]
    said = [int(each.probability >= 0.5) for each in predictions]
    precisions = [
        sklearn.average_precision_score(each.evidence, prediction.scores.astype(float))
        for each, prediction in zip(documents, predictions, strict=True)
        if each.evidence.any()
    ]
    expected = {
        "document_accuracy": sklearn.accuracy_score(labels, said),
        "document_f1": sklearn.f1_score(labels, said, zero_division=0),
        "token_accuracy": sklearn.accuracy_score(truth, marks),
        "token_precision": sklearn.precision_score(truth, marks, zero_division=0),
        "token_recall": sklearn.recall_score(truth, marks, zero_division=0),
        "token_f1": sklearn.f1_score(truth, marks, zero_division=0),
        "map": np.mean(precisions) if precisions else None,
    }
    found = summarise(judge_all(documents, predictions, Rule("threshold", threshold)))
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)


@given(SPLIT, some.sampled_from(["threshold", "top-k"]), some.integers(1, 100))
def test_stored_curves_equal_marking_the_words(cases, kind, step):
    documents, predictions = build(cases)
    rule = Rule(kind, GRID[step])
    direct = summarise(judge_all(documents, predictions, rule))
    assert Curves.of(documents, predictions).at(rule).token_metrics().items() <= direct.items()


@pytest.mark.parametrize(("share", "words", "marked"), [(0.1, 25, 2), (0.1, 3, 1), (0.29, 100, 29)])
def test_top_k_takes_the_floor_at_least_one_and_the_earlier_of_ties(share, words, marked):
    marks = Rule("top-k", share).mark(Prediction(id="a", scores=np.ones(words, np.float32)))
    assert marks.nonzero()[0].tolist() == list(range(marked))


@pytest.mark.parametrize("rule", [Rule("threshold", 0), Rule("top-k", 1)])
def test_unread_words_rank_last_and_are_never_marked(rule):
    prediction = Prediction(id="a", scores=np.float32([0, 0.9]), unread=np.array([False, True]))
    assert rule.mark(prediction).tolist() == [True, False]
    assert average_precision(prediction.ranking(), np.array([False, True])) == 0.5
    assert Curves.of([document("a b", 1, [1])], [prediction]).at(rule).marked == 1


@pytest.mark.parametrize("k", [0, -0.1, 10, float("nan")])
def test_k_outside_its_range_says_what_to_give(k):
    with pytest.raises(RationaleError, match="above 0 and at most 1"):
        Rule("top-k", k)


def test_a_document_that_is_not_annotated_counts_for_no_token_figure():
    documents = [document("a b", 1, [0]), document("a b", 1)]
    predictions = [Prediction(id="a", scores=np.float32([1, 0]))] * 2
    assert summarise(judge_all(documents, predictions, Rule("threshold", 0.5)))["token_f1"] == 1


def test_baselines_equal_their_definitions():
    documents = [document("a b c d e", 1, [0, 3]), document("a b c", 0, [])]
    outcomes = judge_all(documents, [Prediction(id="a")] * 2, Rule("threshold", 0.5))
    everything = baselines.every_word(outcomes, [1])
    assert (everything["token_precision"], everything["token_recall"]) == (2 / 5, 1)
    assert everything["map"] == sklearn.average_precision_score(documents[0].evidence, [1] * 5)
    orders = [average_precision(np.array(p), documents[0].evidence) for p in permutations(range(5))]
    assert baselines.expected_random(outcomes)["map"] == pytest.approx(np.mean(orders))
