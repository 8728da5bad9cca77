"""A frozen training shows a first look, which changes nothing and leaves nothing behind."""

import subprocess
import sys

import pytest

from rationale.errors import RationaleError
from rationale.operations import first_look
from rationale.reports import groups
from rationale.training.observer import Observer
from rationale.workspace.run import SCORES, WEIGHTS
from rationale.workspace.workspace import Workspace
from tests import tiny


@pytest.fixture(autouse=True)
def worthwhile(monkeypatch):
    """Let the 52 planted documents be enough for a first look."""
    monkeypatch.setattr(first_look, "_SIZES", {"train": (4, 8, 10_000), "dev": (2, 3, 10_000)})
    monkeypatch.setattr(first_look, "_WORTHWHILE_SECONDS", 0)


def litter(workspace):
    return list(workspace.home.glob(".first-looks/*"))


def test_a_first_look_is_no_run_and_gives_way_to_one_of_its_id(workspace, encoders):
    seen, said = [], []

    def look(id):
        (run,) = workspace.first_looks.of(workspace.dataset("planted").id)
        seen.append(run.id)
        assert run.id == id and run.is_first_look and "First look" in groups.title(run)
        assert "only 8 documents" in run.metrics("dev").notices[-1]
        assert len(run.predictions("dev")) == 3
        assert id not in workspace.runs and not workspace.runs.of("planted")
        with pytest.raises(RationaleError, match="There is no run"):
            workspace.runs.open(id)

    observer = Observer(first_look=look, say=said.append)
    run = tiny.train(workspace, "mean", encoders["roberta"], observer)
    assert seen == [run.id] and not run.is_first_look and len(run.predictions("dev")) == 10
    assert run.id in said[0] and "MAP" in said[0]
    assert not workspace.first_looks.all() and not litter(workspace)

    tiny.train(workspace, "weighted", encoders["roberta"], observer)  # all is encoded by now
    assert len(seen) == 1


def test_the_run_is_the_same_to_the_bit_without_it(workspace, encoders, tmp_path, monkeypatch):
    other, looks, runs = Workspace(tmp_path / "other"), [], []
    tiny.add_planted(other)
    for home, seconds in ((workspace, 0), (other, 1e9)):
        monkeypatch.setattr(first_look, "_WORTHWHILE_SECONDS", seconds)
        options = {"epochs": 1, "batch_size": 200, "annotated_size": 2}
        observer = Observer(first_look=looks.append)
        runs += [tiny.train(home, "evidence-rate-guided", encoders["roberta"], observer, **options)]
    assert looks == [runs[0].id]
    for name in (WEIGHTS, SCORES.format("dev"), SCORES.format("test")):
        assert (runs[0].folder / name).read_bytes() == (runs[1].folder / name).read_bytes()


@pytest.mark.parametrize("end", [KeyboardInterrupt, RationaleError])
def test_a_cancelled_or_failed_training_takes_it_away(workspace, encoders, end):
    def stop(stage, done, total):
        if workspace.first_looks.all():
            raise end("Stopped.")

    with pytest.raises(end):
        tiny.train(workspace, "mean", encoders["roberta"], Observer(progress=stop))
    assert not litter(workspace) and not workspace.runs.of("planted")


def test_that_of_a_killed_training_is_not_shown_and_is_swept_up(workspace, encoders):
    run = tiny.train(workspace, "mean", encoders["roberta"], epochs=1)
    killed = (
        "import os, shutil, sys\n"
        "from rationale.workspace.workspace import Workspace\n"
        "looks = Workspace(sys.argv[1]).first_looks\n"
        "with looks.keeping('killed') as folder:\n"
        "    shutil.copytree(sys.argv[2], folder)\n"
        "    os._exit(len(looks.all()))"
    )
    command = [sys.executable, "-c", killed, workspace.home, run.folder]
    assert subprocess.run(command, check=False).returncode == 1
    assert litter(workspace) and not workspace.first_looks.all()
    tiny.train(workspace, "mean", encoders["roberta"], epochs=1)
    assert not litter(workspace)


def test_long_documents_make_a_smaller_sample_of_every_class():
    documents = tiny.planted_classes()["train"]
    words = sum(map(len, documents))
    assert len(first_look._few(documents, 2, 30, words)) == 30
    assert len(first_look._few(documents, 2, 30, words // 2 + 1)) == 24
    assert sorted(each.label for each in first_look._few(documents, 2, 30, 1)) == [0, 1, 2]
