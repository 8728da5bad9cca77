"""The soft attention head (Bujel 2022, Eq. 3.1-3.5)."""

from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from rationale.models.heads.head import Attended, Head, Output, Targets

if TYPE_CHECKING:
    from rationale.models.variants.soft_attention import SoftAttention
    from rationale.models.variants.variant import WordLoss

_EVIDENCE_SIZE = 100
_DOCUMENT_SIZE = 300


class SoftAttentionHead(Head):
    def __init__(self, width: int, options: "SoftAttention", word_loss: "WordLoss") -> None:
        super().__init__()
        self.options = options
        self.word_loss = word_loss
        self.evidence = nn.Linear(width, _EVIDENCE_SIZE)
        self.score = nn.Linear(_EVIDENCE_SIZE, 1)
        self.document = nn.Linear(width, _DOCUMENT_SIZE)
        self.label = nn.Linear(_DOCUMENT_SIZE, 1)
        self.dropout = nn.Dropout(options.dropout)
        if options.initialisation == "normal":
            for layer in (self.evidence, self.score, self.document, self.label):
                nn.init.normal_(layer.weight)
                nn.init.zeros_(layer.bias)

    def forward(self, vectors: Tensor, mask: Tensor) -> Output:
        evidence = self.evidence(vectors).tanh()  # Eq. 3.1
        score_logits = self.score(self.dropout(evidence)).squeeze(-1)  # Eq. 3.2
        # Eq. 3.3. s^β / Σ s^β is a softmax of β log s, which stays finite where s underflows.
        sharpened = self.options.beta * nn.functional.logsigmoid(score_logits)
        attended = Attended(sharpened.masked_fill(~mask, -torch.inf).log_softmax(dim=1), vectors)
        logits = self.classify(attended.context)
        return Output(logits=logits, scores=score_logits.sigmoid(), attended=attended)

    def classify(self, context: Tensor) -> Tensor:
        document = self.document(self.dropout(context)).tanh()  # Eq. 3.4
        logits: Tensor = self.label(document).squeeze(-1)
        return logits

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        assert output.scores is not None
        if self.options.document_loss == "squared":  # Eq. 3.5
            document_loss = (output.logits.sigmoid() - targets.labels).square().mean()
        else:
            document_loss = super().loss(output, mask, targets)
        return document_loss + self.word_loss(output.scores, mask, targets.labels)
