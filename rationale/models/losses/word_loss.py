"""What a word loss is, and the terms that several of them share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from rationale.evaluation.rules import top_count

if TYPE_CHECKING:
    from torch import Tensor

EXTREMES = r"\gamma\,\big[\min(s)^2 + (\max(s) - y)^2\big]"
EXTREMES_HELP = "γ: the pull of the lowest score to 0 and of the highest to the label."


class WordLoss(Protocol):
    """A frozen dataclass whose fields are its options.

    With more than two classes it gets a row for each document and class, whose label is 1 if
    the document is of that class. So a loss written for labels 0 and 1 serves every task.
    """

    def __call__(self, scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        """Return the mean loss. scores, mask: (documents, words); labels: (documents,)."""


def extremes(scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
    """Return min(s)² + (max(s) − y)², averaged over the documents (Eq. 3.6 and 3.7)."""
    lowest = scores.masked_fill(~mask, 1).amin(dim=1)
    highest = scores.masked_fill(~mask, 0).amax(dim=1)
    return (lowest.square() + (highest - labels).square()).mean()


def mean_over(values: Tensor, chosen: Tensor) -> Tensor:
    """Return each document's mean over its chosen words, or 0 if it has none."""
    return (values * chosen).sum(dim=1) / chosen.sum(dim=1).clamp(min=1)


def ranks(scores: Tensor, mask: Tensor) -> Tensor:
    """Return each word's place by score, from 0. Padding comes last."""
    order = scores.masked_fill(~mask, float("-inf")).argsort(dim=1, descending=True, stable=True)
    return order.argsort(dim=1)


def top(scores: Tensor, mask: Tensor, share: float) -> Tensor:
    """Mark the words with each document's highest scores: floor(k·n), and at least one."""
    places = ranks(scores, mask)
    counts = [top_count(share, words) for words in mask.sum(dim=1).tolist()]
    return places < places.new_tensor(counts)[:, None]
