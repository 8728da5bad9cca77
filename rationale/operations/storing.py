"""Turn a system's result into a stored run, and a stored run back into its recipe."""

import uuid
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.errors import RationaleError
from rationale.evaluation.curves import span_of
from rationale.models.options import Value
from rationale.models.recipe import Recipe
from rationale.models.settings import Settings
from rationale.training.result import Result
from rationale.workspace.run import WEIGHTS, Run, write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

PRETRAINED = "pretrained"  # the mode of a classifier that was loaded as it is
IMPORTED = "imported"  # the mode of another system's predictions
_ANYWHERE: dict[str, Value] = {"device": Settings.device, "precision": Settings.precision}
_IDENTITY = ("variant", "encoder", "mode", "seed")


def new_id(dataset: str, variant: str, seed: int) -> str:
    return f"{dataset[:60]}-{variant}-s{seed}-{uuid.uuid4().hex[:6]}"


def scored_splits(
    dataset: Dataset, size: int = 0, only: str | None = None
) -> dict[str, list[Document]]:
    """Dev and test, whichever have documents. A size keeps only their first so many."""
    names = [name for name in ("dev", "test") if name in dataset.splits] or ["dev"]
    names = [only] if only else names
    return {
        name: dataset.split(name)[:size] if size else dataset.split(name).documents
        for name in names
    }


def store(workspace: Workspace, dataset: Dataset, result: Result, **how: Any) -> Run:
    """`how` holds the fields of the record that neither the dataset nor the result gives."""
    predictions = list(chain(*result.predictions.values()))
    record = RunRecord(
        id=new_id(dataset.name, how["variant"], how["seed"]),
        created=datetime.now(UTC).replace(microsecond=0),
        dataset=dataset.name,
        fingerprints={split: dataset.fingerprints[split] for split in result.predictions},
        encoder_revision=result.encoder_revision,
        has_word_scores=any(each.scores is not None for each in predictions),
        score_range=span_of(predictions),
        costs=result.costs,
        versions={name: version(name) for name in ("torch", "transformers", "numpy")},
        history=list(result.history),
        best_epoch=result.best_epoch,
        training_data=result.training_data,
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


def runs_of(workspace: Workspace, recipe: Recipe) -> list[Run]:
    """The runs that were trained by this recipe, on any device. The newest comes first."""
    runs = []
    for run in workspace.runs.of(recipe.dataset):
        record = run.record
        if not record.trained_on and all(
            getattr(record, n) == getattr(recipe, n) for n in _IDENTITY
        ):
            with suppress(RationaleError):  # it has an option that this release does not know
                runs += [run] * (
                    recipe_of(record).options | _ANYWHERE == recipe.options | _ANYWHERE
                )
    return sorted(runs, key=lambda run: run.record.created, reverse=True)


def recipe_of(record: RunRecord) -> Recipe:
    """It leaves device and precision to this machine."""
    return Recipe.make(
        dataset=record.trained_on or record.dataset,
        variant=record.variant,
        encoder=record.encoder,
        mode=record.mode,
        seed=record.seed,
        options={**record.options, **_ANYWHERE},
    )


def weights_of(workspace: Workspace, run: Run) -> Path:
    weights = workspace.runs.weights(run)
    if weights is None:
        raise no_weights(run)
    return weights


def no_weights(run: Run) -> RationaleError:
    return RationaleError(
        f"The run {run.id} holds no weights, so it cannot score new text. "
        "Choose its first seed, or a run that you trained."
    )
