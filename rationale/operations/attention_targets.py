"""Find each document's first attention target: from evidence, a word list or a teacher."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rationale.data.document import Document, Marks
from rationale.data.prediction import Scores
from rationale.models.encoders import sources
from rationale.models.encoders.reading import Reading
from rationale.models.recipe import Recipe
from rationale.models.variants.supervision import (
    ENTITIES,
    SENTIWORDNET,
    Distilled,
    SampleLevel,
    TaskLevel,
)
from rationale.operations import storing
from rationale.progress import Progress
from rationale.sana import targets, word_lists
from rationale.systems.system import Use
from rationale.systems.trained import TrainedSystem, kept_runner
from rationale.training.cache import FeatureCache
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rationale.training.runner import Targeter

Marker = Callable[[Sequence[Document]], Sequence[Marks | None]]
_SHARED_WITH_TEACHER = ("max_words", "ignore", "train_size", "sample_size")


def targeter(
    workspace: Workspace, recipe: Recipe, progress: Progress, *, cached: bool = True
) -> Targeter | None:
    """Return a function from documents to their targets, or None if the recipe has none yet.

    A distilled recipe has none until its teacher is trained.
    A typed text must not be `cached`, so that it leaves nothing in the workspace.
    """
    supervision = recipe.supervision
    if isinstance(supervision, SampleLevel):
        mark = _marker(workspace, supervision, recipe.settings.device, progress, cached)
        return lambda documents: [
            None if marks is None else targets.from_marks(marks, supervision.mark_logit)
            for marks in mark(documents)
        ]
    teacher = find_teacher(workspace, recipe)
    return None if teacher is None else _attention_of(workspace, teacher, progress, cached)


def _marker(
    workspace: Workspace, supervision: SampleLevel, device: str, progress: Progress, cached: bool
) -> Marker:
    if not isinstance(supervision, TaskLevel):
        return lambda documents: [_evidence(document) for document in documents]
    if supervision.word_list == ENTITIES:
        return _entities(workspace, supervision.entity_model, device, progress, cached)
    if supervision.word_list == SENTIWORDNET:
        listed = word_lists.sentiwordnet(supervision.least_sentiment, workspace.downloads, progress)
    else:
        listed = word_lists.own_list(Path(supervision.word_list))
    return lambda documents: [_in_all(listed, document) for document in documents]


def _evidence(document: Document) -> Marks | None:
    if document.evidence is None:
        return None
    return _in_all(_marked, document)


def _marked(segment: Document) -> Marks:
    return np.zeros(len(segment), bool) if segment.evidence is None else segment.evidence


def _in_all(mark: Callable[[Document], Marks], document: Document) -> Marks:
    """Return the marks of all segments in turn, each found in that segment alone."""
    return np.concatenate([mark(each.with_segments([each])) for each in document.segments])


def _entities(
    workspace: Workspace, model: str, device: str, progress: Progress, cached: bool
) -> Marker:
    from rationale.sana.entities import entity_finder
    from rationale.training.device import Device

    name, device = sources.absolute(model), Device.choose(device).type
    if sources.revision(name) is None:
        entity_finder(name, device)  # fetches it, so that it has a revision
    cache = FeatureCache(
        workspace.features,
        encoder=name,
        revision=sources.revision(name) or "",
        reading=Reading.WHOLE,
        precision="fp32",
    )

    def mark(documents: Sequence[Document]) -> list[Marks]:
        if not cached:
            return [_in_all(entity_finder(name, device), each) for each in documents]
        positions = {document: position for position, document in enumerate(documents)}

        def find(document: Document) -> Scores:
            progress("Finding named entities", positions[document], len(documents))
            return _in_all(entity_finder(name, device), document).astype(np.float32)

        return [each > 0 for each in cache.derived("entities", documents, find)]

    return mark


def teacher_recipe(workspace: Workspace, recipe: Recipe) -> Recipe | None:
    """Return the recipe of a distilled variant's teacher. Students of all seeds share seed 1."""
    supervision = recipe.supervision
    if not isinstance(supervision, Distilled):
        return None
    encoder = supervision.teacher_encoder
    if encoder == "same":
        encoder = "" if Path(recipe.encoder or "").is_file() else recipe.encoder or ""
    return Recipe.make(
        dataset=recipe.dataset,
        variant=supervision.teacher,
        encoder=encoder,
        mode="frozen" if supervision.frozen_teacher else recipe.mode,
        preset=workspace.about(recipe.dataset).preset,
        options={
            name: getattr(recipe.settings, name) for name in (*_SHARED_WITH_TEACHER, "device")
        },
    )


def find_teacher(workspace: Workspace, recipe: Recipe) -> Run | None:
    """Return the stored run whose attention is the recipe's target, if it has been trained."""
    teacher, dataset = teacher_recipe(workspace, recipe), workspace.stored_dataset(recipe.dataset)
    runs = [] if teacher is None else storing.runs_of(workspace, teacher)
    current = (run for run in runs if dataset is None or run.has_words_of(dataset))
    return next((run for run in current if workspace.runs.weights(run)), None)


def _attention_of(workspace: Workspace, teacher: Run, progress: Progress, cached: bool) -> Targeter:
    system = TrainedSystem(kept_runner(workspace, teacher), Use())

    def attention(documents: Sequence[Document]) -> list[Scores]:
        if cached:
            examples = system.runner.examples({"train": documents}, progress)["train"]
        else:
            examples = system.read(documents)
        rows = (
            [each.scores for each in prediction.segments if each.scores is not None]
            for prediction in system.finish(documents, examples)
        )
        return [targets.normalised(np.concatenate(each)) for each in rows]

    return attention
