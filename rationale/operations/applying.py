"""Score a dataset with a system that is already made."""

from functools import partial
from typing import Any

from rationale import access
from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.models.variants.baselines import FRESH_TOPK
from rationale.operations import storing
from rationale.operations.attention_targets import targeter
from rationale.progress import Progress, silent
from rationale.systems import adapting, hub_runs, kinds
from rationale.systems.adapting import Adapted
from rationale.systems.class_matching import Matching
from rationale.systems.system import Abilities, Use, score_splits
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

_INHERITED = (
    *("system", "plugin", "variant", "encoder", "mode", "seed", "details", "spacing", "explains"),
    *("uses_word_labels", "rule", "rule_tuned_on_dev", "training_documents", "training_evidence"),
    "annotated_documents",
)


def require_suited(workspace: Workspace, run: Run, dataset: Dataset) -> Abilities:
    """Return what the run can do, or say why it cannot score the dataset."""
    can = kinds.abilities(workspace, run)
    if can.why_not:
        raise RationaleError(can.why_not)
    if can.sends_text_to:
        raise RationaleError(
            f"The run {run.id} would send every document to {can.sends_text_to}. To do that, "
            "use: rationale ask"
        )
    if why := can.why_unsuited(dataset.task):
        raise RationaleError(
            f"The run {run.id} does not suit {dataset.name}. {why} Choose another."
        )
    return can


def own_order(record: RunRecord, dataset: Dataset) -> bool | None:
    """Return the run's `text_first`, or None for a hub classifier on another dataset.

    A trained model has learned what a query is, but a hub classifier only knows which is first.
    """
    if record.mode == hub_runs.PRETRAINED and record.dataset_id != dataset.id:
        return None
    return bool(record.details.get("text_first"))


def fitted(workspace: Workspace, run: Run, dataset: Dataset, matching: Matching) -> RunRecord:
    """Return the run's record with its classes and texts matched to the dataset's, or ask."""
    record = run.record
    if require_suited(workspace, run, dataset).task is None:
        return record
    # On its own dataset the order is settled already.
    labels = () if record.dataset_id == dataset.id else record.task.classes
    text_first = matching.reads_text_first(
        dataset.about, labels, f"the run {run.id}", own_order(record, dataset)
    )
    record = adapting.adapted(record, dataset.task, matching)
    # Attention and attributions speak for whichever class is predicted.
    has_own_classes = record.system not in ("classifier", "explainer")
    speaks_for = adapting.speaking_for(record) if has_own_classes else None
    fit: dict[str, Any] = {"text_first": text_first or None, "speaks_for": speaks_for}
    details = {name: each for name, each in (record.details | fit).items() if each is not None}
    return record.model_copy(update={"details": details})


def apply(
    workspace: Workspace,
    run: Run,
    dataset_name: str,
    progress: Progress = silent,
    matching: Matching | None = None,
) -> Run:
    """Store a new run on the dataset's dev and test splits. It keeps the run's decision rule."""
    access.require_writing("Applying a run")
    dataset = workspace.dataset(dataset_name, progress)
    matching = matching or Matching()
    record = fitted(workspace, run, dataset, matching)
    with storing.loading(workspace, progress):
        use = Use(targets=partial(targeter, workspace, progress=progress))
        system = Adapted.of(kinds.open_as_made(workspace, run, use), record.spacing, record.details)
        result = score_splits(system, storing.scored_splits(dataset), progress)
    if record.details.get("speaks_for") == []:
        matching.notice(
            f"The new run has labels only: the word scores of {run.id} speak for no class that "
            f"has evidence in {dataset.name}. To score the words, use: rationale explain"
        )
    weights = workspace.runs.weights(run)
    whole = {name: 0 for name in ("scored_size", "sample_size") if name in record.options}
    return storing.store(
        workspace,
        dataset,
        result,
        **{name: getattr(record, name) for name in _INHERITED},
        options=record.options | whole,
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
    matching = matching or Matching()
    with storing.loading(workspace, progress):
        classifier, fields = hub_runs.open_new(model, dataset.about, matching)
        system = Adapted.of(classifier, None, fields["details"])
        result = score_splits(system, storing.scored_splits(dataset), progress)
    fields |= {"system": "classifier", "variant": FRESH_TOPK.name, "rule": FRESH_TOPK.rule}
    return storing.store(workspace, dataset, result, **fields)
