"""Bring a user's dataset into the workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rationale import access
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset
from rationale.data.document import UNION, Document
from rationale.data.importers import building
from rationale.data.importers.building import Built
from rationale.data.importers.choices import Choices
from rationale.data.importers.columns import names
from rationale.data.importers.reading import FORMATS
from rationale.data.importers.record import Reading
from rationale.errors import RationaleError
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

_ROLES = {
    "text_column": "text",
    "query_column": "query",
    "label_column": "label",
    "evidence_column": "evidence",
    "query_evidence_column": "the query's evidence",
    "id_column": "id",
    "annotator_column": "annotator",
}


def check_name(workspace: Workspace, name: str, replacing: bool) -> None:
    access.require_writing("Importing")
    if name in CORPORA:
        raise RationaleError(f"{name} is the name of a built-in dataset. Choose another name.")
    workspace.datasets.check_name(name, replacing=replacing)


def check_marks(workspace: Workspace, name: str, built: Built) -> None:
    """Refuse to replace a dataset whose corrections or annotations the new one lacks."""
    marks = workspace.own_marks(name) if name in workspace.datasets else ""
    if not marks:
        return
    old = workspace.datasets.open(name)
    if built.reading.format != "rationale" or not _marks(old.splits) <= _marks(built.splits):
        raise RationaleError(
            f"{name} holds your {marks}, which would not apply to its replacement. Choose another "
            "name, or agree to move them to the trash with it (--trash-marks)."
        )


def _marks(splits: Mapping[str, Sequence[Document]]) -> set[tuple[object, ...]]:
    """Return each annotator's marks and each correction, with the text that they lie on."""
    return {
        (split, part.id, part.text, who, marks.tobytes())
        for split, documents in splits.items()
        for document in documents
        for part in filter(None, (document, document.query_part))
        for who, marks in [*part.annotations.items(), (None, part.corrected)]
        if marks is not None
    }


def import_dataset(
    workspace: Workspace,
    source: str | Path,
    name: str,
    choices: Choices,
    observer: Observer,
    *,
    replacing: bool = False,
    trash_marks: bool = False,
    shown_as: str | None = None,
) -> Dataset:
    """Store the source as a dataset. One that it replaces goes to the trash once this is whole."""
    check_name(workspace, name, replacing)
    built = building.build(source, choices, observer.progress, shown_as)
    reading = built.reading
    observer.progress("Storing the dataset", 0, 1)
    if not trash_marks:
        check_marks(workspace, name, built)
    dataset = workspace.datasets.add(
        name,
        about(built, name, shown_as or source),
        built.splits,
        replacing=replacing,
        reference=reading.header.get("reference", UNION),
        annotator_names=reading.header.get("annotator_names"),
    )
    observer.progress(summary(reading), 1, 1)
    for notice in reading.notices:
        observer.notice(notice)
    return dataset


def about(built: Built, name: str, source: str | Path) -> About:
    """Return what an export says of its dataset, or else what the import found."""
    if "about" in built.reading.header:
        exported: About = built.reading.header["about"]
        return replace(exported, title=name)
    query = built.reading.found.get("query_column") or ""
    return About(
        title=name,
        description=f"Imported from {Path(source).name}.",
        query_name=query.capitalize() if names.rank(query, "query") else About.query_name,
        **vars(built.task),
    )


def summary(reading: Reading) -> str:
    """Return a sentence that says how the source was read."""
    found = [
        f"{role} from “{reading.found[k]}”" for k, role in _ROLES.items() if reading.found.get(k)
    ]
    format = (
        FORMATS.get(reading.format, reading.format)
        .replace("A table", "a table")
        .replace("The ", "the ")
    )
    return f"Read as {format}{', with ' * bool(found)}{', '.join(found)}."


def preview(source: str | Path, reading: Reading, shown_as: str | None = None) -> Built:
    """Return the first documents. Even if this fails, `reading` holds what was found."""
    access.require_writing("Importing")
    return building.preview(source, reading, shown_as)
