"""Corrections, the trash, caches, read-only serving, and what a bad disk or file may cost."""

import errno
import shutil
from pathlib import Path

import numpy as np
import pytest

import rationale
from rationale.actions.datasets import GetDataset
from rationale.actions.load import Load
from rationale.errors import RationaleError
from rationale.jobs.queue import Queue
from rationale.operations import applying, disk_use, doctor, explaining, playground
from rationale.reports import groups
from rationale.training.observer import Observer
from rationale.workspace import transfer
from rationale.workspace.edits import correction
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.data.importers.test_importing import EXAMPLES
from tests.workspace.undoing import undo

NOTE = {"scene": "{}", "link": {}, "remark": "Look.", "tag": "", "starred": False}


def contents(workspace):
    files = (
        path for path in workspace.home.rglob("*") if path.is_file() and path.suffix != ".lock"
    )
    return {path: path.read_bytes() for path in files}


def evidence(workspace):
    return workspace.dataset("planted").split("dev")[1].evidence.tolist()


def test_corrections_lie_over_the_original_and_are_undone_one_by_one(workspace):
    run, document = (
        tiny.train(workspace, "random", None),
        workspace.dataset("planted").split("dev")[1],
    )
    before, original = contents(workspace), evidence(workspace)
    everything = np.ones(len(document), bool)
    for marks in (everything, ~everything, None):
        workspace.corrections.add("planted", correction("dev", document, marks))
    assert evidence(workspace) == original and not run.is_stale(workspace.dataset("planted"), "dev")
    undo(workspace, "planted", "dev", document.id)
    assert not any(evidence(Workspace()))
    undo(workspace, "planted", "dev", document.id)
    assert all(evidence(workspace)) and before.items() <= contents(workspace).items()
    (group,) = groups.group([run], workspace.dataset("planted"))
    assert group.metric("dev", "map")[1] > run.metrics("dev")["map"]
    assert group.metric("test", "map")[1] == run.metrics("test")["map"]


def test_a_dataset_replaced_under_its_runs_and_corrections_fools_neither(workspace):
    run, old = tiny.train(workspace, "random", None), workspace.dataset("planted")
    document = old.split("dev")[1]
    workspace.corrections.add("planted", correction("dev", document, ~document.evidence))
    new = workspace.datasets.add("planted", old.about, tiny.planted(seed=1), replacing=True)
    assert new.split("dev")[1].corrected is None
    with pytest.raises(RationaleError, match="not the ones that the run"):
        run.evaluate(new, "dev")
    assert run.metrics("dev")["map"] > 0


def test_replacing_a_dataset_names_the_runs_and_jobs_that_need_it(workspace, capsys):
    tiny.train(workspace, "random", None)
    Queue(workspace).add(GetDataset(dataset="planted"))
    choices = {"name": "planted", "positive": "positive", "split": "test", "replace": True}
    rationale.import_dataset(workspace, EXAMPLES / "doccano.jsonl", **choices)
    said = capsys.readouterr().err
    assert "1 run can show metrics but no documents" in said and "1 unfinished job" in said


def test_whatever_is_deleted_comes_back_whole(workspace):
    run, id = tiny.train(workspace, "random", None), workspace.notes.add(**NOTE)
    before, notes = contents(workspace), workspace.notes.all()
    items = [
        workspace.runs.delete(run.id),
        workspace.datasets.delete("planted"),
        workspace.notes.delete(id),
    ]
    assert not (
        workspace.runs.of("planted") or "planted" in workspace.datasets or workspace.notes.all()
    )
    for item in items:
        workspace.restore(item.id)
    assert workspace.notes.all() == notes and not workspace.trash.items()
    assert [path for path, content in before.items() if path.read_bytes() != content] == [
        workspace.home / "notes.sqlite"
    ]
    with pytest.raises(RationaleError, match="comes with Rationale"):
        workspace.runs.delete("fce-random-s1")


def test_caches_are_cleared_only_when_idle_and_nothing_else_goes(workspace, encoders):
    run = tiny.train(workspace, "weighted", encoders["roberta"])
    with workspace.using_caches(), pytest.raises(RationaleError, match="is using the caches"):
        disk_use.clear_caches(workspace)
    assert any(use.bytes for use in disk_use.disk_use(workspace) if use.is_cache)
    disk_use.clear_caches(workspace)
    assert not any(use.bytes for use in disk_use.disk_use(workspace) if use.is_cache)
    assert applying.apply(workspace, run, "planted").metrics("test") == run.metrics("test")


