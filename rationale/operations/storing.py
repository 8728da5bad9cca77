"""Store a system's result as a run, choose the documents to score, and find a recipe's runs."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import chain
from typing import Any

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.sampling import across_classes
from rationale.errors import RationaleError
from rationale.evaluation.curves import span_of
from rationale.models.recipe import Recipe
from rationale.progress import Progress
from rationale.systems import plugins
from rationale.systems.trained import ANY_DEVICE, recipe_of
from rationale.training.result import Result
from rationale.workspace.run import WEIGHTS, Run, write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

IMPORTED = "imported"  # the system, variant and mode of scores that were made elsewhere
_IDENTITY = ("variant", "encoder", "mode", "seed")


def new_id(dataset: str, variant: str, seed: int) -> str:
    return f"{dataset[:60]}-{variant}-s{seed}-{uuid.uuid4().hex[:6]}"


def scored_splits(
    dataset: Dataset, *, only: str | None = None, sample: int = 0
) -> dict[str, list[Document]]:
    """Return dev and test, or `only` one: whole, or a `sample` drawn across the classes."""
    names = [name for name in ("dev", "test") if name in dataset.splits] or ["dev"]
    found = {}
    for name in [only] if only else names:
        split = dataset.split(name)
        if sample:
            found[name] = [split[n] for n in across_classes(split.ids, split.labels, sample)]
        else:
            found[name] = split.documents
    return found


@contextmanager
def loading(workspace: Workspace, progress: Progress) -> Iterator[None]:
    """Keep the caches while a model is loaded and used, and explain a lack of memory."""
    progress("Loading the model", 0, 1)
    from rationale.training.device import memory_explained

    with memory_explained(), workspace.using_caches():
        yield


def store(
    workspace: Workspace, dataset: Dataset, result: Result, learned: bytes = b"", **fields: Any
) -> Run:
    """Store a new run. `fields` are those of its record that the other arguments do not give.

    `learned` is the weights file of a system that does not run on torch.
    """
    predictions = list(chain(*result.predictions.values()))
    record = RunRecord(
        id=new_id(dataset.name, fields["variant"], fields["seed"]),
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
        **fields,
    )
    with workspace.runs.adding(record.id) as folder:
        write_run(folder, record, dataset, result.predictions)
        if learned:
            (folder / WEIGHTS).write_bytes(learned)
        elif result.weights:
            from rationale.training.weights import write_weights

            write_weights(folder / WEIGHTS, result.weights)
    return workspace.runs.open(record.id)


def recipe_fields(recipe: Recipe) -> dict[str, Any]:
    """Return the fields of a run's record that its recipe decides."""
    fields = {name: getattr(recipe, name) for name in (*_IDENTITY, "options")}
    fields["uses_word_labels"] = recipe.definition.uses_word_labels
    return fields | plugins.record_fields(recipe)


def runs_of(workspace: Workspace, recipe: Recipe) -> list[Run]:
    """Return the runs that were trained by this recipe, on any device, the newest first."""
    runs = []
    for run in workspace.runs.of(recipe.dataset):
        record = run.record
        alike = all(getattr(record, name) == getattr(recipe, name) for name in _IDENTITY)
        with suppress(RationaleError):  # it has an option that this release does not know
            if alike and not record.trained_on:
                same = recipe_of(record).options | ANY_DEVICE == recipe.options | ANY_DEVICE
                runs += [run] * same
    return sorted(runs, key=lambda run: run.record.created, reverse=True)
