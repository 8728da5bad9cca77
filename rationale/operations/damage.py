"""Find the damaged files of a workspace, and move them out of the way."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rationale import access, atomic
from rationale.data.corpora import CORPORA
from rationale.errors import RationaleError
from rationale.workspace.run import FAITHFULNESS, REMARKS
from rationale.workspace.stored import WAY_OUT, DamageError
from rationale.workspace.workspace import Workspace

# A run is of use without these files of its own.
_DISPENSABLE = tuple(name.format("*") for name in (FAITHFULNESS, REMARKS))


@dataclass(frozen=True)
class Fault:
    subject: str
    found: str
    advice: str = ""
    path: Path | None = None  # what `repair` moves


def subject_of(dataset_name: str) -> str:
    return f"{'corpus' if dataset_name in CORPORA else 'dataset'} {dataset_name}"


def find(workspace: Workspace) -> list[Fault]:
    """Read everything that is stored, and return what cannot be used."""
    faults = [_fault(workspace, "trash", error) for error in workspace.trash.problems()]
    for subject, check in _checks(workspace):
        try:
            check()
        except RationaleError as error:
            faults.append(_fault(workspace, subject, error))
    return faults


def repair(workspace: Workspace) -> Iterator[str]:
    """Move damaged runs and datasets to the trash, and other files to `damaged/`. Say which."""
    access.require_writing("Repairing")
    # One fault can hide another, as a damaged dataset hides its damaged corrections.
    while paths := {each.path for each in find(workspace) if each.path and each.path.exists()}:
        for path in sorted(paths):
            if path.parent.parent == workspace.home and path.parent.name in ("runs", "datasets"):
                item = workspace.trash.take(
                    "run" if path.parent.name == "runs" else "dataset", path
                )
                yield f"Moved the {item} to the trash."
            else:
                target = workspace.damaged / f"{time.time_ns():x}-{path.name}"
                with atomic.explained(target):
                    target.parent.mkdir(exist_ok=True)
                    path.rename(target)
                yield f"Moved {path} to {target}."


def _checks(workspace: Workspace) -> Iterator[tuple[str, Callable[[], object]]]:
    for id in workspace.runs.ids():
        yield "runs", partial(workspace.runs.check, id)
    yield "notes", workspace.notes.check
    for entry in workspace.datasets.entries():
        yield subject_of(entry.name), partial(workspace.datasets.check, entry.id)


def _fault(workspace: Workspace, subject: str, error: RationaleError) -> Fault:
    if not isinstance(error, DamageError):
        return Fault(subject, str(error))
    found = str(error).removesuffix(WAY_OUT).strip()
    if not error.path.is_relative_to(workspace.home):
        return Fault(subject, found, "It came with Rationale. Install Rationale again.")
    store, *inner = error.path.relative_to(workspace.home).parts
    path, loss = error.path, "sets the file aside"
    if store in ("runs", "datasets", "trash") and not any(map(path.match, _DISPENSABLE)):
        path = workspace.home / store / inner[0]
        loss = "sets the item aside" if store == "trash" else f"moves {inner[0]} to the trash"
    elif store == "corrections":
        if _is_foreign(path):
            return Fault(subject, found, "Move it, or set RATIONALE_HOME to a folder of its own.")
        loss = "sets the corrections aside, and leaves the dataset as it came"
    advice = (
        f"Put back a sound copy if you have one. If not, this {loss}: rationale doctor --repair"
    )
    return Fault(subject, found, advice, path)


def _is_foreign(path: Path) -> bool:
    """Return whether a file is whole JSON without our format version, which no crash leaves."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return not (isinstance(content, dict) and "format" in content)