def test_read_only_is_enforced_in_the_core(workspace, encoders, monkeypatch, tmp_path):
    run, note = tiny.train(workspace, "bigru", encoders["roberta"]), workspace.notes.add(**NOTE)
    dataset, job = workspace.dataset("planted"), Queue(workspace).add(GetDataset(dataset="fce"))
    item = workspace.notes.delete(workspace.notes.add(**NOTE))
    transfer.pack(workspace.runs, run, tmp_path / "run.zip")
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    before = contents(workspace)
    for action in (
        lambda: rationale.train(workspace, dataset="planted", variant="random"),
        lambda: playground.watch_training(dataset, tiny.recipe("mean", encoders["roberta"])),
        lambda: rationale.import_dataset(workspace, EXAMPLES / "thesis.json", name="mine"),
        lambda: rationale.add_scores(workspace, dataset="planted", split="dev", scores={}),
        lambda: rationale.explain(workspace, run.id, dataset="planted"),
        lambda: explaining.measure_faithfulness(workspace, run, "dev"),
        lambda: applying.apply(workspace, run, "planted"),
        lambda: Load(source=encoders["roberta"], dataset="planted").run(workspace, Observer()),
        lambda: transfer.load(workspace.runs, tmp_path / "run.zip"),
        lambda: workspace.dataset("fce"),
        lambda: workspace.runs.delete(run.id),
        lambda: workspace.datasets.delete("planted"),
        lambda: workspace.restore(item.id),
        lambda: workspace.trash.forget(item),
        lambda: workspace.notes.add(**NOTE),
        lambda: workspace.notes.star(note, True),
        lambda: workspace.notes.delete(note),
        lambda: workspace.corrections.choose_reference(dataset, "majority"),
        lambda: Queue(workspace).submit(GetDataset(dataset="fce")),
        job.cancel,
        lambda: disk_use.clear_caches(workspace),
    ):
        with pytest.raises(RationaleError, match="read-only"):
            action()
    assert run.evaluate(dataset, "dev") and workspace.notes.all() and contents(workspace) == before


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_nothing_gives_a_message_and_loses_nothing(
    workspace, encoders, monkeypatch, code
):
    def refuse(*arguments, **options):
        raise OSError(code, "The disk says no")

    tiny.train(workspace, "weighted", encoders["roberta"], epochs=1)  # fills the feature cache
    before = contents(workspace)
    monkeypatch.setattr(Path, "replace" if code == errno.ENOSPC else "mkdir", refuse)
    for action in (
        lambda: tiny.train(workspace, "weighted", encoders["roberta"]),
        lambda: tiny.train(workspace, "random", None),
        lambda: rationale.import_dataset(workspace, EXAMPLES / "thesis.json", name="mine"),
        lambda: workspace.corrections.choose_reference(workspace.dataset("planted"), "majority"),
        lambda: Queue(workspace).add(GetDataset(dataset="fce")),
    ):
        with pytest.raises(RationaleError, match="could not be written: The disk says no"):
            action()
    assert contents(workspace) == before


def test_the_doctor_names_each_damaged_thing_and_the_rest_still_opens(workspace):
    kept, broken = (tiny.train(workspace, "random", None, seed=seed) for seed in (1, 2))
    shutil.copytree(workspace.home / "datasets" / "planted", workspace.home / "datasets" / "cut")
    for path in (
        broken.folder / "run.json",
        workspace.home / "notes.sqlite",
        workspace.home / "datasets" / "cut" / "rationale.json",
    ):
        path.write_text("{ half of a file" * 20)
    findings = doctor.examine(Workspace())
    problems = {each.subject: each.found for each in findings if each.state == "problem"}
    assert problems.keys() == {"runs", "notes", "dataset cut"} and broken.id in problems["runs"]
    assert {"device", "workspace", "corpus fce", "version of torch"} <= {
        each.subject for each in findings
    }
    assert [run.id for run in Workspace().runs.of("planted")] == [kept.id]
    assert workspace.about("cut").title == "cut"
