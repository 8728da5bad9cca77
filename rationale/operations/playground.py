"""Train a head in this process, and keep what it made of a few documents after each epoch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.models.recipe import Recipe
from rationale.operations.text_scoring import TORCH
from rationale.operations.training import check_trainable
from rationale.progress import Progress, silent
from rationale.training.cache import DOCUMENTS_PER_PIECE
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rationale.training.example import Example
    from rationale.training.network import Network

_WORDS = {"train": 40_000, "dev": 8_000}


@dataclass(frozen=True, eq=False)
class Snapshot:
    prediction: Prediction
    pulls: NDArray[np.int8]  # which way the word loss moves each score: 1, -1 or 0


def subset(dataset: Dataset) -> dict[str, list[Document]]:
    """As many documents as train in seconds: whole pieces of the cache, spread over each split."""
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
) -> list[dict[str, Snapshot]]:
    """For the start and each epoch: a snapshot of each dev document of the subset, by id."""
    access.require_writing("Training")
    check_trainable(dataset, recipe)
    from rationale.training import loop
    from rationale.training.device import Device, memory_explained
    from rationale.training.encoder_runner import EncoderRunner

    with TORCH, memory_explained(), workspace.using_caches():
        runner = EncoderRunner(recipe, Device.choose(), workspace.features)
        examples = runner.examples(subset(dataset), progress)
        train, dev = (
            [each for each in examples[split] if recipe.learns_from(each.document)]
            for split in ("train", "dev")
        )
        runner.network.standardise_on(train)
        frames = [_snapshots(runner.network, dev, recipe)]
        observer = Observer(
            progress=progress,
            epoch=lambda history, network: frames.append(_snapshots(network, dev, recipe)),
        )
        loop.fit(
            runner.network,
            train,
            dev,
            settings=recipe.settings,
            seed=recipe.seed,
            observer=observer,
        )
    return frames


def _snapshots(
    network: Network[Any], examples: Sequence[Example[Any]], recipe: Recipe
) -> dict[str, Snapshot]:
    from rationale.training import loop

    predictions = loop.predict(network, examples, recipe.settings.words_per_pass)
    return {
        prediction.id: Snapshot(prediction, _pulls(prediction, example.document, recipe))
        for prediction, example in zip(predictions, examples, strict=True)
    }


def _pulls(prediction: Prediction, document: Document, recipe: Recipe) -> NDArray[np.int8]:
    """The sign of the real loss's descent, from its gradient."""
    import torch

    assert recipe.word_loss is not None
    scores = torch.tensor(prediction.scores)[None].requires_grad_()
    label = torch.tensor([document.label], dtype=torch.float32)
    recipe.word_loss(scores, torch.ones_like(scores, dtype=torch.bool), label).backward()
    assert scores.grad is not None
    return (-scores.grad[0].sign()).numpy().astype(np.int8)
