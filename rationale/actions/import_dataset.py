"""Bring a user's own documents in."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

from rationale.actions.action import LongAction
from rationale.analysis import shortcuts
from rationale.data.dataset import Dataset
from rationale.data.importers.choices import Choices
from rationale.errors import RationaleError
from rationale.jobs import dependents
from rationale.models.encoders import sources
from rationale.operations import dataset_import
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class ImportDataset(LongAction, Choices):
    """Import your own documents. The format and the columns are found from the content.

    The command prints what `data stats` does.
    """

    command = "data import"

    source: object = option(
        help="A file, folder, archive or hub id. In Python also a data frame or `datasets` object.",
        metavar="PATH",
        positional=True,
    )
    name: str = option(help="The new dataset's name.")
    replace: bool = option(False, "Move a dataset of this name to the trash.")
    trash_marks: bool = option(False, "Replace it even with your corrections or annotations.")
    upload: str | None = option(None, hidden=True)  # the file's name, if `source` is a copy of it

    def check(self, workspace: Workspace, observer: Observer) -> None:
        if self.replace and self.name in workspace.datasets.names():
            dataset_import.check_name(workspace, self.name, replacing=True)
            for sentence in dependents.of_dataset(workspace, self.name):
                observer.say(sentence)

    def jobs(self, workspace: Workspace) -> list["ImportDataset"]:
        if not isinstance(self.source, str | Path):
            raise RationaleError("A job can import only a file. Save the data, or import it here.")
        return [replace(self, source=sources.absolute(str(self.source)))]

    def title(self, workspace: Workspace) -> str:
        return f"Import {self.upload or self.source} as {self.name}"

    def run(self, workspace: Workspace, observer: Observer) -> Dataset:
        dataset = dataset_import.import_dataset(
            workspace,
            self.source,
            self.name,
            Choices(**{each.name: getattr(self, each.name) for each in fields(Choices)}),
            observer,
            replacing=self.replace,
            trash_marks=self.trash_marks,
            shown_as=self.upload,
        )
        for sentence in shortcuts.notices(dataset):
            observer.notice(sentence)
        return dataset
