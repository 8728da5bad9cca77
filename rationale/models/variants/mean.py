"""Mean soft attention (Bujel 2022, §3.3)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rationale.models.options import option
from rationale.models.variants.soft_attention import (
    EXTREMES,
    EXTREMES_HELP,
    extremes,
    mean_over,
    variant,
)

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Mean:
    """Also pull a document's mean score towards its label (Eq. 3.12)."""

    extremes_weight: float = option(100.0, EXTREMES_HELP)
    mean_weight: float = option(1.0, "γ_mean: the pull of the mean score to the label.")

    def __call__(self, scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        error = (mean_over(scores, mask) - labels).square().mean()
        return self.extremes_weight * extremes(scores, mask, labels) + self.mean_weight * error


MEAN = variant(
    name="mean",
    title="Mean",
    description="Weighted, and a pull of the mean score to the label, which reaches every word.",
    equation=EXTREMES + r" + \gamma_{mean}\,(\mathrm{mean}(s) - y)^2",
    loss=Mean(),
)
