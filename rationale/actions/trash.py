"""Delete runs and datasets, and list, restore or empty the trash."""

from dataclasses import dataclass

from rationale import access
from rationale.actions import fields
from rationale.actions.action import CONSENT, Action
from rationale.errors import RationaleError
from rationale.jobs import dependents
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Delete(Action):
    """Move runs or datasets to the trash."""

    command = "delete"

    what: str = option(choices=("run", "dataset"), positional=True)
    name: tuple[str, ...] = option(help="A run's id, or a dataset's name.", positional=True)
    for_good: bool = option(False, "Skip the trash, and free the space at once.")
    yes: bool = option(False, fields.YES)

    def check(self, workspace: Workspace, observer: Observer) -> None:
        access.require_writing("Deleting")
        needs = []
        for name in self.name:  # `own_folder` refuses what cannot be deleted
            if self.what == "run":
                observer.say(f"{name}: {dependents.run_title(workspace.runs.own_folder(name))}.")
            else:
                workspace.datasets.own_folder(name)
                observer.say(f"{workspace.datasets.entry(name).name}:")
                needs += dependents.of_dataset(workspace, name)
        if self.what == "run":
            needs += dependents.of_runs(workspace, self.name)
        for sentence in needs or ["Nothing else depends on this."]:
            observer.say(sentence)
        if not self.yes:
            how = "for good" if self.for_good else "and keep it in the trash"
            raise RationaleError(f"Delete the {self.what} {', '.join(self.name)} {how}?", CONSENT)

    def run(self, workspace: Workspace, observer: Observer) -> None:
        store = workspace.runs if self.what == "run" else workspace.datasets
        for name in dict.fromkeys(self.name):
            if self.for_good:
                store.delete_for_good(name)
            else:
                observer.say(f"To undo this: rationale trash restore {store.delete(name).id}")


@dataclass(frozen=True, kw_only=True)
class ListTrash(Action):
    """List what has been deleted, each with its `id`, `kind`, `name`, `deleted` and `title`."""

    command = "trash"

    def run(self, workspace: Workspace, observer: Observer) -> list[dict[str, object]]:
        return [
            {"id": each.id}
            | each.label.model_dump(mode="json", exclude={"format"})
            | {"title": dependents.run_title(each.content) if each.label.kind == "run" else None}
            for each in workspace.trash.items()
        ]


@dataclass(frozen=True, kw_only=True)
class Restore(Action):
    """Undo a deletion."""

    command = "trash restore"

    id: str = option(help="From: rationale trash", positional=True)

    def run(self, workspace: Workspace, observer: Observer) -> None:
        observer.say(f"Restored the {workspace.restore(self.id)}.")


@dataclass(frozen=True, kw_only=True)
class EmptyTrash(Action):
    """Delete everything in the trash for good."""

    command = "trash empty"

    yes: bool = option(False, fields.YES)

    def check(self, workspace: Workspace, observer: Observer) -> None:
        if (items := workspace.trash.items()) and not self.yes:
            for sentence in dependents.of_trash(workspace, items):
                observer.say(sentence)
            raise RationaleError("Delete them for good?", CONSENT)

    def run(self, workspace: Workspace, observer: Observer) -> None:
        for item in workspace.trash.items():
            workspace.forget(item)
