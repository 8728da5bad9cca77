"""Mean soft attention (Bujel 2022, §3.3)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rationale.models.losses.word_loss import EXTREMES_HELP, extremes, mean_over
from rationale.options import option

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Mean:
    """Also pull a document's mean score towards its label (Eq. 3.12)."""

    extremes_weight: float = option(
        100.0, EXTREMES_HELP, label="Weight of the lowest and highest score"
    )
    mean_weight: float = option(
        1.0, "γ_mean: the pull of the mean score to the label.", label="Weight of the mean score"
    )

    def __call__(self, scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        error = (mean_over(scores, mask) - labels).square().mean()
        return self.extremes_weight * extremes(scores, mask, labels) + self.mean_weight * error
