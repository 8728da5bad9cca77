"""The surprise baseline's head. It reads no vector, and learns nothing about words."""

from statistics import NormalDist

from torch import Tensor, nn

from rationale.data.task import Task
from rationale.models.heads.head import Head, Output, logit_count

_TOP_TENTH = NormalDist().inv_cdf(0.9)  # so that about a tenth of the words score over a half
_SPREAD = 10.0  # documents' mean surprise varies about a tenth as much as their words' does


class SurpriseHead(Head):
    def __init__(self, task: Task, weight: float) -> None:
        super().__init__()
        self.weight = weight
        self.classifier = nn.Linear(1, logit_count(task))

    def forward(self, vectors: Tensor, mask: Tensor, surprise: Tensor | None = None) -> Output:
        assert surprise is not None  # (documents, positions), standardised on the training split
        mean = (surprise * mask).sum(dim=1, keepdim=True) / mask.sum(dim=1, keepdim=True)
        return Output(
            logits=self.classifier(_SPREAD * mean).squeeze(1),
            scores=(self.weight * (surprise - _TOP_TENTH)).sigmoid(),
        )
