"""The evidence-rate head: a document is positive if enough of its words are evidence."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from rationale.models.heads.head import Head, Output, Targets

if TYPE_CHECKING:
    from rationale.models.variants.evidence_rate import EvidenceRate

_HIDDEN_SIZE = 64
_START = -2.0  # of every logit, so that about a tenth of the words begin as evidence
_UNSIGNED_RATE = 0.15


class EvidenceRateHead(Head):
    def __init__(self, width: int, options: "EvidenceRate") -> None:
        super().__init__()
        self.options = options
        self.network = nn.Sequential(
            nn.Linear(width, _HIDDEN_SIZE), nn.GELU(), nn.Linear(_HIDDEN_SIZE, 1 + options.signed)
        )

    def forward(self, vectors: Tensor, mask: Tensor, surprise: Tensor | None = None) -> Output:
        # logits: (documents, for and against, positions)
        logits = self.network(vectors).transpose(1, 2) + _START
        if surprise is not None:
            logits = logits + self.options.surprise_weight * surprise[:, None]
        scores = smoothed(logits, mask, self.options.smoothing).sigmoid()
        rates = (scores * mask[:, None]).sum(dim=2) / mask.sum(dim=1, keepdim=True)
        against = rates[:, 1] if self.options.signed else _UNSIGNED_RATE
        document = self.options.sharpness * (rates[:, 0] - against)
        gate = document.sigmoid()[:, None] if self.options.gated else 1.0
        own = scores[:, 0] * gate
        if self.options.both_classes and self.options.signed:
            own = torch.lerp(scores[:, 1], scores[:, 0], document.sigmoid()[:, None])
        return Output(logits=document, scores=own)


class SupervisedHead(EvidenceRateHead):
    """The same network, also told which words are evidence."""

    _WORD_WEIGHT = 20.0

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        assert output.scores is not None and targets.evidence is not None
        scores = output.scores.clamp(1e-6, 1 - 1e-6)
        errors = nn.functional.binary_cross_entropy(scores, targets.evidence, reduction="none")
        word_loss = ((errors * mask).sum(dim=1) / mask.sum(dim=1)).mean()
        return super().loss(output, mask, targets) + self._WORD_WEIGHT * word_loss


def smoothed(values: Tensor, mask: Tensor, deviation: float) -> Tensor:
    """A Gaussian mean over each position's neighbours. values: (documents, channels, positions)."""
    radius = int(3 * deviation)
    if radius == 0:
        return values
    offsets = torch.arange(-radius, radius + 1, device=values.device)
    kernel = (-0.5 * (offsets / deviation).square()).exp()

    def spread(each: Tensor) -> Tensor:
        return nn.functional.pad(each, (radius, radius)).unfold(2, len(kernel), 1) @ kernel

    present = mask[:, None].to(values.dtype)
    return spread(values * present) / spread(present).clamp(min=1e-9)
