"""What a system says of one document."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Marks
from rationale.data.task import Probabilities, predicted_class

Scores = NDArray[np.float32]
SPANS = "spans"  # a further array: each word's number among the system's own spans, or 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Prediction:
    """`scores` is the one row that rules, metrics and the viewer read.

    A system that scores the words for each class apart also gives `class_scores`. Its `scores`
    are then the row of the most probable class among those that hold evidence.

    What a system did not give stays None: no class, or no answer on the words. Neither is ever
    filled in, since an even chance is a class, and scores of 0 are an empty rationale.
    """

    id: str
    probabilities: Probabilities | None = None
    scores: Scores | None = None  # (words,)
    class_scores: Scores | None = None  # (classes, words)
    query_scores: Scores | None = None  # (query words,)
    query_class_scores: Scores | None = None  # (classes, query words)
    unread: Marks | None = None  # None if every word was read
    subwords: int | None = None  # the whole document's length for the encoder
    arrays: Mapping[str, Scores] = field(default_factory=dict)  # further values, one a word
    # What the reader should be told beside this document, such as a quote that is not in it.
    remarks: tuple[str, ...] = ()

    @property
    def probability(self) -> float | None:
        """The probability of label 1 where there are two classes, and otherwise None."""
        two = self.probabilities is not None and len(self.probabilities) == 2
        return self.probabilities[1] if self.probabilities and two else None

    @property
    def label(self) -> int | None:
        """The predicted class, or None if the system gave none."""
        return None if self.probabilities is None else predicted_class(self.probabilities)

    def for_class(self, label: int) -> "Prediction":
        """Return the prediction with one class's scores as its row, if it has them by class."""
        if self.class_scores is None:
            return self
        of_query = None if self.query_class_scores is None else self.query_class_scores[label]
        return replace(self, scores=self.class_scores[label], query_scores=of_query)

    @property
    def segments(self) -> "tuple[Prediction, Prediction]":
        """The predictions for the text and for the query, to zip with `Document.segments`."""
        query = Prediction(
            id=self.id,
            probabilities=self.probabilities,
            scores=self.query_scores,
            class_scores=self.query_class_scores,
        )
        return self, query

    def with_segments(self, segments: "Iterable[Prediction]") -> "Prediction":
        """Return this prediction with the word scores of these, one for each segment."""
        text, query, *_ = (*segments, Prediction(id=self.id))
        return replace(
            self,
            scores=text.scores,
            class_scores=text.class_scores,
            query_scores=query.scores,
            query_class_scores=query.class_scores,
        )

    def ranking(self) -> NDArray[np.float64]:
        """Return the scores as rules and metrics compare them: unread words below all others."""
        assert self.scores is not None
        scores = self.scores.astype(np.float64)
        return scores if self.unread is None else np.where(self.unread, -np.inf, scores)
