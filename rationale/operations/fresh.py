"""FRESH in full (Jain et al. 2020): a second classifier that sees the rationale alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document, Marks
from rationale.data.prediction import SPANS, Prediction
from rationale.data.words import keeping
from rationale.errors import RationaleError
from rationale.evaluation.rules import GIVEN, Rule, best_stretch
from rationale.models.recipe import Recipe
from rationale.operations import storing, training
from rationale.operations.text_scoring import scorable
from rationale.progress import Progress
from rationale.systems.explainer_methods import FULL_FRESH
from rationale.systems.random_scores import uniform_scores
from rationale.systems.trained import kept_runner
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.run_record import Explained
from rationale.workspace.workspace import Workspace


def check(workspace: Workspace, extractor: Run, classifier: Recipe, share: float) -> None:
    Rule("top-k", share)
    if not (extractor.record.has_word_scores and scorable(workspace, extractor)):
        raise RationaleError(
            f"The run {extractor.id} cannot score the words of the training split. Choose a run "
            "that has word scores and its weights."
        )
    if (
        classifier.definition.head is None
        or classifier.definition.supervision
        or classifier.definition.uses_word_labels
    ):
        raise RationaleError(
            f"{classifier.variant} cannot be the second classifier. Choose one that learns from "
            "document labels alone, such as roberta or bigru."
        )


def train(
    workspace: Workspace,
    extractor: Run,
    classifier: Recipe,
    share: float,
    contiguous: bool,
    observer: Observer,
) -> Run:
    """The run holds the extractor's scores and rationale, and the second classifier's labels."""
    access.require_writing("Training")
    check(workspace, extractor, classifier, share)
    dataset = workspace.dataset(classifier.dataset, observer.progress)
    training.check_trainable(dataset, classifier)
    splits = training.splits_of(dataset, classifier.settings)
    scored = _scores(workspace, dataset, extractor, splits, observer.progress)

    def rationale(prediction: Prediction) -> Marks:
        return (
            best_stretch(prediction, share) if contiguous else Rule("top-k", share).mark(prediction)
        )

    marks = {name: list(map(rationale, each)) for name, each in scored.items()}
    extracts = {name: list(map(keeping, splits[name], marks[name])) for name in splits}
    from rationale.training.device import Device, memory_explained
    from rationale.training.runners import make_runner

    device = Device.choose(classifier.settings.device, classifier.settings.precision)
    with memory_explained(), workspace.using_caches():
        result = make_runner(classifier, device, workspace.features).train(extracts, observer)
    predictions = {
        name: [
            replace(
                first, probabilities=second.probabilities, arrays={SPANS: kept.astype(np.float32)}
            )
            for first, second, kept in zip(scored[name], labelled, marks[name], strict=True)
        ]
        for name, labelled in result.predictions.items()
    }
    # The second classifier's word figures are of the extracts, and say nothing of the documents.
    history = [replace(each, dev_map=None, dev_token_f1=None) for each in result.history]
    extraction = {"classifier": classifier.variant, "share": share, "contiguous": contiguous}
    return storing.store(
        workspace,
        dataset,
        replace(result, predictions=predictions, weights={}, history=history),
        variant=FULL_FRESH,
        encoder=classifier.encoder,
        mode=classifier.mode,
        seed=classifier.seed,
        options=extraction | classifier.options,
        uses_word_labels=extractor.record.uses_word_labels,
        rule=GIVEN,
        explains=Explained(run=extractor.id, variant=extractor.record.variant),
    )


def _scores(
    workspace: Workspace,
    dataset: Dataset,
    run: Run,
    splits: Mapping[str, Sequence[Document]],
    progress: Progress,
) -> dict[str, list[Prediction]]:
    record = run.record
    if record.encoder is None:
        return {
            name: [uniform_scores(d, record.seed) for d in each] for name, each in splits.items()
        }
    progress("Loading the extractor", 0, 1)
    if record.mode == storing.PRETRAINED:
        from rationale.systems.hub_classifier import Classifier

        positive = str(record.options["positive"])
        return Classifier(record.encoder, positive).score(splits, progress).predictions
    runner = kept_runner(workspace, run)
    return runner.score(runner.examples(splits, progress), progress).predictions
