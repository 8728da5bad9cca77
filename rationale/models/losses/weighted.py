"""Weighted soft attention (Bujel 2022, §3.1)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rationale.models.losses.word_loss import EXTREMES_HELP, extremes
from rationale.options import option

if TYPE_CHECKING:
    from torch import Tensor


@dataclass(frozen=True, kw_only=True)
class Weighted:
    """Supervise a document's lowest and highest score (Eq. 3.8)."""

    extremes_weight: float = option(
        10.0, EXTREMES_HELP, label="Weight of the lowest and highest score"
    )

    def __call__(self, scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        return self.extremes_weight * extremes(scores, mask, labels)
