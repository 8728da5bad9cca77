"""What a system says of one document."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Marks

Scores = NDArray[np.float32]
SPANS = "spans"  # a further array: each word's number among the system's own spans, or 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Prediction:
    id: str
    probability: float | None = None  # of label 1; None from a system that only scores words
    scores: Scores | None = None  # one a word; None from a system that only classifies
    unread: Marks | None = None  # None if every word was read
    subwords: int | None = None  # the whole document's length for the encoder
    arrays: Mapping[str, Scores] = field(default_factory=dict)  # further values, one a word

    def ranking(self) -> NDArray[np.float64]:
        """The scores as rules and metrics compare them: unread words below all others."""
        assert self.scores is not None
        scores = self.scores.astype(np.float64)
        return scores if self.unread is None else np.where(self.unread, -np.inf, scores)
