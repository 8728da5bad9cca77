"""The one step before a lecture."""

from rationale import access
from rationale.models.recipe import Recipe
from rationale.operations import playground
from rationale.operations.text_scoring import Scorer, scorable, typed_document
from rationale.progress import Progress
from rationale.workspace.workspace import Workspace


def prepare(workspace: Workspace, name: str, progress: Progress) -> None:
    """Encode what the playground reads, fetch each run's encoder, then encode the whole dataset."""
    access.require_writing("Preparing a dataset")
    dataset = workspace.dataset(name, progress)
    progress("Loading the encoder", 0, 1)
    from rationale.training.device import Device, memory_explained
    from rationale.training.encoder_runner import EncoderRunner

    with memory_explained(), workspace.using_caches():
        # One reads the whole document and the other by sentence, so they fill both caches.
        runners = [
            EncoderRunner(
                Recipe.make(dataset=name, variant=variant), Device.choose(), workspace.features
            )
            for variant in ("weighted", "evidence-rate")
        ]
        runners[0].examples(playground.subset(dataset), progress)
        for run in workspace.runs.of(name):
            if run.record.mode == "frozen" and scorable(workspace, run):
                Scorer(workspace).score([run], typed_document("Ready."), traced=True)
        splits = {split: documents.documents for split, documents in dataset.splits.items()}
        for runner in runners:
            runner.examples(splits, progress)
