"""Seeded orders. A hash gives the same one under every version of Python and NumPy."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

from rationale.data.document import Document


def shuffle_key(id: str, seed: int = 0) -> bytes:
    return hashlib.sha256(f"{seed}:{id}".encode()).digest()


def shuffled(documents: Iterable[Document], seed: int = 0) -> list[Document]:
    return sorted(documents, key=lambda document: shuffle_key(document.id, seed))


def sample(documents: list[Document], size: int) -> list[Document]:
    """Return a fixed sample, which every larger one includes. A size of 0 takes all, in order."""
    return shuffled(documents)[:size] if 0 < size < len(documents) else documents


def across_classes(ids: Sequence[str], labels: Sequence[int | None], size: int) -> list[int]:
    """Return the positions of a fixed sample in which each class has its share, and at least one.

    Every larger sample includes it, and it does not depend on the order of the documents. A size
    of 0 takes all.
    """
    totals, seen = Counter(labels), Counter[int | None]()
    turns = {}
    for position in sorted(range(len(ids)), key=lambda position: shuffle_key(ids[position])):
        label = labels[position]
        turns[position] = (seen[label] / totals[label], label is None)
        seen[label] += 1
    return sorted(sorted(turns, key=turns.__getitem__)[: size or None])
