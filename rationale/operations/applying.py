"""Score a dataset with a system that is already made."""

from functools import partial

from rationale import access
from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.models.variants.baselines import FRESH_TOPK
from rationale.operations import storing
from rationale.operations.attention_targets import targeter
from rationale.progress import Progress, silent
from rationale.systems import hub_runs, kinds
from rationale.systems.adapting import Adapted
from rationale.systems.class_matching import Matching
from rationale.systems.system import Use
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.spec import Adaptation, Explainer, Hub
from rationale.workspace.workspace import Workspace


def own_order(record: RunRecord, dataset: Dataset) -> bool | None:
    """Return the run's `text_first`, or None for a hub classifier on another dataset.

    A trained model has learned what a query is, but a hub classifier only knows which is first.
    """
    if isinstance(record.model, Hub) and record.dataset_id != dataset.id:
        return None
    return record.adaptation.text_first


def fitted(workspace: Workspace, run: Run, dataset: Dataset, matching: Matching) -> Adaptation:
    """Match the run's classes and texts to the dataset's, or ask."""
    record, task, model = run.record, dataset.task, f"the run {run.id}"
    can = kinds.abilities(workspace, run)
    if can.why_not:
        raise RationaleError(can.why_not)
    if can.sends_text_to:
        raise RationaleError(
            f"The run {run.id} would send every document to {can.sends_text_to}. To do that, "
            "use: rationale ask"
        )
    if why := can.why_unsuited(task):
        raise RationaleError(
            f"The run {run.id} does not suit {dataset.name}. {why} Choose another."
        )
    if can.task is None:
        return record.adaptation
    names = record.task.classes
    hints = () if record.dataset_id == dataset.id else names  # on its own, the order is settled
    text_first = matching.reads_text_first(dataset.about, hints, model, own_order(record, dataset))
    labels = [names.index(name) for name in matching.find(task, names, model)]
    if task.has_two_classes:
        labels = [1 - labels[0], *labels]
    order = [(record.adaptation.order or range(len(names)))[label] for label in labels]
    own = record.own_task.evidence_classes
    shared = [label for label in task.evidence_classes if order[label] in own]
    # Attention and attributions speak for whichever class is predicted.
    speaks_for_all = isinstance(record.spec, Hub | Explainer) or len(shared) == len(own)
    return Adaptation(
        spacing=record.adaptation.spacing,
        own_task=record.own_task,
        order=order,
        text_first=text_first,
        speaks_for=None if speaks_for_all else shared,
    )


def apply(
    workspace: Workspace,
    run: Run,
    dataset_name: str,
    progress: Progress = silent,
    matching: Matching | None = None,
) -> Run:
    """Store a new run on the dataset's dev and test splits. It keeps the run's decision rule."""
    access.require_writing("Applying a run")
    record, dataset = run.record, workspace.dataset(dataset_name, progress)
    matching = matching or Matching()
    adaptation = fitted(workspace, run, dataset, matching)
    # An explainer is slow, so it keeps to its sample. Any other run scores every document.
    spec, sample = record.spec, int(record.options.get("sample_size") or 0)
    if sample and not isinstance(spec, Explainer):
        spec, sample = spec.model_copy(update={"options": spec.options | {"sample_size": 0}}), 0
    with storing.loading(workspace, progress):
        use = Use(targets=partial(targeter, workspace, progress=progress))
        system = Adapted(kinds.open_as_made(workspace, run, use), adaptation)
        result = system.score_splits(storing.scored_splits(dataset, sample=sample), progress)
    if adaptation.speaks_for == []:
        matching.notice(
            f"The new run has labels only: the word scores of {run.id} speak for no class that "
            f"has evidence in {dataset.name}. To score the words, use: rationale explain"
        )
    weights = workspace.runs.weights(run)
    return storing.store(
        workspace,
        dataset,
        result,
        spec,
        record.rule,
        adaptation=adaptation,
        rule_tuned_on_dev=record.rule_tuned_on_dev,
        trained_on=weights and (record.trained_on or record.dataset),
        weights_from=weights and weights.parent.name,
    )


def apply_classifier(
    workspace: Workspace,
    model: str,
    dataset_name: str,
    matching: Matching | None = None,
    progress: Progress = silent,
) -> Run:
    """Store a Hugging Face sequence classifier's predictions, with FRESH scores."""
    access.require_writing("Loading a classifier")
    dataset = workspace.dataset(dataset_name, progress)
    with storing.loading(workspace, progress):
        system, spec = hub_runs.open_new(model, dataset.about, matching or Matching())
        result = system.score_splits(storing.scored_splits(dataset), progress)
    return storing.store(
        workspace, dataset, result, spec, FRESH_TOPK.rule, adaptation=system.adaptation
    )
