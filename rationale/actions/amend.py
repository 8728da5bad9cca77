"""Rename something, and take corrections back."""

from dataclasses import dataclass

from rationale.actions import fields
from rationale.actions.action import CONSENT, Action
from rationale.errors import RationaleError
from rationale.options import option
from rationale.training.observer import Observer
from rationale.wording import plural
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Rename(Action):
    """Rename a run, a dataset or an annotator. Ids stay, and so does all that holds one."""

    command = "rename"

    what: str = option(choices=("run", "dataset", "annotator"), positional=True)
    name: str = option(help="A run's id, or a dataset's or annotator's name.", positional=True)
    new_name: str = option(positional=True)
    dataset: str | None = option(None, "An annotator's dataset.")

    def run(self, workspace: Workspace, observer: Observer) -> None:
        if self.what == "run":
            workspace.runs.rename(self.name, self.new_name)
        elif self.what == "dataset":
            workspace.datasets.rename(self.name, self.new_name)
        elif self.dataset is None:
            raise RationaleError("Say whose annotator it is.", "dataset")
        else:
            workspace.corrections.rename_annotator(self.dataset, self.name, self.new_name)
        observer.say(f"Renamed the {self.what} {self.name}.")


@dataclass(frozen=True, kw_only=True)
class Corrections(Action):
    """List the `split` and `id` of the documents whose evidence you corrected, or reset them."""

    command = "corrections"

    dataset: str = fields.dataset_argument()
    split: str | None = option(None, "Only this split.")
    document: str | None = option(None, "Only the document of this id.", metavar="ID")
    reset: bool = option(False, "Bring back their original evidence.")
    yes: bool = option(False, fields.YES)

    def _corrected(self, workspace: Workspace) -> list[dict[str, str]]:
        if self.split is not None:
            workspace.datasets.open(self.dataset).split(self.split)  # refuses an unknown one
        return [
            {"split": split, "id": id}
            for split, id in workspace.corrections.corrected(self.dataset)
            if self.split in (None, split) and self.document in (None, id)
        ]

    def check(self, workspace: Workspace, observer: Observer) -> None:
        if self.reset and not self.yes and (rows := self._corrected(workspace)):
            observer.say(", ".join(f"{row['id']} ({row['split']})" for row in rows))
            raise RationaleError(f"Reset {plural(len(rows), 'document')}?", CONSENT)

    def run(self, workspace: Workspace, observer: Observer) -> list[dict[str, str]]:
        if not (rows := self._corrected(workspace)):
            observer.say("No such document is corrected.")
        elif self.reset:
            workspace.corrections.reset(self.dataset, self.split, self.document)
            observer.say("Reset. In Compare, Undo on a document brings its correction back.")
        return rows
