"""No class, no answer and not annotated are values of their own."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some
from sklearn import metrics as sklearn

from rationale.data.prediction import Prediction
from rationale.evaluation.metrics import (
    Coverage,
    confusion,
    judge_all,
    metrics_by_class,
    summarise,
)
from rationale.evaluation.rules import DEFAULT_RULE
from tests.tiny import document


def classified(labels, said, classes=2):
    documents = [document("a b", label, id=str(n)) for n, label in enumerate(labels)]
    chances = [None if each is None else tuple(np.eye(classes)[each]) for each in said]
    predictions = [Prediction(id=str(n), probabilities=each) for n, each in enumerate(chances)]
    return judge_all(documents, predictions, DEFAULT_RULE)


@pytest.mark.parametrize(("said", "f1"), [([0, 0, None, None], 0), ([None, None, 1, 1], 2 / 3)])
def test_refusing_one_class_is_not_a_perfect_result(said, f1):
    found = summarise(classified([0, 0, 1, 1], said))
    assert (found["document_accuracy"], found["document_f1"], found["no_class"]) == (0.5, f1, 2)


def test_no_class_is_a_miss_and_a_column_of_its_own():
    labels, said = [0, 0, 1, 1, 2, 2], [None, 0, 1, 0, None, 2]
    outcomes = classified(labels, said, classes=3)
    plain = [-1 if each is None else each for each in said]
    expected = sklearn.f1_score(labels, plain, labels=[0, 1, 2], average="macro")
    assert summarise(outcomes)["document_f1"] == pytest.approx(expected)
    assert [each["document_recall"] for each in metrics_by_class(outcomes, 3)] == [0.5] * 3
    assert confusion(outcomes)[0, None] == confusion(outcomes)[2, None] == 1


@given(some.lists(some.tuples(*[some.integers(0, 1)] * 2), min_size=2, max_size=8))
def test_withholding_one_of_two_classes_never_helps(pairs):
    labels, said = zip(*pairs, strict=True)
    whole, withheld = (summarise(classified(labels, each)) for each in (said, (None, *said[1:])))
    assert all(withheld[name] <= whole[name] for name in ("document_accuracy", "document_f1"))


def test_no_answer_is_counted_and_is_not_an_empty_rationale():
    documents = [document("a b", 1, [0], id="x"), document("a b", 1, [0], id="y")]
    answered = Prediction(id="x", scores=np.float32([1, 0]))
    missing, empty = (
        judge_all(documents, [answered, Prediction(id="y", scores=scores)], DEFAULT_RULE)
        for scores in (None, np.zeros(2, np.float32))
    )
    assert (summarise(missing)["token_recall"], summarise(missing)["no_answer"]) == (1, 1)
    assert summarise(empty)["token_recall"] == 0.5
    assert "no_answer" not in summarise(empty)
    of_queries = [replace(each, query=query) for each, query in zip(empty, missing, strict=True)]
    assert Coverage.of(of_queries) == Coverage(2, without_query_scores=1)


def test_marks_in_a_document_that_nobody_annotated_are_no_false_alarms():
    marking = [Prediction(id="x", scores=np.float32([1, 0]))] * 2
    precisions = [
        summarise(judge_all([document("a b", 1, [0]), other], marking, DEFAULT_RULE))
        for other in (document("a b", 1), document("a b", 1, []))
    ]
    assert [each["token_precision"] for each in precisions] == [1, 0.5]
