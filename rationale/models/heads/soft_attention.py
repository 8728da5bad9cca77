"""The soft attention head (Bujel 2022, Eq. 3.1-3.5).

With more than two classes, each class has its own scores, attention and logit.
"""

import torch
from torch import Tensor, nn

from rationale.data.task import Task
from rationale.models.heads.head import Attended, Head, Output, Targets, logit_count
from rationale.models.losses.word_loss import WordLoss

_EVIDENCE_SIZE = 100
_DOCUMENT_SIZE = 300


class SoftAttentionHead(Head):
    def __init__(
        self,
        width: int,
        task: Task,
        word_loss: WordLoss,
        *,
        beta: float,
        dropout: float,
        squared_error: bool,
        start_normal: bool,
    ) -> None:
        super().__init__()
        self.task, self.word_loss = task, word_loss
        self.beta, self.squared_error = beta, squared_error
        self.evidence = nn.Linear(width, _EVIDENCE_SIZE)
        self.score = nn.Linear(_EVIDENCE_SIZE, logit_count(task))
        self.document = nn.Linear(width, _DOCUMENT_SIZE)
        self.label = nn.Linear(_DOCUMENT_SIZE, logit_count(task))
        self.dropout = nn.Dropout(dropout)
        if start_normal:
            for layer in (self.evidence, self.score, self.document, self.label):
                nn.init.normal_(layer.weight)
                nn.init.zeros_(layer.bias)

    def forward(self, vectors: Tensor, mask: Tensor) -> Output:
        evidence = self.evidence(vectors).tanh()  # Eq. 3.1
        score_logits = self.score(self.dropout(evidence)).transpose(1, 2)  # Eq. 3.2
        # Eq. 3.3. s^β / Σ s^β is a softmax of β log s, which stays finite where s underflows.
        sharpened = self.beta * nn.functional.logsigmoid(score_logits)
        log_attention = sharpened.masked_fill(~mask[:, None], -torch.inf).log_softmax(dim=2)
        attended = Attended(log_attention.squeeze(1), vectors)
        logits, scores = self.classify(attended.context), score_logits.sigmoid()
        if self.task.has_two_classes:
            return Output(logits=logits, scores=scores[:, 0], attended=attended)
        return Output(logits=logits, class_scores=scores, attended=attended)

    def classify(self, context: Tensor) -> Tensor:
        logits: Tensor = self.label(self.document(self.dropout(context)).tanh())  # Eq. 3.4
        if self.task.has_two_classes:
            return logits.squeeze(-1)
        return logits.diagonal(dim1=-2, dim2=-1)  # each class's logit, from its own context

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        if output.scores is not None:
            word_loss = self.word_loss(output.scores, mask, targets.labels)
        else:
            assert output.class_scores is not None
            word_loss = self.word_loss(
                output.class_scores.flatten(0, 1),
                mask.repeat_interleave(len(self.task.classes), dim=0),
                targets.by_class(self.task).flatten(),
            )
        return self._document_loss(output, mask, targets) + word_loss

    def _document_loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        if not self.squared_error:
            return super().loss(output, mask, targets)
        if self.task.has_two_classes:
            return (output.logits.sigmoid() - targets.labels).square().mean()  # Eq. 3.5
        own = nn.functional.one_hot(targets.labels.long(), len(self.task.classes))
        return (output.logits.softmax(dim=1) - own).square().sum(dim=1).mean() / 2
