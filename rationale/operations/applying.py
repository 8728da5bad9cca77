"""Score a dataset with a system that is already made."""

from functools import partial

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
from rationale.systems.system import Use, score_splits
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.workspace import Workspace

_INHERITED = (
    *("system", "plugin", "variant", "encoder", "mode", "seed", "details", "spacing", "explains"),
    *("uses_word_labels", "rule", "rule_tuned_on_dev", "training_documents", "training_evidence"),
    "annotated_documents",
)


def fitted(workspace: Workspace, run: Run, dataset: Dataset, matching: Matching) -> RunRecord:
    """Return the run's record with its classes matched to the dataset's, or say why it cannot."""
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
    if matching.text_first and not run.record.details.get("text_first"):
        raise RationaleError(
            f"The run {run.id} keeps the order in which it read text and query. --text-first is "
            "for a classifier that is named by its hub id or folder."
        )
    if can.task is None:
        return run.record
    return adapting.adapted(run.record, dataset.task, matching)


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
    weights = workspace.runs.weights(run)
    whole = {name: 0 for name in ("scored_size", "sample_size") if name in record.options}
    return storing.store(
        workspace,
        dataset,
        result,
        **{name: getattr(record, name) for name in _INHERITED},
        options=record.options | whole,
        notices=matching.assumed,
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
        classifier, fields = hub_runs.open_new(model, dataset.task, matching)
        system = Adapted.of(classifier, None, fields["details"])
        result = score_splits(system, storing.scored_splits(dataset), progress)
    fields |= {"system": "classifier", "variant": FRESH_TOPK.name, "rule": FRESH_TOPK.rule}
    return storing.store(workspace, dataset, result, notices=matching.assumed, **fields)
