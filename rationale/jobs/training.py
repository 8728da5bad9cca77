"""Train a recipe and store the run."""

import hashlib
import json
from dataclasses import asdict

from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs
from rationale.evaluation.curves import Curves
from rationale.explainers.uniform import uniform_scores
from rationale.jobs import storing
from rationale.models.recipe import Recipe
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def train(
    workspace: Workspace, recipe: Recipe, observer: Observer, sweep: str | None = None
) -> Run:
    """If the same recipe was killed or cancelled earlier, it goes on from its last epoch."""
    dataset = workspace.dataset(recipe.dataset, observer.progress)
    check_trainable(dataset, recipe)
    scored, variant = storing.scored_splits(dataset), recipe.definition
    how = {**storing.recipe_fields(recipe), "rule": variant.rule, "sweep": sweep}
    if variant.head is None:
        return storing.store(workspace, dataset, random_result(dataset, recipe.seed), **how)

    observer.progress("Loading the encoder", 0, 1)
    from rationale.training.device import Device, memory_explained
    from rationale.training.runner import Runner

    device = Device.choose(recipe.settings.device, recipe.settings.precision)
    with memory_explained():
        runner = Runner(recipe, device, workspace.features)
        identity = [asdict(recipe), str(dataset.fingerprints), runner.revision, str(device)]
        name = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:20]
        checkpoint = workspace.unfinished / f"{name}.safetensors"
        splits = {"train": dataset.split("train").documents, **scored}
        result = runner.train(splits, observer, checkpoint)
    curves = Curves.of(scored["dev"], result.predictions["dev"]) if variant.tunes_rule else None
    if curves is not None and curves.evidence:
        how |= {"rule": curves.best_threshold(), "rule_tuned_on_dev": True}
    run = storing.store(workspace, dataset, result, **how)
    checkpoint.unlink(missing_ok=True)
    return run


def check_trainable(dataset: Dataset, recipe: Recipe) -> None:
    """Refuse before any long work."""
    if recipe.definition.head is None:
        return
    for split in ("train", "dev"):
        if not any(map(recipe.learns_from, dataset.split(split))):
            needs = "a label and evidence" if recipe.definition.uses_word_labels else "a label"
            raise RationaleError(
                f"No {split} document of {dataset.name} has {needs}, which {recipe.variant} "
                "learns from. Add some, or choose another dataset."
            )


def random_result(dataset: Dataset, seed: int) -> Result:
    predictions = {
        name: [uniform_scores(document, seed) for document in documents]
        for name, documents in storing.scored_splits(dataset).items()
    }
    return Result(predictions=predictions, costs=Costs(hardware="any"))
