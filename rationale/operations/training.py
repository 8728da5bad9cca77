"""Train a recipe and store the run."""

import hashlib
import json
from dataclasses import asdict
from itertools import islice

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.sampling import sample
from rationale.errors import RationaleError
from rationale.evaluation.costs import Costs
from rationale.evaluation.curves import Curves
from rationale.models.recipe import Recipe
from rationale.models.settings import Settings
from rationale.operations import attention_targets, storing
from rationale.systems.random_scores import uniform_scores
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def train(
    workspace: Workspace, recipe: Recipe, observer: Observer, sweep: str | None = None
) -> Run:
    """If the same recipe was killed or cancelled earlier, it goes on from its last epoch."""
    access.require_writing("Training")
    dataset = workspace.dataset(recipe.dataset, observer.progress)
    check_trainable(dataset, recipe)
    variant = recipe.definition
    how = {**storing.recipe_fields(recipe), "rule": variant.rule, "sweep": sweep}
    if variant.head is None:
        return storing.store(workspace, dataset, random_result(dataset, recipe.seed), **how)

    teacher = attention_targets.teacher_recipe(recipe)
    if teacher is not None and attention_targets.find_teacher(workspace, recipe) is None:
        train(workspace, teacher, Observer(progress=observer.progress))
    targeter = attention_targets.targeter(workspace, recipe, observer.progress)
    splits = splits_of(dataset, recipe.settings)
    observer.progress("Loading the encoder", 0, 1)
    from rationale.training.device import Device, memory_explained
    from rationale.training.runners import make_runner

    device = Device.choose(recipe.settings.device, recipe.settings.precision)
    with memory_explained(), workspace.using_caches():
        runner = make_runner(recipe, device, workspace.features)
        identity = [asdict(recipe), str(dataset.fingerprints), runner.revision, str(device)]
        name = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:20]
        checkpoint = workspace.unfinished / f"{name}.safetensors"
        result = runner.train(splits, observer, checkpoint, targeter)
    curves = Curves.of(splits["dev"], result.predictions["dev"]) if variant.tunes_rule else None
    if curves is not None and curves.evidence:
        how |= {"rule": curves.best_threshold(), "rule_tuned_on_dev": True}
    run = storing.store(workspace, dataset, result, **how)
    checkpoint.unlink(missing_ok=True)
    return run


def splits_of(dataset: Dataset, settings: Settings) -> dict[str, list[Document]]:
    train = sample(dataset.split("train").documents, settings.train_size)
    return {"train": train, **storing.scored_splits(dataset, settings.scored_size)}


def check_trainable(dataset: Dataset, recipe: Recipe) -> None:
    """Refuse before any long work."""
    if recipe.definition.head is None:
        return
    settings = recipe.settings
    train = dataset.split("train")
    used = {
        "train": sample(train.documents, settings.train_size) if settings.train_size else train,
        "dev": islice(dataset.split("dev"), settings.scored_size or None),
    }
    for split, documents in used.items():
        if not any(map(recipe.learns_from, documents)):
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
