"""Turn a system's result into a stored run, and a stored run back into its recipe."""

import uuid
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.models.recipe import Recipe
from rationale.models.settings import Settings
from rationale.training.result import Result
from rationale.workspace.run import WEIGHTS, Run, write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

PRETRAINED = "pretrained"  # the mode of a classifier that was loaded as it is


def new_id(dataset: str, variant: str, seed: int) -> str:
    return f"{dataset[:60]}-{variant}-s{seed}-{uuid.uuid4().hex[:6]}"


def scored_splits(dataset: Dataset) -> dict[str, list[Document]]:
    """Dev and test, whichever have documents."""
    names = [name for name in ("dev", "test") if name in dataset.splits] or ["dev"]
    return {name: dataset.split(name).documents for name in names}


def store(workspace: Workspace, dataset: Dataset, result: Result, **how: Any) -> Run:
    """`how` holds the fields of the record that neither the dataset nor the result gives."""
    first = next(iter(result.predictions.values()))[0]
    record = RunRecord(
        id=new_id(dataset.name, how["variant"], how["seed"]),
        created=datetime.now(UTC).replace(microsecond=0),
        dataset=dataset.name,
        fingerprints={split: dataset.fingerprints[split] for split in result.predictions},
        encoder_revision=result.encoder_revision,
        has_word_scores=first.scores is not None,
        costs=result.costs,
        versions={name: version(name) for name in ("torch", "transformers", "numpy")},
        history=list(result.history),
        best_epoch=result.best_epoch,
        **how,
    )
    with workspace.runs.adding(record.id) as folder:
        write_run(folder, record, dataset, result.predictions)
        if result.weights:
            from rationale.training.weights import write_weights

            write_weights(folder / WEIGHTS, result.weights)
    return workspace.runs.open(record.id)


def recipe_fields(recipe: Recipe) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(recipe).items() if name != "dataset"}
    return {**fields, "uses_word_labels": recipe.definition.uses_word_labels}


def recipe_of(record: RunRecord) -> Recipe:
    """It leaves device and precision to this machine."""
    anywhere = {"device": Settings.device, "precision": Settings.precision}
    return Recipe.make(
        dataset=record.dataset,
        variant=record.variant,
        encoder=record.encoder,
        mode=record.mode,
        seed=record.seed,
        options={**record.options, **anywhere},
    )


def weights_of(workspace: Workspace, run: Run) -> Path:
    weights = workspace.runs.weights(run)
    if weights is None:
        raise RationaleError(
            f"The run {run.id} holds no weights, so it cannot score new text. "
            "Choose its first seed, or train it again."
        )
    return weights
