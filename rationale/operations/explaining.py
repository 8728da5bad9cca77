"""Explain a model's predictions, and measure how faithful a run's scores are to a model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation import faithfulness
from rationale.evaluation.costs import Costs
from rationale.evaluation.rules import Rule
from rationale.models.encoders import sources
from rationale.models.options import options_of
from rationale.operations import storing
from rationale.progress import Progress, silent
from rationale.systems.explainer_methods import METHODS, Attribution
from rationale.systems.trained import kept_runner
from rationale.training.result import Result
from rationale.workspace.run import Run
from rationale.workspace.run_record import Explained, RunFaithfulness
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rationale.systems.attribution import Model


def checked_options(method: str, given: Mapping[str, object]) -> Attribution:
    if method not in METHODS:
        raise RationaleError(f"There is no method {method}. Choose one of {', '.join(METHODS)}.")
    known = {option.name: option for option in options_of(Attribution())}
    if unknown := sorted(given.keys() - known.keys()):
        raise RationaleError(
            f"{method} has no option {unknown[0]}. Its options: {', '.join(known)}."
        )
    values: dict[str, Any] = {name: known[name].parse(value) for name, value in given.items()}
    return Attribution(**values)


def has_model(workspace: Workspace, run: Run) -> bool:
    """Whether the run leads to a model that can classify new text."""
    record = run.record
    if record.explains and record.variant in METHODS:
        return record.explains.run in workspace.runs
    return record.mode == storing.PRETRAINED or workspace.runs.weights(run) is not None


def open_model(
    workspace: Workspace,
    source: str,
    dataset: Dataset,
    positive: str | None = None,
    precision: str = "auto",
) -> tuple[Model, dict[str, Any]]:
    """A run's model or a hub classifier, and the fields that describe it in a record."""
    if source in workspace.runs:
        run = workspace.runs.open(source)
        record = run.record
        if record.explains and record.variant in METHODS:
            return open_model(workspace, record.explains.run, dataset, precision=precision)
        if record.mode != storing.PRETRAINED:
            how = {
                name: getattr(record, name)
                for name in ("encoder", "mode", "seed", "uses_word_labels")
            }
            how["explains"] = Explained(run=run.id, variant=record.variant)
            return kept_runner(workspace, run, precision), how
        source, positive = str(record.encoder), str(record.options["positive"])
    from rationale.systems.hub_classifier import Classifier

    name = sources.absolute(source)
    classifier = Classifier(name, positive, dataset.about.classes[1], precision=precision)
    how = {"encoder": name, "mode": storing.PRETRAINED, "seed": 0, "uses_word_labels": False}
    return classifier, how | {"options": {"positive": classifier.positive}}


def explain(
    workspace: Workspace,
    source: str,
    dataset_name: str,
    method: str,
    *,
    split: str | None = None,
    positive: str | None = None,
    options: Mapping[str, object] | None = None,
    progress: Progress = silent,
) -> Run:
    """A new run on dev and test, or on the one split."""
    access.require_writing("Explaining")
    chosen, dataset = (
        checked_options(method, options or {}),
        workspace.dataset(dataset_name, progress),
    )
    splits = storing.scored_splits(dataset, chosen.scored_size, split)
    progress("Loading the model", 0, 1)
    from rationale.systems import attribution
    from rationale.training.device import Stopwatch, memory_explained

    with memory_explained():
        # One word changes the prediction by less than bf16 can tell apart.
        model, how = open_model(workspace, source, dataset, positive, "fp32")
        watch, total, done = (
            Stopwatch(model.device),
            sum(len(d) for s in splits.values() for d in s),
            0,
        )
        predictions: dict[str, list[Prediction]] = {name: [] for name in splits}
        for name, documents in splits.items():
            for document in documents:
                progress("Explaining", done, total)
                predictions[name].append(attribution.explain(model, document, method, chosen))
                done += len(document)
    costs = Costs(
        hardware=model.device.hardware,
        precision=model.device.precision,
        inference_seconds_per_document=watch.seconds() / sum(map(len, splits.values())),
    )
    how["options"] = asdict(chosen) | how.get("options", {})
    result = Result(predictions=predictions, costs=costs, encoder_revision=model.revision)
    return storing.store(workspace, dataset, result, variant=method, rule=Rule("top-k", 0.1), **how)


def measure_faithfulness(
    workspace: Workspace,
    run: Run,
    split: str,
    *,
    model: str | None = None,
    documents: int = 0,
    progress: Progress = silent,
) -> RunFaithfulness:
    """Against the run's own model, or the one named. `documents` takes only the first so many."""
    access.require_writing("Measuring faithfulness")
    dataset = workspace.dataset(run.record.dataset, progress)
    pairs = [
        pair
        for pair in zip(*run.aligned(dataset, split), strict=True)
        if pair[1].scores is not None
    ]
    if not pairs or documents < 0:
        raise RationaleError(f"The run {run.id} gives no word scores to measure. Choose another.")
    if model is None and not has_model(workspace, run):
        raise RationaleError(
            f"The run {run.id} holds no model. Name the run or hub classifier that its scores "
            "are meant to explain."
        )
    progress("Loading the model", 0, 1)
    from rationale.training.device import memory_explained

    with memory_explained():
        opened, how = open_model(workspace, model or run.id, dataset)

        def probabilities(texts: Sequence[Document]) -> list[float]:
            return [each.probability or 0.0 for each in opened.predict_afresh(texts)]

        chosen, scored = zip(*pairs[: documents or None], strict=True)
        figures = faithfulness.measure(probabilities, chosen, scored, run.record.rule, progress)
    judge = how["explains"].run if "explains" in how else how["encoder"]
    found = RunFaithfulness(model=judge, figures=figures)
    workspace.runs.keep_faithfulness(run, split, found)
    return found
