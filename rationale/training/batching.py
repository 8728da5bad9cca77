"""Which documents go through a network together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from rationale.models.encoders.grouping import by_length
from rationale.models.settings import Settings
from rationale.training.example import Example

Examples = Sequence[Example[Any]]

_PADDING_SHARE = 1 / 6
_RARE = 0.3  # a class is rare if it has less than this part of an even share


def repeats_by_class(examples: Examples) -> dict[int | None, int]:
    """Return how often each class stands in an epoch: a rare one until it has an even share.

    Left rare, a class is cheapest to learn by never predicting it.
    """
    counts = Counter(each.document.label for each in examples)
    even = len(examples) / len(counts)
    return {label: round(even / n) if n < _RARE * even else 1 for label, n in counts.items()}


def with_rare_classes_repeated(examples: Examples) -> Examples:
    repeats = repeats_by_class(examples)
    return [each for each in examples for _ in range(repeats[each.document.label])]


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
    """Yield indices of documents of like length, as many as fit one pass with little padding."""
    return by_length([each.words for each in examples], words_per_pass, _PADDING_SHARE)
