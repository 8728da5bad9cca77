"""Measure the workspace's disk use, and clear what can be made again."""

import os
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.training import cache
from rationale.workspace import ownership
from rationale.workspace.workspace import Workspace

SAVED_EPOCHS = "Saved epochs of unfinished trainings"
_ABANDONED_AFTER_SECONDS = 3600


@dataclass(frozen=True)
class Part:
    title: str
    bytes: int
    is_cache: bool


def _caches(workspace: Workspace, needed: Collection[Path]) -> dict[str, list[Path]]:
    uploads = ownership.with_receipts(workspace.uploads)
    return {
        "Encoded features": ownership.features(workspace.features),
        "Downloads": ownership.with_receipts(workspace.downloads),
        "Uploads": [each for each in uploads if not any(f.is_relative_to(each) for f in needed)],
    }


def disk_use(workspace: Workspace, needed: Collection[Path] = ()) -> list[Part]:
    """Return the size of each part. Uploads that hold a `needed` file count with the jobs."""
    home, caches = workspace.home, _caches(workspace, needed)
    waiting = set(ownership.with_receipts(workspace.uploads)) - set(caches["Uploads"])
    kept = {
        "Datasets and corrections": [*ownership.datasets(home / "datasets"), home / "corrections"],
        "Runs": [*ownership.runs(home / "runs"), home / "faithfulness"],
        "Notes": [workspace.notes.path],
        "Jobs": [workspace.jobs, *waiting],
        "Trash": [item.path for item in workspace.trash.items()],
        SAVED_EPOCHS: ownership.saved_epochs(workspace.unfinished),
    }
    rare = {"Language models' answers": workspace.answers, "Damaged files": workspace.damaged}
    kept |= {title: [path] for title, path in rare.items() if path.exists()}
    return [
        Part(title, sum(map(_bytes, paths)), is_cache=title in caches)
        for title, paths in (kept | caches).items()
    ]


def _bytes(path: Path) -> int:
    total = 0
    for file in [path, *(Path(root, name) for root, _, names in os.walk(path) for name in names)]:
        with suppress(OSError):  # a job may have just renamed it
            total += file.stat().st_size if file.is_file() else 0
    return total


def free_bytes(workspace: Workspace) -> int:
    return shutil.disk_usage(
        next(each for each in (workspace.home, *workspace.home.parents) if each.exists())
    ).free


def size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"


def clear_caches(workspace: Workspace, needed: Collection[Path] = ()) -> None:
    """Remove the caches, except `needed` files, and the drafts that killed processes left."""
    _require_idle(workspace)
    with atomic.explained(workspace.home):
        remove_leftovers(workspace)
        for paths in _caches(workspace, needed).values():
            for path in paths:
                atomic.remove(path)
                atomic.receipt(path).unlink(missing_ok=True)
        for draft in ownership.drafts(workspace.home):
            with suppress(FileNotFoundError):  # it has just been finished
                if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(draft)


def remove_leftovers(workspace: Workspace) -> None:
    """Remove what nothing reads: an earlier release's features, and killed jobs' first looks."""
    workspace.first_looks.remove_abandoned()
    older = tuple(f"v{number}-" for number in range(1, cache.FORMAT))
    for folder in ownership.features(workspace.features):
        if folder.is_dir() and folder.name.startswith(older):
            shutil.rmtree(folder, ignore_errors=True)


def discard_saved_epochs(workspace: Workspace) -> None:
    """Make every unfinished training start again from its first epoch."""
    _require_idle(workspace)
    for path in ownership.saved_epochs(workspace.unfinished):
        atomic.remove(path)


def _require_idle(workspace: Workspace) -> None:
    access.require_writing("Clearing caches")
    if workspace.is_in_use():
        raise RationaleError("A job or a command is using the caches. Wait for it, or cancel it.")
