"""Empty, cut and zeroed files are noticed, and a full disk can be freed."""

import errno
import os
import re
import shutil
from pathlib import Path

import pytest

from rationale import atomic
from rationale.data.dataset import About
from rationale.errors import RationaleError
from rationale.operations import damage
from rationale.workspace import dataset_files, transfer
from rationale.workspace.stored import DamageError
from rationale.workspace.workspace import Workspace
from tests import tiny

HARMS = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "half zeroed": lambda content: content[: len(content) // 2].ljust(len(content), b"\0"),
}
FILES = (
    *("runs/*/*", "datasets/*/rationale.json", "datasets/*/*/*.arrow"),
    *("corrections/[kd]*.json", "notes.sqlite"),  # not those of the dataset in the trash
)


@pytest.fixture(autouse=True)
def _nothing_shipped(monkeypatch, tmp_path):
    """Each search would otherwise open all the shipped runs again."""
    monkeypatch.setattr("rationale.locations.SHIPPED_RUNS", tmp_path / "none")
    monkeypatch.setattr("rationale.locations.SHIPPED_DATA", tmp_path / "none")


def copied(name, target):
    return Workspace(shutil.copytree(Path(__file__).with_name(name), target))


@pytest.mark.parametrize(
    ("fixture", "harm"),
    [
        *(("format-1-layers", harm) for harm in ("emptied", "half zeroed")),
        *(("format-2", harm) for harm in ("cut", "zeroed", "half zeroed")),
    ],
)
def test_each_damaged_file_is_found_and_the_advice_mends_the_workspace(tmp_path, fixture, harm):
    sound = copied(fixture, tmp_path / "sound")
    assert damage.find(sound) == []
    files = [path.relative_to(sound.home) for each in FILES for path in sound.home.glob(each)]
    assert len(files) > 10
    for number, file in enumerate(files):
        if (fixture, harm, file.suffix) == ("format-1-layers", "half zeroed", ".safetensors"):
            continue  # format 1 kept no checksum of the weights
        workspace = copied(fixture, tmp_path / str(number))
        (workspace.home / file).write_bytes(HARMS[harm]((workspace.home / file).read_bytes()))
        faults = damage.find(workspace)
        assert faults and all("rationale doctor --repair" in each.advice for each in faults), file
        if file.parts[0] == "runs":
            with pytest.raises(RationaleError, match=re.escape(file.name)):
                transfer.pack(workspace.runs, workspace.runs.open(file.parts[1]), tmp_path / "zip")
        assert len(list(damage.repair(workspace))) == 1, file
        assert damage.find(workspace) == []
    assert not (tmp_path / "zip").exists()


def test_a_dataset_opens_again_once_its_damaged_corrections_are_set_aside(tmp_path):
    workspace = copied("format-1-layers", tmp_path / "home")
    (workspace.home / "corrections" / "kept.json").write_text('{"format":1,"corr')
    with pytest.raises(DamageError, match="rationale doctor"):
        workspace.dataset("kept")
    list(damage.repair(workspace))
    assert not workspace.dataset("kept").split("dev").corrected
    assert [path.read_text() for path in workspace.damaged.iterdir()] == ['{"format":1,"corr']


def test_a_split_without_checksums_never_opens_with_only_its_first_batches(tmp_path):
    documents = [tiny.document("a film", 0, id=str(number)) for number in range(3000)]
    record = dataset_files.write(tmp_path, "id", About(title="Long"), {"dev": documents})
    record = record.model_copy(update={"checksums": {}})  # as in format 1
    assert len(dataset_files.read_splits(tmp_path, record)["dev"]) == 3000
    (path,) = tmp_path.glob("dev/*.arrow")
    content = path.read_bytes()
    for kept in range(0, len(content), len(content) // 40):
        path.unlink()
        path.write_bytes(content[:kept].ljust(len(content), b"\0"))
        with pytest.raises(DamageError):
            dataset_files.read_splits(tmp_path, record)


def test_every_file_is_synced_before_the_rename_and_its_folder_after(tmp_path, monkeypatch):
    target, synced = tmp_path / "target", {}
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.update({os.fstat(file).st_ino: target.exists()})
    )
    with atomic.writing(target) as draft:
        (draft / "inner").mkdir(parents=True)
        (draft / "inner" / "file").write_text("content")
    assert synced[(target / "inner" / "file").stat().st_ino] is False
    assert synced[tmp_path.stat().st_ino] is True


@pytest.mark.parametrize("for_good", [False, True])
def test_deleting_needs_no_free_space(tmp_path, monkeypatch, for_good):
    workspace = copied("format-1-layers", tmp_path / "home")
    (run,), open_file, make_folder = workspace.runs.of("kept"), Path.open, os.mkdir

    def refuse_if(needs_space):
        if needs_space:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(
        Path,
        "open",
        lambda path, mode="r", *a, **k: (
            refuse_if("r" not in mode) or open_file(path, mode, *a, **k)
        ),
    )
    monkeypatch.setattr(
        os, "mkdir", lambda path, *a: refuse_if(not Path(path).exists()) or make_folder(path, *a)
    )
    with pytest.raises(RationaleError, match="No space left"):
        workspace.runs.rename(run.id, "Any name")
    for store, id in ((workspace.runs, run.id), (workspace.datasets, "kept")):
        (store.delete_for_good if for_good else store.delete)(id)
    for item in workspace.trash.items():
        workspace.forget(item)
    assert not any(workspace.home.rglob("*.parquet")) and not any(workspace.home.rglob("*.arrow"))
