"""Train a head on the sample's shipped features, and keep its dev predictions after each epoch."""

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.prediction import Prediction, Scores
from rationale.errors import RationaleError
from rationale.locations import SHIPPED_DATA
from rationale.models.recipe import Recipe
from rationale.operations.text_scoring import TORCH
from rationale.training.example import Example
from rationale.training.observer import Observer

SAMPLE = "sample-reviews"
# Format 1: (words, components) bytes under each document's id.
FEATURES = SHIPPED_DATA / f"{SAMPLE}-features-1.safetensors"

Epochs = list[dict[str, Prediction]]  # from before the first, by document id


def _examples(dataset: Dataset) -> list[list[Example[Scores]]]:
    """Return train and dev, with features of a deviation of 1."""
    stored = load_file(FEATURES)
    deviation = np.concatenate(list(stored.values())).std(dtype=np.float32)
    splits = dataset.split("train"), dataset.split("dev")
    if any(len(stored.get(each.id, ())) != len(each) for split in splits for each in split):
        raise RationaleError(f"{FEATURES} is not of these texts. Run scripts/build_playground.py.")
    return [[Example(each, stored[each.id] / deviation) for each in split] for split in splits]


def watch_training(dataset: Dataset, recipe: Recipe) -> Epochs:
    """Return the predictions for the sample's dev documents, at the start and after each epoch."""
    access.require_writing("Training")
    import torch

    from rationale.training import loop
    from rationale.training.given_features import GivenFeaturesNetwork

    (train, dev), settings = _examples(dataset), recipe.settings
    epochs: Epochs = []

    def keep(*of_the_epoch: object) -> None:
        found = loop.predict(network, dev, settings.words_per_pass)
        epochs.append({prediction.id: prediction for prediction in found})

    with TORCH:
        torch.manual_seed(recipe.seed)
        network = GivenFeaturesNetwork(recipe, train[0].source.shape[1], dataset.task)
        keep()
        observer = Observer(epoch=keep)
        loop.fit(network, train, dev, settings=settings, seed=recipe.seed, observer=observer)
    return epochs


def pulls(recipe: Recipe, scores: Scores, label: int) -> NDArray[np.int8]:
    """Return which way the word loss moves each score, 1, -1 or 0, from the loss's own gradient."""
    import torch

    assert recipe.word_loss is not None
    row = torch.tensor(scores)[None].requires_grad_()
    mask = torch.ones_like(row, dtype=torch.bool)
    recipe.word_loss(row, mask, torch.tensor([float(label)])).backward()
    assert row.grad is not None
    return (-row.grad[0].sign()).numpy().astype(np.int8)
