"""The one step before a lecture."""

from dataclasses import dataclass

from rationale import access
from rationale.actions import fields
from rationale.actions.action import LongAction
from rationale.models.recipe import Recipe
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

# One reads the whole document and the other by sentence, so they fill both caches.
_VARIANTS = ("weighted", "evidence-rate")


@dataclass(frozen=True, kw_only=True)
class Prepare(LongAction):
    """Fetch a dataset and its runs' encoders, and encode it. A lecture then needs no network."""

    command = "prepare"

    dataset: str = fields.dataset_argument()

    def title(self, workspace: Workspace) -> str:
        return f"Prepare {workspace.about(self.dataset).title} for a lecture"

    def run(self, workspace: Workspace, observer: Observer) -> None:
        """Encode what the playground reads, fetch each run's encoder, then encode the rest."""
        access.require_writing("Preparing a dataset")
        dataset = workspace.dataset(self.dataset, observer.progress)
        observer.progress("Loading the encoder", 0, 1)
        from rationale.operations import playground
        from rationale.operations.text_scoring import Scorer, scorable, typed_document
        from rationale.training.device import Device, memory_explained
        from rationale.training.encoder_runner import EncoderRunner

        with memory_explained(), workspace.using_caches():
            recipes = [Recipe.make(dataset=self.dataset, variant=each) for each in _VARIANTS]
            runners = [EncoderRunner(each, Device.choose(), workspace.features) for each in recipes]
            runners[0].examples(playground.subset(dataset), observer.progress)
            for run in workspace.runs.of(self.dataset):
                if run.record.mode == "frozen" and scorable(workspace, run):
                    Scorer(workspace).score([run], typed_document("Ready."), traced=True)
            splits = {split: documents.documents for split, documents in dataset.splits.items()}
            for runner in runners:
                runner.examples(splits, observer.progress)
