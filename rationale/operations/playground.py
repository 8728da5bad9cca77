"""Train a head in this process, and keep what it made of a few documents after each epoch."""

import numpy as np
from numpy.typing import NDArray

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.prediction import Prediction, Scores
from rationale.models.recipe import Recipe
from rationale.operations.text_scoring import TORCH
from rationale.operations.training import check_trainable
from rationale.progress import Progress, silent
from rationale.systems.trained import new_runner
from rationale.training.cache import DOCUMENTS_PER_PIECE
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

_WORDS = {"train": 40_000, "dev": 8_000}


def subset(dataset: Dataset) -> dict[str, list[Document]]:
    """Return few enough documents to train in seconds: whole cache pieces, spread evenly."""
    splits = {}
    for name, words in _WORDS.items():
        documents = dataset.split(name).documents
        starts = range(0, len(documents), DOCUMENTS_PER_PIECE)
        count = min(len(starts), max(2, len(starts) * words // sum(map(len, documents))))
        chosen = [starts[index] for index in np.linspace(0, len(starts) - 1, count, dtype=int)]
        splits[name] = [
            d for start in chosen for d in documents[start : start + DOCUMENTS_PER_PIECE]
        ]
    return splits


def watch_training(
    workspace: Workspace, dataset: Dataset, recipe: Recipe, progress: Progress = silent
) -> list[dict[str, Prediction]]:
    """Return, for the start and each epoch, the predictions for the subset's dev documents."""
    access.require_writing("Training")
    check_trainable(dataset, recipe)
    from rationale.training import loop
    from rationale.training.device import memory_explained

    with TORCH, memory_explained(), workspace.using_caches():
        runner, frames = new_runner(recipe, dataset.task, workspace.features), []
        network, settings = runner.network, runner.recipe.settings
        examples = runner.examples(subset(dataset), progress)
        train, dev = (
            [each for each in examples[split] if recipe.learns_from(each.document)]
            for split in ("train", "dev")
        )

        def keep_frame(*of_the_epoch: object) -> None:
            found = loop.predict(network, dev, settings.words_per_pass)
            frames.append({prediction.id: prediction for prediction in found})

        network.standardise_on(train)
        keep_frame()
        observer = Observer(progress=progress, epoch=keep_frame)
        loop.fit(network, train, dev, settings=settings, seed=recipe.seed, observer=observer)
    return frames


def pulls(recipe: Recipe, scores: Scores, label: int) -> NDArray[np.int8]:
    """Return which way the word loss moves each score, 1, -1 or 0, from the loss's own gradient.

    `label` is 1 if the words should hold evidence for the class that the scores are for.
    """
    import torch

    assert recipe.word_loss is not None
    row = torch.tensor(scores)[None].requires_grad_()
    mask = torch.ones_like(row, dtype=torch.bool)
    recipe.word_loss(row, mask, torch.tensor([float(label)])).backward()
    assert row.grad is not None
    return (-row.grad[0].sign()).numpy().astype(np.int8)
