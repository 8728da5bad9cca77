"""FRESH in full (Jain et al. 2020): a second classifier that sees the rationale alone."""

from dataclasses import replace
from functools import partial

import numpy as np

from rationale import access
from rationale.data.prediction import SPANS
from rationale.data.words import keeping
from rationale.errors import RationaleError
from rationale.evaluation.rules import GIVEN, Rule, best_stretch
from rationale.models.recipe import Recipe
from rationale.operations import applying, storing, training
from rationale.systems import kinds, plugins
from rationale.systems.adapting import Adapted
from rationale.systems.class_matching import Matching
from rationale.systems.system import Use
from rationale.systems.trained import new_runner
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.spec import Explained, Fresh
from rationale.workspace.workspace import Workspace


def can_extract(workspace: Workspace, run: Run) -> bool:
    """Return whether the run can score the words of the training split on this machine."""
    can = kinds.abilities(workspace, run)
    return can.word_scores and can.new_text and not can.sends_text_to


def check(workspace: Workspace, extractor: Run, classifier: Recipe, share: float) -> None:
    """Refuse a share, an extractor or a second classifier that does not suit."""
    Rule("top-k", share)
    if not can_extract(workspace, extractor):
        raise RationaleError(
            f"The run {extractor.id} cannot score the words of the training split. Choose a run "
            "that has word scores and its weights."
        )
    variant = classifier.definition
    if variant.head is None or variant.supervision or variant.uses_word_labels:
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
    """Store a run with the extractor's scores and rationale, and the second classifier's labels."""
    access.require_writing("Training")
    plugins.load()
    check(workspace, extractor, classifier, share)
    dataset = workspace.dataset(classifier.dataset, observer.progress)
    training.check_trainable(dataset, classifier)
    splits = training.splits_of(dataset, classifier.settings)
    adaptation = applying.fitted(workspace, extractor, dataset, Matching())
    with storing.loading(workspace, observer.progress):
        system = Adapted(kinds.open_as_made(workspace, extractor, Use()), adaptation)
        scored = system.score_splits(splits, observer.progress).predictions
    mark = partial(best_stretch, share=share) if contiguous else Rule("top-k", share).mark
    marks = {name: list(map(mark, each)) for name, each in scored.items()}
    _, read = training.spaced_alike(splits)
    extracts = {name: list(map(keeping, read[name], marks[name])) for name in splits}
    with storing.loading(workspace, observer.progress):
        result = new_runner(classifier, dataset.task, workspace.features).train(extracts, observer)
    predictions = {
        name: [
            replace(
                first, probabilities=second.probabilities, arrays={SPANS: kept.astype(np.float32)}
            )
            for first, second, kept in zip(scored[name], labelled, marks[name], strict=True)
        ]
        for name, labelled in result.predictions.items()
    }
    # The second classifier's word metrics are of the extracts, and say nothing of the documents.
    history = [replace(each, dev_map=None, dev_token_f1=None) for each in result.history]
    # It learns from word labels if the extractor did.
    inherited = extractor.record.model.model_dump(
        include={"uses_word_labels", "annotated_documents"}
    )
    spec = Fresh(
        model=training.spec_of(classifier, result, extracts["train"]).model_copy(update=inherited),
        explains=Explained(run=extractor.id, variant=extractor.record.variant),
        share=share,
        contiguous=contiguous,
    )
    result = replace(result, predictions=predictions, weights={}, history=history, rule=None)
    return storing.store(workspace, dataset, result, spec, GIVEN)
