import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import rationale
from rationale.data import words
from rationale.data.dataset import Split
from rationale.data.scores import predictions
from rationale.data.scores.classes import Classes
from rationale.data.scores.findings import Findings
from rationale.data.task import Task
from rationale.evaluation.eraser import export_results
from tests import tiny

CAFE = words.from_text("a", "Café films aren't dull.")  # Café films are n't dull .
THREE = Task(classes=("low", "middle", "high"), evidence_classes=(0, 1, 2))


def read(document=CAFE, classes=Classes(Task()), **row):  # noqa: B008
    findings, rows = Findings(), [("f, line 1", {"id": "a", **row})]
    (found,) = predictions.read(rows, Split.of([document]), classes, findings)
    return found, findings.notices()


@pytest.mark.parametrize(
    "row",
    [
        {"scores": [-3, 2, 5, 5, 40, 0]},
        {
            "tokens": ["[CLS]", "cafe", "film", "##s", "aren", "'", "t", "dull", ".", "[SEP]"],
            "scores": [9, -3, 1, 2, 5, 0, 1, 40, 0, 9],
        },
        {
            "tokens": ["<s>", "Caf", "Ã©", "Ġfilms", "Ġaren", "'t", "Ġdull", "."],
            "scores": [9, 1, -3, 2, 5, 1, 40, 0],
        },
        {"tokens": ["▁Café", "▁films", "▁aren't", "▁dull", "."], "scores": [-3, 2, 5, 40, 0]},
        {
            "tokens": ["▁Caf", "<0xC3>", "<0xA9>", "▁films", "▁aren't", "▁dull", "."],
            "scores": [1, -3, 1, 2, 5, 40, 0],
        },
        {
            "tokens": ["Café", "films", "aren't", "dull", "."],
            "offsets": [[0, 4], [0, 5], [0, 6], [0, 4], [0, 1]],
            "scores": [-3, 2, 5, 40, 0],
        },
        {
            "spans": [
                *({"start": 0, "end": 4, "score": -3}, {"start": 5, "end": 10, "weight": 2}),
                *({"start": 11, "end": 17, "confidence": 5}, [18, 22, 40], [22, 23, 0]),
            ]
        },
        {
            "offsets": [[0, 0], [0, 4], [5, 10], [11, 17], [18, 22], [22, 23]],
            "scores": [9, -3, 2, 5, 40, 0],
        },
    ],
)
def test_tokens_and_spans_land_on_our_words(row):
    found, notices = read(**row)
    assert (found.scores.tolist(), found.unread, notices) == ([-3, 2, 5, 5, 40, 0], None, [])


def test_what_does_not_align_is_reported_and_unread():
    found, notices = read(tokens=["[UNK]", "films", "xylophone", "aren't"], scores=[1, 2, 3, 4])
    assert found.unread.tolist() == [1, 0, 0, 0, 1, 1]
    assert found.scores[1:4].tolist() == [2, 4, 4]
    assert "2 tokens were not found" in notices[0] and "3 words got no score" in notices[1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"scores": [1]}, "line 1: 6 words but 1 scores"),
        ({"scores": [float("nan")] * 6}, "NaN or infinite"),
        ({"spans": [[0, 99, 1]]}, "the span 0-99 lies outside"),
        ({"offsets": [[0, 4], [0, 5]], "scores": [1, 2]}, "start at 0 more than once"),
        ({"id": "b", "scores": []}, "has no document “b”"),
        ({"probability": 7}, "not between 0 and 1"),
        (
            {"tokens": ["quite", "another", "text"], "scores": [1, 2, 3]},
            "3 of its 3 tokens are not in",
        ),
    ],
)
def test_a_bad_line_is_named(row, message):
    with pytest.raises(rationale.RationaleError, match=message):
        read(**row)


def test_unbounded_scores_from_python_are_evaluated_and_shown(workspace):
    dataset = workspace.dataset("planted")
    scores = [np.where(each.evidence, 70.0, -12.0) for each in dataset.split("test")]
    run = rationale.add_scores(
        workspace, dataset="planted", split="test", scores=scores, name="<b>"
    )
    assert run.record.score_range == (-100, 100)
    for where in (dataset, None):  # from the scores, and from the stored counts
        metrics = run.evaluate(where, "test", rationale.Rule("threshold", 50))
        assert metrics["map"] == metrics["token_f1"] == 1
    page = rationale.show(dataset, run, split="test", document="test-1")._repr_html_()
    assert page.startswith("<iframe") and "<b>" not in page and "superb" in page


