"""Bring another system's scores in from files."""

from dataclasses import dataclass, replace
from pathlib import Path

from rationale import access
from rationale.actions import fields
from rationale.actions.action import Action, open_dataset
from rationale.operations import score_import
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class ImportScores(Action, score_import.Origin):
    """Store another system's word scores or quotes as a run, and report what did not fit."""

    command = "predictions import"

    files: tuple[Path, ...] = option(
        help="Scores, quotes or saved answers, as JSON, a table or NumPy's arrays. One file, or "
        "one for each split.",
        metavar="FILE",
        positional=True,
    )
    dataset: str = option(help=fields.DATASET)
    split: tuple[str, ...] = option(help=fields.SPLIT, label="Splits in the file")

    def run(self, workspace: Workspace, observer: Observer) -> Run:
        access.require_writing("Importing")
        dataset = open_dataset(workspace, self.dataset, observer)
        sources = [  # messages call an upload by its name alone
            (file, file.name if file.is_relative_to(workspace.uploads) else str(file))
            for file in self.files
        ]
        rows = score_import.read_files(dataset, self.split, sources, self)
        origin = replace(self, name=self.name or self.files[0].stem)
        return score_import.import_predictions(workspace, dataset, rows, origin, observer)
