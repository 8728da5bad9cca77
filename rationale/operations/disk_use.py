"""Measure the workspace's disk use, and clear what can be made again."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.workspace.workspace import Workspace

_ABANDONED_AFTER_SECONDS = 3600


@dataclass(frozen=True)
class Use:
    title: str
    bytes: int
    is_cache: bool


def _caches(workspace: Workspace) -> dict[str, Path]:
    return {
        "Encoded features": workspace.features,
        "Saved epochs of unfinished trainings": workspace.unfinished,
        "Downloads": workspace.downloads,
        "Uploads": workspace.uploads,
    }


def disk_use(workspace: Workspace) -> list[Use]:
    home = workspace.home
    kept = {
        "Datasets and corrections": [home / "datasets", home / "corrections"],
        "Runs": [home / "runs", home / "faithfulness"],
        "Notes": [workspace.notes.path],
        "Jobs": [workspace.jobs],
        "Trash": [workspace.trash.folder],
    }
    rare = {"Language models' answers": workspace.answers, "Damaged files": workspace.damaged}
    kept |= {title: [path] for title, path in rare.items() if path.exists()}
    return [
        *(Use(title, sum(map(_bytes, paths)), False) for title, paths in kept.items()),
        *(Use(title, _bytes(path), True) for title, path in _caches(workspace).items()),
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


def clear_caches(workspace: Workspace, *, has_active_jobs: bool = False) -> None:
    """Remove the caches, and the drafts that killed processes left behind."""
    access.require_writing("Clearing caches")
    if has_active_jobs or workspace.is_in_use():
        raise RationaleError("A job or a command is using the caches. Wait for it, or cancel it.")
    with atomic.explained(workspace.home):
        for path in _caches(workspace).values():
            if path.exists():
                shutil.rmtree(path)
        for pattern in ("", "*/", "*/*/"):
            for draft in workspace.home.glob(f"{pattern}{atomic.DRAFT}*"):
                if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(draft)
