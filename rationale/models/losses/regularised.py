"""Regularised soft attention (Bujel 2022, §3.2)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rationale.models.losses.word_loss import EXTREMES_HELP, extremes, mean_over
from rationale.options import option

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Regularised:
    """Also pull every score towards 0 (Eq. 3.10)."""

    extremes_weight: float = option(
        10.0, EXTREMES_HELP, label="Weight of the lowest and highest score"
    )
    regulariser_weight: float = option(
        0.1, "γ_reg: the pull of every score to 0.", label="Weight of the pull to 0"
    )

    def __call__(self, scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        size = mean_over(scores.square(), mask).mean()
        return (
            self.extremes_weight * extremes(scores, mask, labels) + self.regulariser_weight * size
        )
