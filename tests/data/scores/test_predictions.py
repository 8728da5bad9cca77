import json
import os
from pathlib import Path

import numpy as np
import pytest

import rationale
from rationale.data import words
from rationale.data.dataset import Split
from rationale.data.importers.choices import Choices
from rationale.data.importers.record import Reading
from rationale.data.scores import predictions
from rationale.evaluation.eraser import export_results
from rationale.operations.dataset_import import import_predictions
from rationale.training.observer import Observer
from tests import tiny

SPLIT = Split.of([words.from_text("a", "Café films aren't dull.")])  # Café films are n't dull .


def read(**row):
    reading = Reading(Choices())
    (found,) = predictions.read(
        iter([("f, line 1", {"id": "a", **row})]), SPLIT, "positive", reading
    )
    return found, reading.notices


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


def test_a_run_exported_for_eraser_imports_to_the_same_metrics(workspace, encoders, tmp_path):
    run, path = tiny.train(workspace, "fresh-topk", encoders["roberta"]), tmp_path / "results.jsonl"
    export_results(run.predictions("test").values(), run.record.rule, ("NEG", "POS"), path)
    again = import_predictions(
        workspace, predictions.rows(path, "f"), "planted", "test", Observer(), name="again"
    )
    assert again.metrics("test") == pytest.approx(run.metrics("test"))


@pytest.mark.corpora
def test_the_metrics_equal_those_of_erasers_scorer(corpora):
    folder = Path(os.environ["RATIONALE_CORPORA"]).parent / "reference" / "eraser"
    if not folder.is_dir():
        pytest.skip("The case that ERASER's scorer scored is not beside the corpora.")
    rows = predictions.rows(folder / "movies-val-results.jsonl", "results")
    run = import_predictions(corpora, rows, "eraser-movies", "dev", Observer(), name="case")
    theirs = json.loads((folder / "movies-val-scores.json").read_text())
    assert {name: run.metrics("dev")[name] for name in theirs} == pytest.approx(theirs, abs=1e-9)
    corpora.runs.delete(run.id)
