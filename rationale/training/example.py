"""A document, ready for a network to read."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from rationale.data.document import Document
from rationale.data.prediction import Scores

Source = TypeVar("Source")


@dataclass(frozen=True, eq=False)
class Target:
    """An attention target, as `data/targets.py` describes it."""

    first: Scores
    decays: Scores  # SANA's rounds write to it


@dataclass(frozen=True)
class Example(Generic[Source]):
    document: Document  # the words that are read
    source: Source
    surprise: Scores | None = None  # one a word, for the variants that read it
    target: Target | None = None
    traced: bool = False  # its prediction gets each word's attention, target and effect
    cut_off: int = 0  # the words that follow, unread
