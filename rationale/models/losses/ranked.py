"""Ranked soft attention. Bujel 2022, §7.1 proposes it in words; the formula is ours."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rationale.models.losses.word_loss import EXTREMES_HELP, extremes, mean_over, ranks
from rationale.options import option

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Ranked:
    """Pull each score to a target that falls with its rank, from the label down to 0."""

    loss_k: float = option(
        0.1,
        "The loss's k: the mean target in a positive document. Not the decision rule's k.",
        label="Share of words pulled to the label",
        low=0.001,
        high=1,
    )
    ranked_weight: float = option(
        10.0, "w: the weight of the ranked term.", label="Weight of the ranked term"
    )
    extremes_weight: float = option(
        0.0, EXTREMES_HELP, label="Weight of the lowest and highest score"
    )

    def __call__(self, scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        # q is 1 for the highest score and falls evenly. The mean of q^(1/k − 1) is about k.
        quantiles = (1 - ranks(scores, mask) / mask.sum(dim=1, keepdim=True)).clamp(min=0)
        targets = labels[:, None] * quantiles ** (1 / self.loss_k - 1)
        error = mean_over((scores - targets).square(), mask).mean()
        return self.extremes_weight * extremes(scores, mask, labels) + self.ranked_weight * error
