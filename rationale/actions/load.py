"""Load a run or a classifier, and score a dataset with one that is here."""

from dataclasses import dataclass, replace

from rationale.actions import fields
from rationale.actions.action import LongAction
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.operations import applying
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace import transfer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Load(LongAction, fields.MatchesClasses):
    """Load a run, or a Hugging Face classifier whose attention scores words, and give the run."""

    command = "load"

    source: str = option(help="A folder, a zip or tar archive, or a hub id.", positional=True)
    dataset: str | None = option(None, "Also apply it to this dataset.")

    def jobs(self, workspace: Workspace) -> list["Load"]:
        return [replace(self, source=sources.absolute(self.source))]

    def title(self, workspace: Workspace) -> str:
        return f"Load {self.source}"

    def run(self, workspace: Workspace, observer: Observer) -> Run:
        path, matching = transfer.locate(self.source), self.matching(observer)
        if transfer.is_model(path):
            if self.dataset is None:
                message = f"{self.source} is a classifier. Name a dataset to score."
                raise RationaleError(message, "dataset")
            return applying.apply_classifier(
                workspace, self.source, self.dataset, matching, observer.progress
            )
        run = transfer.load(workspace.runs, path, self.source)
        if self.dataset is None or self.dataset in (run.record.dataset, run.record.dataset_id):
            return run
        return applying.apply(workspace, run, self.dataset, observer.progress, matching)


@dataclass(frozen=True, kw_only=True)
class Apply(LongAction, fields.MatchesClasses):
    """Score another dataset with a run's model, with no more training, and give the new run."""

    command = "apply"

    run_id: str = fields.run_argument()
    dataset: str = option(help=fields.DATASET)

    def title(self, workspace: Workspace) -> str:
        model = fields.model_title(workspace, self.run_id)
        return f"Apply {model} to {workspace.about(self.dataset).title}"

    def run(self, workspace: Workspace, observer: Observer) -> Run:
        run, matching = workspace.runs.open(self.run_id), self.matching(observer)
        return applying.apply(workspace, run, self.dataset, observer.progress, matching)
