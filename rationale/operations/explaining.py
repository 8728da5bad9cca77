"""Explain a model's predictions, and measure how faithful a run's scores are to a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.sampling import across_classes
from rationale.data.task import Probabilities, Task
from rationale.errors import RationaleError
from rationale.evaluation import faithfulness
from rationale.evaluation.rules import Rule
from rationale.operations import applying, storing
from rationale.progress import Progress, silent
from rationale.systems import class_matching, hub_runs, kinds
from rationale.systems.class_matching import Matching
from rationale.systems.explainer_methods import EXPLAINERS, Attribution, options_for
from rationale.systems.system import System, Use, score_splits
from rationale.workspace.run import Run
from rationale.workspace.run_record import Explained, RunFaithfulness
from rationale.workspace.workspace import Workspace

_INHERITED = ("encoder", "mode", "seed", "uses_word_labels", "spacing", "annotated_documents")


@dataclass(frozen=True, kw_only=True)
class _Model:
    """A run's model or a hub classifier, loaded. It answers in its own order of classes."""

    system: System
    name: str
    task: Task
    positive: int = 1  # its own label for the dataset's class 1
    fields: dict[str, Any]  # of the record of a run that explains it


def has_model(workspace: Workspace, run: Run) -> bool:
    """Return whether the run leads to a model that labels new text on this machine."""
    can = kinds.abilities(workspace, run)
    return can.classifies and not can.sends_text_to


def explainable(workspace: Workspace, run: Run) -> bool:
    """Return whether the run is itself a model that an explainer can read."""
    return has_model(workspace, run) and kinds.model_of(workspace, run) is run


def methods_for(workspace: Workspace, source: str) -> list[str]:
    """Return the methods that can explain a run, or a hub classifier."""
    is_run = source in workspace.runs
    gradients = not is_run or kinds.abilities(workspace, workspace.runs.open(source)).gradients
    return [name for name, each in EXPLAINERS.items() if gradients or not each.needs_gradients]


def _open_model(
    workspace: Workspace, source: str, dataset: Dataset, matching: Matching | None, use: Use
) -> _Model:
    """Load a run's model or a hub classifier. With no `matching`, the classes' order is free."""
    if source not in workspace.runs:
        system, fields = hub_runs.open_new(source, dataset.task, matching, use.precision)
        return _Model(system=system, name=fields["encoder"], task=dataset.task, fields=fields)
    given = workspace.runs.open(source)
    can = kinds.abilities(workspace, given)
    if not can.classifies:
        raise RationaleError(can.why_not or f"The run {source} holds no model that labels text.")
    in_order = Matching(labels=dict(zip(dataset.classes, given.record.task.classes, strict=False)))
    record = applying.fitted(workspace, given, dataset, matching or in_order)
    run = kinds.model_of(workspace, given)
    fields = {name: getattr(record, name) for name in (*_INHERITED, "details")}
    if can.model == run.id:
        fields["explains"] = Explained(run=run.id, variant=run.record.variant)
    else:
        fields["options"] = run.record.options
    return _Model(
        system=kinds.open_in_own_order(workspace, run, use),
        name=can.model,
        task=class_matching.own_task(record),
        positive=class_matching.order_of(record)[1],
        fields=fields,
    )


def explain(
    workspace: Workspace,
    source: str,
    dataset_name: str,
    method: str,
    *,
    split: str | None = None,
    matching: Matching | None = None,
    options: Mapping[str, object] | None = None,
    progress: Progress = silent,
) -> Run:
    """Store the method's scores on dev and test, or on the one split, as a new run."""
    access.require_writing("Explaining")
    chosen, matching = Attribution.parse(method, options or {}), matching or Matching()
    dataset = workspace.dataset(dataset_name, progress)
    if method not in (possible := methods_for(workspace, source)):
        raise RationaleError(f"The run {source} has no gradients. Choose {', '.join(possible)}.")
    if chosen.towards != "predicted" and not dataset.task.has_two_classes:
        raise RationaleError(
            f"towards is for two classes, and {dataset.name} has {len(dataset.classes)}. Leave it "
            "out: the scores of every class are kept."
        )
    splits = storing.scored_splits(dataset, chosen.scored_size, split, chosen.sample_size)
    for name, documents in splits.items():
        storing.warn_of_one_class(dataset, name, documents, matching.notice)
    with applying.predicting(workspace, progress):
        from rationale.systems.attribution import Explainer

        model = _open_model(workspace, source, dataset, matching, kinds.EXACT)
        system: System = Explainer(model.system, model.task, method, chosen, model.positive)
        system = class_matching.Reordered.of(system, model.fields["details"])
        result = score_splits(system, splits, progress)
    used = {each.name: getattr(chosen, each.name) for each in options_for(method)}
    fields = model.fields | {"options": used | model.fields.get("options", {})}
    rule = Rule("top-k", 0.1)
    return storing.store(
        workspace, dataset, result, system="explainer", variant=method, rule=rule, **fields
    )


def measure_faithfulness(
    workspace: Workspace,
    run: Run,
    split: str,
    *,
    model: str | None = None,
    documents: int = 0,
    sample: int = 0,
    progress: Progress = silent,
    notice: Callable[[str], None] = lambda message: None,
) -> RunFaithfulness:
    """Measure and store the run's faithfulness to its own model, or to the one named.

    `documents` takes only the first so many, and `sample` so many across the classes.
    """
    access.require_writing("Measuring faithfulness")
    if min(documents, sample) < 0 or (documents and sample):
        raise RationaleError("Give either --sample or --documents, as a number from 0 up.")
    dataset = workspace.dataset(run.record.dataset_id, progress)
    pairs = [
        (document, prediction)
        for document, prediction in zip(*run.aligned(dataset, split), strict=True)
        if prediction.scores is not None
    ]
    if not pairs:
        raise RationaleError(f"The run {run.id} gives no word scores to measure. Choose another.")
    can = kinds.abilities(workspace, run)
    if model is None and not can.classifies:
        raise RationaleError(
            (can.why_not if can.model else f"The run {run.id} holds no model.")
            + " To measure its scores, name the run or hub classifier that they are meant to "
            "explain, with --model."
        )
    ids, labels = [each.id for each, _ in pairs], [each.label for each, _ in pairs]
    taken = [pairs[position] for position in across_classes(ids, labels, sample)]
    chosen, scored = zip(*taken[: documents or None], strict=True)
    storing.warn_of_one_class(dataset, split, chosen, notice, "--sample N")
    with applying.predicting(workspace, progress):
        judge = _open_model(workspace, model or run.id, dataset, None, Use())

        def probabilities(texts: Sequence[Document]) -> list[Probabilities]:
            return [each.probabilities or () for each in judge.system.predict(texts)]

        figures = faithfulness.measure(probabilities, chosen, scored, run.record.rule, progress)
    found = RunFaithfulness(model=judge.name, figures=figures)
    workspace.runs.keep_faithfulness(run, split, found)
    return found
