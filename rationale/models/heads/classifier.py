"""A document classifier on the first token, averaged over the document's windows."""

from torch import Tensor, nn

from rationale.data.task import Task
from rationale.models.heads.head import Head, Output, logit_count

_HIDDEN_SIZE = 300


class ClassifierHead(Head):
    def __init__(self, width: int, task: Task, dropout: float) -> None:
        super().__init__()
        self.network = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(width, _HIDDEN_SIZE),
            nn.Tanh(),
            nn.Dropout(dropout),
            nn.Linear(_HIDDEN_SIZE, logit_count(task)),
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> Output:
        mean = (vectors * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return Output(logits=self.network(mean).squeeze(-1))
