"""A threshold that was chosen on dev never judges the documents that chose it."""

import json

import numpy as np
import pytest
from sklearn.metrics import f1_score
from typer.testing import CliRunner

from rationale.cli import app
from rationale.evaluation.curves import Curves
from rationale.reports import comparison, results
from rationale.reports.charts import results as plots
from rationale.reports.charts.frame import notes_of
from rationale.workspace import current_metrics
from tests.reports.made_up import add_run

THRESHOLDS = (np.arange(101) / 100).astype(np.float32)


@pytest.fixture
def tuned(workspace):
    """Return a function that adds a run with the best threshold on dev."""
    plain = add_run(workspace, "weighted", skill=0.2)
    rule = Curves.of(*plain.aligned(workspace.dataset("planted"), "dev")).best_threshold()
    return lambda **more: add_run(workspace, skill=0.2, rule=rule, rule_tuned_on_dev=True, **more)


def leave_one_out(run, documents):
    scores = [run.predictions("dev")[each.id].scores for each in documents]
    evidence, marks = [each.evidence for each in documents], []
    for out in range(len(documents)):
        others, true = (np.concatenate(each[:out] + each[out + 1 :]) for each in (scores, evidence))
        f1 = [
            2 * ((others >= t) & true).sum() / ((others >= t).sum() + true.sum())
            for t in THRESHOLDS
        ]
        marks.append(scores[out] >= THRESHOLDS[np.argmax(f1)])
    return f1_score(np.concatenate(evidence), np.concatenate(marks))


def test_dev_is_held_out_in_python_the_command_and_tables(workspace, tuned):
    run, dataset = tuned(), workspace.dataset("planted")
    expected = leave_one_out(run, dataset.split("dev").documents)
    fitted = run.evaluate(dataset, "dev", run.record.rule)
    assert expected < fitted["token_f1"] and "chosen on dev" in fitted.notices[0]
    printed = json.loads(CliRunner().invoke(app, ["evaluate", run.id, "--json"]).stdout)
    rows = results.measure(comparison.groups_of(workspace, "planted", "dev"), "dev", ["token_f1"])
    (row,) = rows[rows["variant"] == "mean"].itertuples()
    found = [
        run.evaluate(dataset, "dev")["token_f1"],
        printed["token_f1"],
        row.value,
    ]
    assert found == pytest.approx([expected] * 3)
    assert "chosen on the others" in row.notes[0]
    assert not notes_of(plots.f1_against([row.group], "dev", "threshold"))
    assert printed["map"] == fitted["map"]
    assert run.evaluate(dataset, "test") == run.metrics("test") == run.stored_metrics("test")


def test_marks_are_not_counted_where_no_document_can_be_held_out(workspace, tuned):
    dataset, run, totals_only = workspace.dataset("planted"), tuned(), tuned(without=["scores"])
    for found in (run.metrics("dev"), totals_only.evaluate(dataset, "dev")):
        assert found["map"] == run.stored_metrics("dev")["map"]
        assert (found["token_f1"], found["token_recall"], found["iou_f1"]) == (None, None, None)
    assert {each.hits for each in current_metrics.outcomes(totals_only, dataset, "dev")} == {None}


def test_a_threshold_from_another_dataset_is_held_out_already(tuned):
    run = tuned(trained_on="fce")
    assert run.metrics("dev") == run.stored_metrics("dev")
