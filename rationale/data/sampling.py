"""Seeded orders. A hash gives the same one under every version of Python and NumPy."""

import hashlib
from collections.abc import Iterable

from rationale.data.document import Document


def lot(id: str, seed: int = 0) -> bytes:
    return hashlib.sha256(f"{seed}:{id}".encode()).digest()


def shuffled(documents: Iterable[Document], seed: int = 0) -> list[Document]:
    return sorted(documents, key=lambda document: lot(document.id, seed))


def sample(documents: list[Document], size: int) -> list[Document]:
    """A fixed sample, which every larger one includes. A size of 0 takes all, in their order."""
    return shuffled(documents)[:size] if 0 < size < len(documents) else documents
