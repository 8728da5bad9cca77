"""A document, ready for a network to read."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from rationale.data.document import Document
from rationale.data.prediction import Scores
from rationale.models.encoders.reading import word_count
from rationale.sana.rounds import Target

Source = TypeVar("Source")


@dataclass(frozen=True)
class Example(Generic[Source]):
    """Whatever has a value for each word runs over the text's words and then the query's."""

    document: Document  # the words that are read
    source: Source  # what the network reads them from: cached features, subwords or numbers
    surprise: Scores | None = None  # one a word, for the variants that read it
    target: Target | None = None
    traced: bool = False  # its prediction gets each word's attention, target and effect
    fold: int = -1  # of the cross-validation; if 0 or more, train on the evidence, not the label
    cut_off: int = 0  # the words of the text that follow, unread
    whole: Document | None = None  # before any words were left out

    @property
    def words(self) -> int:
        return word_count(self.document)
