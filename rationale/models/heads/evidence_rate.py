"""The evidence-rate head: a document is positive if enough of its words are evidence."""

import torch
from torch import Tensor, nn

from rationale.data.task import Task
from rationale.models.heads.head import Head, Output, Targets

_HIDDEN_SIZE = 64
_START = -2.0  # of every logit, so that about a tenth of the words begin as evidence
_UNSIGNED_RATE = 0.15


class EvidenceRateHead(Head):
    """With more than two classes, the class with the highest rate of evidence wins."""

    def __init__(
        self,
        width: int,
        task: Task,
        *,
        signed: bool,
        sharpness: float,
        surprise_weight: float,
        smoothing: float,
        gated: bool,
        both_classes: bool,
    ) -> None:
        super().__init__()
        self.task, self.signed, self.gated, self.both_classes = task, signed, gated, both_classes
        self.sharpness, self.surprise_weight, self.smoothing = sharpness, surprise_weight, smoothing
        rows = 1 + signed if task.has_two_classes else len(task.classes)
        self.network = nn.Sequential(
            nn.Linear(width, _HIDDEN_SIZE), nn.GELU(), nn.Linear(_HIDDEN_SIZE, rows)
        )

    def forward(self, vectors: Tensor, mask: Tensor, surprise: Tensor | None = None) -> Output:
        # logits: (documents, rows, positions). Two classes have the rows "for" and "against".
        logits = self.network(vectors).transpose(1, 2) + _START
        if surprise is not None:
            logits = logits + self.surprise_weight * surprise[:, None]
        scores = smoothed(logits, mask, self.smoothing).sigmoid()
        rates = (scores * mask[:, None]).sum(dim=2) / mask.sum(dim=1, keepdim=True)
        return (self._of_two if self.task.has_two_classes else self._of_several)(scores, rates)

    def _of_two(self, scores: Tensor, rates: Tensor) -> Output:
        against = rates[:, 1] if self.signed else _UNSIGNED_RATE
        document = self.sharpness * (rates[:, 0] - against)
        gate = document.sigmoid()[:, None] if self.gated else 1.0
        own = scores[:, 0] * gate
        if self.both_classes and self.signed:
            own = torch.lerp(scores[:, 1], scores[:, 0], document.sigmoid()[:, None])
        return Output(logits=document, scores=own)

    def _of_several(self, scores: Tensor, rates: Tensor) -> Output:
        if not self.signed:  # a class without evidence wins if no other reaches a fixed rate
            holds = [label in self.task.evidence_classes for label in range(rates.shape[1])]
            counted = torch.tensor(holds, device=rates.device)
            rates, scores = rates.where(counted, _UNSIGNED_RATE), scores * counted[:, None]
        document = self.sharpness * rates
        gate = document.softmax(dim=1)[..., None] if self.gated else 1.0
        return Output(logits=document, class_scores=scores * gate)


class SupervisedHead(EvidenceRateHead):
    """The same network, also told which words are evidence."""

    _WORD_WEIGHT = 20.0

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        assert targets.evidence is not None
        known = (mask & (targets.evidence >= 0))[:, None]
        wanted = targets.evidence.clamp(min=0)[:, None]  # (documents, rows, positions)
        if output.scores is not None:
            scores = output.scores[:, None]
        else:  # the evidence is that of the document's own class
            assert output.class_scores is not None
            scores, wanted = output.class_scores, wanted * targets.by_class(self.task)[..., None]
        scores = scores.clamp(1e-6, 1 - 1e-6)
        errors = nn.functional.binary_cross_entropy(scores, wanted, reduction="none")
        word_loss = ((errors * known).sum(dim=2) / known.sum(dim=2)).mean()
        return super().loss(output, mask, targets) + self._WORD_WEIGHT * word_loss


def smoothed(values: Tensor, mask: Tensor, deviation: float) -> Tensor:
    """Return a Gaussian mean round each position. values: (documents, rows, positions)."""
    radius = int(3 * deviation)
    if radius == 0:
        return values
    offsets = torch.arange(-radius, radius + 1, device=values.device)
    kernel = (-0.5 * (offsets / deviation).square()).exp()

    def spread(each: Tensor) -> Tensor:
        return nn.functional.pad(each, (radius, radius)).unfold(2, len(kernel), 1) @ kernel

    present = mask[:, None].to(values.dtype)
    return spread(values * present) / spread(present).clamp(min=1e-9)
