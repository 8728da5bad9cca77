"""The classifier of Choi et al. 2020: additive attention over states, then one linear layer."""

import torch
from torch import Tensor, nn

from rationale.data.task import Task
from rationale.models.heads.gru import BiGRU
from rationale.models.heads.head import Attended, Head, Output, logit_count

_ATTENTION_SIZE = 64


class AttentionHead(Head):
    def __init__(self, width: int, task: Task, dropout: float) -> None:
        super().__init__()
        self.score = nn.Sequential(
            nn.Linear(width, _ATTENTION_SIZE), nn.Tanh(), nn.Linear(_ATTENTION_SIZE, 1, bias=False)
        )
        self.dropout = nn.Dropout(dropout)
        self.label = nn.Linear(width, logit_count(task))

    def forward(self, vectors: Tensor, mask: Tensor) -> Output:
        logits = self.score(vectors).squeeze(-1).masked_fill(~mask, -torch.inf)
        attended = Attended(logits.log_softmax(dim=1), vectors)
        # A word's score is its attention as a share of the highest, which reads well.
        scores = (logits - logits.amax(dim=1, keepdim=True)).exp()
        return Output(logits=self.classify(attended.context), scores=scores, attended=attended)

    def classify(self, context: Tensor) -> Tensor:
        logits: Tensor = self.label(self.dropout(context)).squeeze(-1)
        return logits

    def votes(self, attended: Attended) -> Tensor | None:
        return self.classify(attended.states) if self.label.out_features == 1 else None


class RecurrentHead(AttentionHead):
    def __init__(self, width: int, task: Task, units: int, dropout: float) -> None:
        super().__init__(2 * units, task, dropout)
        self.gru = BiGRU(width, units)

    def forward(self, vectors: Tensor, mask: Tensor) -> Output:
        return super().forward(self.gru(vectors, mask), mask)
