"""Bring a user's dataset into the workspace."""

from dataclasses import replace
from pathlib import Path

from rationale import access
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset
from rationale.data.document import UNION
from rationale.data.importers import building
from rationale.data.importers.choices import Choices
from rationale.data.importers.record import Reading
from rationale.errors import RationaleError
from rationale.training.observer import Observer
from rationale.workspace.corrections import correction
from rationale.workspace.workspace import Workspace

_PREVIEWED = 2000


def check_name(workspace: Workspace, name: str, replacing: bool) -> None:
    access.require_writing("Importing")
    if name in CORPORA:
        raise RationaleError(f"{name} is the name of a built-in dataset. Choose another name.")
    workspace.datasets.check_name(name, replacing=replacing)


def import_dataset(
    workspace: Workspace,
    source: str | Path,
    name: str,
    choices: Choices,
    observer: Observer,
    *,
    replacing: bool = False,
    shown_as: str | None = None,
) -> Dataset:
    """A dataset that is replaced goes to the trash, and only once the new one is whole."""
    check_name(workspace, name, replacing)
    built = building.build(source, choices, observer.progress, shown_as)
    reading = built.reading
    description = f"Imported from {Path(shown_as or source).name}."
    about = About(title=name, description=description, classes=built.classes)
    about = replace(reading.header.get("about", about), title=name)
    observer.progress("Storing the dataset", 0, 1)
    corrections = [
        correction(split, each, each.corrected)
        for split, documents in built.splits.items()
        for each in documents
        if each.corrected is not None
    ]
    originals = {
        split: [
            each if each.corrected is None else replace(each, corrected=None) for each in documents
        ]
        for split, documents in built.splits.items()
    }
    dataset = workspace.datasets.add(name, about, originals, replacing=replacing)
    if corrections:
        workspace.corrections.add(name, *corrections)
    if (reference := reading.header.get("reference", UNION)) != UNION:
        workspace.corrections.choose_reference(dataset, reference)
    observer.progress(f"Read as {reading.format}. {roles(reading)}".strip(), 1, 1)
    for notice in reading.notices:
        observer.notice(notice)
    return workspace.datasets.open(name)


def roles(reading: Reading) -> str:
    found = [f"{role} from “{column}”" for role, column in reading.roles.items() if column]
    return f"Columns: {', '.join(found)}." if found else ""


def preview(
    source: str | Path, reading: Reading, shown_as: str | None = None
) -> list[building.Entry]:
    """The first documents. Even if this fails, `reading` holds what was detected."""
    access.require_writing("Importing")
    return building.read(source, reading, shown_as=shown_as, limit=_PREVIEWED)
