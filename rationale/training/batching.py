"""Which documents go through a network together."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from rationale.models.settings import Settings
from rationale.training.example import Example

Examples = Sequence[Example[Any]]


def batches(examples: Examples, settings: Settings) -> list[list[int]]:
    """Return one epoch's batches of indices, drawn with torch's generator."""
    size, order = settings.batch_size, torch.randperm(len(examples))
    if settings.batches_sorted == 1:
        return [batch.tolist() for batch in order.split(size)]
    drawn = []
    for pool in order.split(size * settings.batches_sorted):
        alike = sorted(pool.tolist(), key=lambda index: examples[index].words)
        drawn += [alike[start : start + size] for start in range(0, len(alike), size)]
    return [drawn[index] for index in torch.randperm(len(drawn)).tolist()]


def passes(examples: Examples, words_per_pass: int) -> Iterator[list[int]]:
    """Yield indices of documents of like length, as many as fit one pass with their padding."""
    order = sorted(range(len(examples)), key=lambda index: -examples[index].words)
    start = 0
    while start < len(order):
        size = max(1, words_per_pass // examples[order[start]].words)
        yield order[start : start + size]
        start += size