def test_a_list_of_weighted_words_marks_every_occurrence():
    document = words.from_text("a", "good plot, bad cast, good end")
    found, notices = read(document, explanation=[["bad", -0.5], ["good", 0.25]])
    assert (found.scores.tolist(), found.unread) == ([0.25, 0, 0, -0.5, 0, 0, 0.25, 0], None)
    assert "as LIME gives them" in notices[0]


def test_tokens_of_a_pair_are_divided_between_the_query_and_the_text():
    pair = replace(words.from_text("a", "It rains."), query_part=words.from_text("a", "It is wet"))
    tokens = ["[CLS]", "it", "is", "wet", "[SEP]", "it", "rain", "##s", ".", "[SEP]"]
    found, notices = read(pair, tokens=tokens, scores=list(range(10)))
    assert (found.query_scores.tolist(), found.scores.tolist()) == ([1, 2, 3], [5, 7, 8])
    assert not notices


def test_of_several_classes_the_predicted_one_is_measured_and_all_are_kept():
    by_class = {"HIGH": [3] * 6, "low": [1] * 6, "Middle": [2] * 6}
    chances = {"high": 0.1, "middle": 0.7, "low": 0.2}
    found, _ = read(classes=Classes(THREE), scores=by_class, probabilities=chances)
    assert (found.probabilities, found.scores[0]) == ((0.2, 0.7, 0.1), 2)
    assert found.class_scores[:, 0].tolist() == [1, 2, 3]
    assert read(classes=Classes(THREE, shown="high"), scores=by_class)[0].scores[0] == 3


def test_signed_scores_for_the_other_class_are_turned_round():
    row = {"scores": [1, -2, 0, 0, 0, 0], "attr_class": "NEGATIVE", "probability": 0.1}
    found, notices = read(**row)
    assert found.scores[:2].tolist() == [-1, 2] and "signs were reversed" in notices[0]
    kept, notices = read(classes=Classes(Task(), shown="predicted"), **row)
    assert kept.scores[:2].tolist() == [1, -2] and not notices


def test_unknown_class_names_are_refused_until_the_user_matches_them():
    row = {"scores": {"sad": [1] * 6, "glad": [2] * 6}}
    with pytest.raises(rationale.RationaleError, match=r"sad, glad .* as CLASS=LABEL"):
        read(**row)
    assert read(classes=Classes(Task(), {"positive": "sad"}), **row)[0].scores[0] == 1


@pytest.mark.filterwarnings("ignore:.*have no scores")
@pytest.mark.parametrize(
    ("empty", "is_answer"),
    [
        *(({"spans": []}, True), ({"spans": [], "scores": []}, True)),
        *(({"spans": None}, False), ({"scores": []}, False), ({}, False)),
    ],
)
def test_an_empty_rationale_is_measured_and_no_answer_is_counted(workspace, empty, is_answer):
    documents = workspace.dataset("planted").split("test").documents
    rows = {each.id: {"probability": 0.5, **empty} for each in documents}
    found = documents[1]
    bounds = zip(found.word_starts[found.evidence], found.word_ends[found.evidence], strict=True)
    rows[found.id] = {"probability": 0.5, "spans": [[start, end, 1] for start, end in bounds]}
    run = rationale.add_scores(workspace, dataset="planted", split="test", scores=rows)
    recall, metrics = (
        found.evidence.sum() / sum(d.evidence.sum() for d in documents),
        run.metrics("test"),
    )
    assert recall < 0.5 and metrics["token_recall"] == pytest.approx(recall if is_answer else 1)
    assert metrics.get("no_answer", 0) == (0 if is_answer else len(documents) - 1)


def test_a_run_exported_for_eraser_imports_to_the_same_metrics(workspace, encoders, tmp_path):
    run, path = tiny.train(workspace, "fresh-topk", encoders["roberta"]), tmp_path / "results.jsonl"
    export_results(run.predictions("test").values(), run.record.rule, ("NEG", "POS"), path)
    again = rationale.add_scores(workspace, dataset="planted", split="test", scores=path)
    assert again.metrics("test") == pytest.approx(run.metrics("test"))


@pytest.mark.corpora
def test_the_metrics_equal_those_of_erasers_scorer(corpora):
    folder = Path(os.environ["RATIONALE_CORPORA"]).parent / "reference" / "eraser"
    if not folder.is_dir():
        pytest.skip("The case that ERASER's scorer scored is not beside the corpora.")
    results = folder / "movies-val-results.jsonl"
    run = rationale.add_scores(corpora, dataset="eraser-movies", split="dev", scores=results)
    theirs = json.loads((folder / "movies-val-scores.json").read_text())
    assert {name: run.metrics("dev")[name] for name in theirs} == pytest.approx(theirs, abs=1e-9)
    corpora.runs.delete(run.id)
