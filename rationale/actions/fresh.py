"""Train FRESH's second classifier on a run's rationale."""

from dataclasses import dataclass, replace

from rationale.actions import fields
from rationale.actions.results import cell
from rationale.actions.train import Trains
from rationale.models.recipe import Recipe
from rationale.operations import fresh
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Fresh(Trains):
    """Train and test a second classifier on a run's rationale alone, and give its run.

    Its accuracy is how much of the label those words carry.
    """

    command = "fresh"

    run_id: str = fields.run_argument("The run whose rationale is kept.")
    top_k: float = option(0.2, "The share of each document to keep.", label="Words kept")
    contiguous: bool = option(False, "Keep one stretch, and not the top words.")
    variant: str = option("roberta", "The second classifier.", label="Second classifier")
    mode: str = option("frozen", "frozen or finetune.", choices=("frozen", "finetune"))

    def settled(self, workspace: Workspace) -> Recipe:
        dataset = workspace.runs.open(self.run_id).record.dataset_id
        return self.recipe or self.make_recipe(workspace, dataset=dataset)

    def check(self, workspace: Workspace, observer: Observer) -> None:
        extractor = workspace.runs.open(self.run_id)
        fresh.check(workspace, extractor, self.settled(workspace), self.top_k)

    def jobs(self, workspace: Workspace) -> list["Fresh"]:
        return [replace(self, recipe=self.settled(workspace))]

    def title(self, workspace: Workspace) -> str:
        dataset = workspace.about(self.settled(workspace).dataset).title
        extractor = fields.model_title(workspace, self.run_id)
        return f"Full FRESH on {dataset}, with the rationale of {extractor}"

    def run(self, workspace: Workspace, observer: Observer) -> Run:
        extractor, recipe = workspace.runs.open(self.run_id), self.settled(workspace)
        run = fresh.train(workspace, extractor, recipe, self.top_k, self.contiguous, observer)
        dataset = workspace.dataset(recipe.dataset)
        for split in sorted(run.record.fingerprints.keys() & extractor.record.fingerprints.keys()):
            left, whole = (
                cell(current_metrics.measure(each, dataset, split).get("document_accuracy"))
                for each in (run, extractor)
            )
            observer.say(
                f"Accuracy on {split}: {left} from the rationale alone; {extractor.id} has {whole}."
            )
        return run
