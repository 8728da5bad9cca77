"""A run and a workspace take names and objects alike, and print as one line."""

import pytest

import rationale
from rationale.data.dataset import About
from rationale.workspace.edits import correction
from tests import tiny


def test_a_run_is_evaluated_on_a_dataset_given_by_name_as_it_is_now(tmp_path):
    workspace = rationale.Workspace(tmp_path)
    run, rule = workspace.runs.open("sample-essays-mean-s1"), rationale.Rule("top-k", 0.123)
    dataset = workspace.dataset("sample-essays")
    assert run.evaluate("sample-essays", "dev", rule) == run.evaluate(dataset, "dev", rule)

    document = dataset.split("dev")[0]
    workspace.corrections.add(dataset, correction("dev", document, ~document.evidence))
    assert run.evaluate("sample-essays", "dev")["map"] != run.evaluate(dataset, "dev")["map"]
    elsewhere = rationale.Workspace(tmp_path / "other").runs.open(run)
    assert elsewhere.evaluate("sample-essays", "dev") == run.evaluate(dataset, "dev")
    with pytest.raises(rationale.RationaleError, match="There is no dataset nothing"):
        run.evaluate("nothing", "dev")


def test_the_workspace_takes_objects_wherever_it_takes_names(tmp_path):
    workspace, document = rationale.Workspace(tmp_path), tiny.document("a fine film", 1, [1])
    dataset = workspace.datasets.add("mine", About(title="mine"), {"dev": [document]})
    run = rationale.add_scores(workspace, dataset="mine", split="dev", scores=[[0, 1, 0]], name="a")
    assert workspace.dataset(dataset) is dataset
    assert workspace.runs.of(dataset) == [workspace.runs.open(run)] == [run]
    assert run.predictions("dev")[document] is run.predictions("dev")[document.id]
    assert workspace.datasets.rename(dataset, "ours").name == "ours"
    renamed = workspace.runs.rename(run, "Second try")
    assert repr(renamed) == f"<Run {run.id} 'Second try' on ours>"
    assert repr(workspace) == f"Workspace({str(workspace.home)!r})"
