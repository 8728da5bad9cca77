"""Score a dataset with a system that is already trained."""

from rationale import access
from rationale.models.encoders import sources
from rationale.models.variants.baselines import FRESH_TOPK
from rationale.operations import storing
from rationale.operations.attention_targets import targeter
from rationale.operations.text_scoring import scorable
from rationale.operations.training import random_result
from rationale.progress import Progress, silent
from rationale.systems.trained import load_runner
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_INHERITED = ("variant", "encoder", "mode", "seed", "options", "uses_word_labels", "rule")


def apply(workspace: Workspace, run: Run, dataset_name: str, progress: Progress = silent) -> Run:
    """A new run on the dataset's dev and test splits. It keeps the run's decision rule."""
    access.require_writing("Applying a run")
    record, dataset = run.record, workspace.dataset(dataset_name, progress)
    if not scorable(workspace, run):
        raise storing.no_weights(run)
    how = {name: getattr(record, name) for name in _INHERITED}
    if record.options.get("scored_size"):
        how["options"] = record.options | {"scored_size": 0}
    if record.encoder is None:
        return storing.store(workspace, dataset, random_result(dataset, record.seed), **how)
    if record.mode == storing.PRETRAINED:
        positive = str(record.options.get("positive"))
        return apply_classifier(workspace, record.encoder, dataset_name, positive, progress)

    weights = storing.weights_of(workspace, run)
    progress("Loading the encoder", 0, 1)
    from rationale.training.device import memory_explained

    with memory_explained(), workspace.using_caches():
        runner = load_runner(run, weights, workspace.features)
        splits = storing.scored_splits(dataset)
        find = targeter(workspace, runner.recipe, progress)
        result = runner.score(runner.examples(splits, progress, find), progress)
    return storing.store(
        workspace,
        dataset,
        result,
        **how,
        rule_tuned_on_dev=record.rule_tuned_on_dev,
        trained_on=record.trained_on or record.dataset,
        weights_from=weights.parent.name,
    )


def apply_classifier(
    workspace: Workspace,
    model: str,
    dataset_name: str,
    positive: str | None = None,
    progress: Progress = silent,
) -> Run:
    """A FRESH run from a Hugging Face sequence classifier."""
    access.require_writing("Loading a classifier")
    dataset, model = workspace.dataset(dataset_name, progress), sources.absolute(model)
    progress("Loading the classifier", 0, 1)
    from rationale.systems.hub_classifier import Classifier
    from rationale.training.device import memory_explained

    with memory_explained(), workspace.using_caches():
        classifier = Classifier(model, positive, dataset.about.classes[1])
        result = classifier.score(storing.scored_splits(dataset), progress)
    return storing.store(
        workspace,
        dataset,
        result,
        variant=FRESH_TOPK.name,
        encoder=model,
        mode=storing.PRETRAINED,
        seed=0,
        options={"positive": classifier.positive},
        uses_word_labels=False,
        rule=FRESH_TOPK.rule,
    )
