"""List the runs, and pass one on."""

from dataclasses import dataclass
from pathlib import Path

from rationale.actions import fields
from rationale.actions.action import Action
from rationale.data.export import export_predictions
from rationale.evaluation.eraser import export_results
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace import transfer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class ListRuns(Action):
    """List the shipped runs and your own.

    A run is printed as `id`, `dataset`, `variant`, `encoder`, `mode`, `seed`, `uses_word_labels`.
    """

    command = "runs"

    def run(self, workspace: Workspace, observer: Observer) -> list[Run]:
        listing = workspace.runs.scan()
        for problem in listing.problems:
            observer.notice(f"Left out: {problem}")
        return list(listing.runs)


@dataclass(frozen=True, kw_only=True)
class Pack(Action):
    """Write a run as a zip archive, for `load` elsewhere."""

    command = "pack"

    run_id: str = fields.run_argument()
    output: Path = option(help=fields.OUTPUT)

    def run(self, workspace: Workspace, observer: Observer) -> None:
        transfer.pack(workspace.runs, workspace.runs.open(self.run_id), self.output)


@dataclass(frozen=True, kw_only=True)
class ExportScores(Action):
    """Write a run's scores as JSON Lines.

    A line has `id`, `probability`, `scores` (one a word; null from a classifier), and any `unread`
    positions.
    """

    command = "predictions export"

    run_id: str = fields.run_argument()
    split: str = option(help=fields.SPLIT)
    output: Path = option(help=fields.OUTPUT)
    format: str = option("jsonl", "eraser is what its scorer reads.", choices=("jsonl", "eraser"))

    def run(self, workspace: Workspace, observer: Observer) -> None:
        run = workspace.runs.open(self.run_id)
        found = run.predictions(self.split).values()
        if self.format == "eraser":
            classes = workspace.class_codes(run.record.dataset_id)
            export_results(found, run.record.rule, classes, self.output)
        else:
            export_predictions(found, self.output)
