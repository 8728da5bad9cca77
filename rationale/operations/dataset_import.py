"""Bring a user's dataset into the workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rationale import access
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset
from rationale.data.document import UNION, Document
from rationale.data.importers import building, names
from rationale.data.importers.building import Built
from rationale.data.importers.choices import FORMATS, Choices
from rationale.data.importers.reading import Source, name_of
from rationale.data.importers.record import Account
from rationale.data.tables.questions import listed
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
    are_kept = built.account.format == "rationale" and _marks(old.splits) <= _marks(built.splits)
    if not are_kept or workspace.corrections.read(name).decisions:  # no export holds decisions
        raise RationaleError(
            f"{name} holds your {marks}, which would not apply to its replacement. Choose another "
            "name, or agree to move them to the trash with it.",
            "trash_marks",
        )


def _marks(splits: Mapping[str, Sequence[Document]]) -> set[tuple[object, ...]]:
    """Return each annotator's marks and each correction, with the text that they lie on."""
    return {
        (split, part.id, part.text, who, marks.tobytes())
        for split, documents in splits.items()
        for document in documents
        for part in document.segments
        for who, marks in [*part.annotations.items(), (None, part.corrected)]
        if marks is not None
    }


def import_dataset(
    workspace: Workspace,
    source: Source,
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
    account = built.account
    observer.progress("Storing the dataset", 0, 1)
    if not trash_marks:
        check_marks(workspace, name, built)
    dataset = workspace.datasets.add(
        name,
        about(built, name, shown_as or name_of(source)),
        built.splits,
        replacing=replacing,
        reference=account.header.get("reference", UNION),
        annotator_names=account.header.get("annotator_names"),
    )
    observer.progress(summary(account), 1, 1)
    for notice in account.notices:
        observer.notice(notice)
    return dataset


def about(built: Built, name: str, source: str | Path) -> About:
    """Return what an export says of its dataset, or else what the import found."""
    if "about" in built.account.header:
        exported: About = built.account.header["about"]
        return replace(exported, title=name)
    query = built.account.found.get("query_column") or ""
    return About(
        title=name,
        description=f"Imported from {Path(source).name}.",
        query_name=query.capitalize() if names.rank(query, "query") else About.query_name,
        **vars(built.task),
    )


def summary(account: Account) -> str:
    """Return a sentence that says how the source was read."""
    found = [
        f"{role} from “{account.found[k]}”" for k, role in _ROLES.items() if account.found.get(k)
    ]
    parts = [f"Read as {FORMATS[account.format]}", *found]
    kept = f" Kept as metadata: {listed(sorted(account.kept))}." if account.kept else ""
    return f"{', '.join(parts)}.{kept}"


def preview(source: str | Path, account: Account, shown_as: str | None = None) -> Built:
    """Return the first documents. Even if this fails, `account` holds what was found."""
    access.require_writing("Importing")
    return building.preview(source, account, shown_as)
