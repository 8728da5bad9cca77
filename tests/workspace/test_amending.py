"""A stored run gains a name or a measurement, and loses nothing by it."""

import shutil
from pathlib import Path

import pytest

from rationale.actions.faithfulness import MeasureFaithfulness
from rationale.actions.train import Train
from rationale.errors import RationaleError
from rationale.evaluation.faithfulness import SHARES, Drop, Faithfulness
from rationale.jobs import dependents
from rationale.jobs.queue import Queue
from rationale.workspace import transfer
from rationale.workspace.run_record import RunFaithfulness
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.commands import command


def measured(documents):
    drop = Drop(comprehensiveness=0.5, sufficiency=0.1)
    curve = [drop] * len(SHARES)
    figures = Faithfulness(documents=documents, own_rule=drop, curve=curve, random_curve=curve)
    return RunFaithfulness(model="judge", figures=figures)


@pytest.fixture
def run(workspace):
    return tiny.train(workspace, "random", None)


@pytest.mark.parametrize("shipped", [False, True])
def test_a_small_check_never_replaces_a_fuller_one(workspace, run, shipped):
    runs = workspace.runs
    run = runs.open("sample-essays-random-s1") if shipped else run
    stored = [runs.keep_faithfulness(run, "dev", measured(n)) for n in (20, 300, 20, 300)]
    assert stored == [True, True, False, True]
    assert runs.faithfulness(run, "dev") == measured(300)


def test_a_run_that_was_deleted_meanwhile_leaves_no_stub(workspace, run):
    item = workspace.runs.delete(run.id)
    with pytest.raises(RationaleError, match="deleted meanwhile"):
        workspace.runs.keep_faithfulness(run, "dev", measured(20))
    assert not run.folder.exists()
    workspace.restore(item.id)
    assert workspace.runs.open(run.id).record == run.record


def test_a_newer_archive_adds_what_it_has_and_an_older_takes_nothing(workspace, run, tmp_path):
    old, new, theirs = tmp_path / "old.zip", tmp_path / "new.zip", Workspace(tmp_path / "b").runs
    for documents, name, archive in ((20, "", old), (300, "Checked", new)):
        workspace.runs.keep_faithfulness(run, "dev", measured(documents))
        transfer.pack(workspace.runs, workspace.runs.rename(run.id, name), archive)
    for archive, documents, name in ((old, 20, ""), (new, 300, "Checked"), (old, 300, "Checked")):
        loaded = transfer.load(theirs, archive)
        assert theirs.faithfulness(loaded, "dev") == measured(documents)
        assert loaded.record.name == name and theirs.own_ids() == [run.id]


def test_renaming_a_run_does_not_tie_it_to_its_datasets_replacement(workspace, run):
    old = workspace.dataset("planted")
    new = workspace.datasets.add("planted", old.about, tiny.planted(), replacing=True)
    assert workspace.runs.rename(run.id, "Mine").record.dataset_id == new.id
    workspace.datasets.rename("planted", "second")
    workspace.restore(workspace.trash.items()[0].id)
    record = workspace.runs.open(run.id).record
    assert (record.name, record.dataset_id) == ("Mine", old.id)


@pytest.mark.parametrize("fixture", ["format-1-layers", "format-2"])
def test_renaming_an_older_run_changes_only_its_name(tmp_path, fixture):
    runs = Workspace(shutil.copytree(Path(__file__).with_name(fixture), tmp_path / "old")).runs
    before = runs.open(runs.own_ids()[0]).record
    assert runs.rename(before.id, "Mine").record == before.model_copy(update={"name": "Mine"})


def test_waiting_jobs_are_named_before_a_deletion(workspace, run):
    queue = Queue(workspace)
    training = queue.add(Train.of(tiny.recipe("random", None)))
    measuring = queue.add(MeasureFaithfulness(run_id=run.id, split="dev"))
    (said,) = dependents.of_runs(workspace, [run.id])
    assert measuring.title in said and training.title not in said
    said = dependents.of_dataset(workspace, "planted")[-1]
    assert said.startswith("2 unfinished jobs") and training.title in said
    measuring.cancel()
    assert dependents.of_runs(workspace, [run.id]) == []


def test_a_deleted_run_is_shown_by_its_title(workspace, run):
    workspace.runs.rename(run.id, "Second try")
    assert "Second try" in command("delete", "run", run.id, "--yes").stderr
    assert command("trash", "--json")[0]["title"].startswith("Second try")
