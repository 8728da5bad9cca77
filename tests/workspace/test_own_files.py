"""In a workspace that is also a project's folder, only what Rationale wrote is touched."""

import io
import os
import sqlite3
from contextlib import closing

import pytest

from rationale.actions.import_dataset import ImportDataset
from rationale.data.corpora import fetch
from rationale.errors import RationaleError
from rationale.jobs.queue import Queue, Status
from rationale.operations import damage
from rationale.ui.widgets import uploads
from tests import tiny
from tests.commands import command

THEIRS = (
    *("features/tfidf.npy", "features/v1-bigrams/all.npy", "unfinished/chapter.safetensors"),
    *("downloads/paper.pdf", "downloads/fce_v2.1.bea19.tar.gz", "uploads/20240101/data.csv"),
    *("runs/first/run.json", "runs/first/metrics.json", "runs/first/weights.safetensors"),
    *("runs/board/events.out", "datasets/raw/train.csv", "datasets/imdb/dataset_dict.json"),
    *("trash/old/notes.txt", "jobs/first/submit.sh", "corrections/sample-essays.json"),
    *(".draft-chapter/text.tex", "thesis/.draft-2/text.tex"),
)
CONTENT = '{"id": "mine", "status": "COMPLETED"}'


@pytest.fixture(autouse=True)
def _no_shipped_runs(monkeypatch, tmp_path):
    monkeypatch.setattr("rationale.locations.SHIPPED_RUNS", tmp_path / "none")


def write(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(CONTENT)
    os.utime(path.parent, (0, 0))
    return path


@pytest.fixture
def project(workspace):
    """The workspace, with the user's files in it. They must all outlast the test."""
    files = [write(workspace.home / name) for name in THEIRS]
    with closing(sqlite3.connect(workspace.notes.path)) as database:
        database.execute("CREATE TABLE ideas (text)")
    yield workspace
    assert all(path.read_text() == CONTENT for path in files) and workspace.notes.path.exists()


def upload(workspace, id):
    file = io.BytesIO(b"text,label\n")
    file.name, file.file_id = "reviews.csv", id
    return uploads.saved(workspace, [file])


def test_clearing_removes_our_caches_and_nothing_else(project, monkeypatch):
    monkeypatch.setattr(fetch, "_download", lambda address, target, progress: write(target))
    folder = fetch.obtain({"corpus/ours.txt": "its address"}, project.downloads)
    ours = [
        folder / "corpus/ours.txt",
        upload(project, "0123abcd"),
        write(project.features / f"v1-{'a' * 20}-sentences-fp32" / "index.npz"),
        write(project.home / "runs" / ".draft-0123456789ab" / "run.json"),
    ]
    command("disk", "--clear", "--discard-epochs")
    assert not any(path.exists() for path in ours)


def test_saved_epochs_and_the_uploads_of_unfinished_imports_are_no_cache(workspace):
    epochs = write(workspace.unfinished / f"{'a' * 20}.safetensors")
    files = {state: upload(workspace, state) for state in ("queued", "interrupted", "done")}
    for state, file in files.items():
        job = Queue(workspace).add(ImportDataset(source=str(file), name="mine"))
        job.report(Status(state=state))
    command("disk", "--clear")
    assert [state for state, file in files.items() if file.exists()] == ["queued", "interrupted"]
    assert epochs.exists()
    command("disk", "--discard-epochs")
    assert not epochs.exists()


def test_repairing_moves_our_damaged_run_and_nothing_else(project):
    run = tiny.train(project, "random", None)
    (run.folder / "run.json").write_bytes(b"")
    assert list(damage.repair(project)) == [f"Moved the run {run.id} to the trash."]
    command("trash", "empty", "--yes")
    assert not project.runs.scan().problems and not project.runs.own_ids()


def test_the_users_folders_can_be_neither_deleted_nor_replaced(project):
    about = project.about("planted")
    for action, message in (
        (lambda: command("delete", "run", "first", "--yes", "--for-good"), "no run first"),
        (lambda: command("delete", "dataset", "raw", "--yes"), "not in this workspace"),
        (lambda: project.datasets.add("raw", about, tiny.planted(), replacing=True), "in the way"),
        (lambda: project.datasets.rename("planted", "raw"), "in the way"),
    ):
        with pytest.raises(RationaleError, match=message):
            action()
