"""Store a system's result as a run, choose the documents to score, and find a recipe's runs."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import chain
from typing import Any

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.sampling import across_classes
from rationale.errors import RationaleError
from rationale.evaluation.curves import span_of
from rationale.evaluation.rules import Rule
from rationale.models.recipe import Recipe
from rationale.operations import disk_use
from rationale.progress import Progress
from rationale.systems.trained import ANY_DEVICE, recipe_of
from rationale.training.result import Result
from rationale.workspace.run import WEIGHTS, Run, write_run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import SystemSpec
from rationale.workspace.workspace import Workspace

TOP_TENTH = Rule("top-k", 0.1)  # for scores on a scale where a threshold means nothing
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
        disk_use.remove_leftovers(workspace)
        yield


def store(
    workspace: Workspace,
    dataset: Dataset,
    result: Result,
    spec: SystemSpec,
    rule: Rule,
    *,
    weights: bytes = b"",
    **fields: Any,
) -> Run:
    """Store a new run. `fields` are any further ones of its record, such as `notices`.

    `weights` is the file of a system that does not run on torch.
    """
    record = record_of(dataset, result, spec, rule, **fields)
    with workspace.runs.adding(record.id) as folder:
        write_run(folder, record, dataset, result.predictions)
        if weights:
            (folder / WEIGHTS).write_bytes(weights)
        elif result.weights:
            from rationale.training.weights import write_weights

            write_weights(folder / WEIGHTS, result.weights)
    return workspace.runs.open(record.id)


def record_of(
    dataset: Dataset, result: Result, spec: SystemSpec, rule: Rule, *, id: str = "", **fields: Any
) -> RunRecord:
    predictions = list(chain(*result.predictions.values()))
    return RunRecord(
        id=id or new_id(dataset.name, spec.variant, spec.model.seed),
        created=datetime.now(UTC).replace(microsecond=0),
        dataset=dataset.name,
        fingerprints={split: dataset.fingerprints[split] for split in result.predictions},
        spec=spec,
        rule=result.rule or rule,
        has_word_scores=any(each.scores is not None for each in predictions),
        score_range=span_of(predictions),
        costs=result.costs,
        versions={name: version(name) for name in ("torch", "transformers", "numpy")},
        history=list(result.history),
        best_epoch=result.best_epoch,
        training_data=result.training_data,
        learned=dict(result.learned),
        **fields,
    )


def runs_of(workspace: Workspace, recipe: Recipe) -> list[Run]:
    """Return the runs that were trained by this recipe, on any device, the newest first."""

    def follows(record: RunRecord) -> bool:
        if record.trained_on:
            return False
        if any(getattr(record, name) != getattr(recipe, name) for name in _IDENTITY):
            return False
        try:
            return recipe_of(record).options | ANY_DEVICE == recipe.options | ANY_DEVICE
        except RationaleError:  # it has an option that this release does not know
            return False

    runs = [run for run in workspace.runs.of(recipe.dataset) if follows(run.record)]
    return sorted(runs, key=lambda run: run.record.created, reverse=True)
