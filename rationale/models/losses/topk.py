"""Top-k Bottom-k and Top-k Rest-0 soft attention (Bujel 2022, §3.4)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rationale.models.losses.word_loss import EXTREMES_HELP, extremes, mean_over, top
from rationale.options import option

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class TopKRest0:
    """Pull the top k of the scores to the label and the rest to 0 (Eq. 3.16)."""

    loss_k: float = option(
        0.5,
        "The loss's k: the share of words pulled to the label. Not the decision rule's k.",
        label="Share of words pulled to the label",
        low=0.001,
        high=1,
    )
    topk_weight: float = option(
        10.0, "w: the weight of the top-k terms.", label="Weight of the top-k terms"
    )
    extremes_weight: float = option(
        0.0, EXTREMES_HELP, label="Weight of the lowest and highest score"
    )

    def __call__(self, scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        highest = top(scores, mask, self.loss_k)
        to_label = mean_over((scores - labels[:, None]).square(), highest)
        to_zero = mean_over(scores.square(), self.pulled_to_zero(scores, mask, highest))
        error = (to_label + to_zero).mean()
        return self.extremes_weight * extremes(scores, mask, labels) + self.topk_weight * error

    def pulled_to_zero(self, scores: Tensor, mask: Tensor, highest: Tensor) -> Tensor:
        return mask & ~highest


@dataclass(frozen=True, kw_only=True)
class TopKBottomK(TopKRest0):
    """Pull the top k to the label and only the bottom k to 0 (Eq. 3.14)."""

    loss_k: float = option(
        0.1,
        "The loss's k: the share of words supervised at each end. Not the decision rule's k.",
        label="Share of words pulled to the label",
        low=0.001,
        high=0.5,
    )

    def pulled_to_zero(self, scores: Tensor, mask: Tensor, highest: Tensor) -> Tensor:
        # No word is pulled both ways, not even the only word of a document.
        return top(-scores.masked_fill(highest, float("inf")), mask, self.loss_k) & ~highest
