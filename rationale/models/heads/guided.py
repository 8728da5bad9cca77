"""The auto variant's members, also taught by the evidence in a few annotated documents.

Each member is kept from one fold of those documents, so that one training also cross-validates.
"""

from dataclasses import replace

import torch
from torch import Tensor, nn

from rationale.data.task import Task
from rationale.models.heads.head import Output, Targets
from rationale.models.heads.self_setting import (
    FOLDS,
    PACE,
    START,
    MembersOutput,
    SelfSettingHead,
    WordLogits,
)

PROBES = 2  # further members, each guided by one fold alone, to show what more annotations gain
_WORD_WEIGHT = 24.0


class GuidedHead(SelfSettingHead):
    """Evidence and labels train the same logits, so the label follows from what is shown."""

    members = FOLDS + PROBES

    def __init__(self, width: int, task: Task, *, surprise_weight: float, both_classes: bool):
        super().__init__(width, task, surprise_weight=surprise_weight, both_classes=both_classes)
        self.paced_bias = nn.Parameter(torch.zeros(self.members))

    @torch.no_grad()
    def begin(self, surprising_class: int, *, long_documents: bool) -> None:
        super().begin(surprising_class, long_documents=long_documents)
        self.paced_bias.copy_(self.starts().flatten() / PACE)

    def word_logits(
        self, hidden: Tensor, mask: Tensor, surprise: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Return the same values twice. Only through the second do the settings learn."""
        votes, bias = self.for_label.votes(hidden), PACE * self.paced_bias[:, None, None]
        held = self.for_label(votes, mask, surprise, learn_settings=False) + bias.detach()
        return held, self.for_label(votes, mask, surprise) + bias if self.training else held

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        """Return the mean of the documents' losses: of the label, or in a fold of the evidence."""
        assert isinstance(output, MembersOutput)
        of_labels = self.label_losses(output, targets)
        if targets.folds is None or targets.evidence is None:
            return of_labels.mean()
        known = (mask & (targets.evidence >= 0))[:, None]
        logits = self._evidence_logits(output, targets.labels.long(), targets.evidence)
        errors = nn.functional.binary_cross_entropy_with_logits(
            logits, targets.evidence.clamp(min=0)[:, None].expand_as(logits), reduction="none"
        )
        of_words = (errors * known).sum(dim=2) / known.sum(dim=2).clamp(min=1)
        folds = targets.folds[:, None]
        members = torch.arange(self.members, device=folds.device)
        # A probe sees a third as many annotations as a member, so each counts three times.
        shares = torch.where(members < FOLDS, members != folds, 3.0 * (members - FOLDS == folds))
        return torch.where(folds >= 0, _WORD_WEIGHT * shares * of_words, of_labels).mean()

    def _evidence_logits(self, output: MembersOutput, labels: Tensor, evidence: Tensor) -> Tensor:
        """Return (documents, members, positions): the logits that a document's evidence is for."""
        if self.finds_errors:
            labels = self.surprising_class.expand_as(labels)
        elif self.task.has_two_classes:  # no marks say that nothing speaks for the positive class
            labels = labels.where((evidence > 0).any(dim=1), 1)
        return output.word_logits[torch.arange(len(labels), device=labels.device), :, labels]


class ImitatingHead(SelfSettingHead):
    """The head of guided runs stored in format 2, which is loaded but never trained.

    Its scores are corrected towards the annotator after the label is decided.
    """

    members = FOLDS + PROBES

    def __init__(self, width: int, task: Task, *, surprise_weight: float, both_classes: bool):
        super().__init__(width, task, surprise_weight=surprise_weight, both_classes=both_classes)
        self.corrected = WordLogits(self.members, len(task.classes))
        self.paced_bias = nn.Parameter(torch.zeros(self.members))

    def word_logits(
        self, hidden: Tensor, mask: Tensor, surprise: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        deciding, _ = super().word_logits(hidden, mask, surprise)
        votes = self.for_label.votes(hidden) + self.corrected.votes(hidden)
        bias = START + PACE * self.paced_bias[:, None, None]
        return deciding, self.corrected(votes, mask, surprise) + bias

    def forward(
        self, vectors: Tensor, mask: Tensor, surprise: Tensor | None = None
    ) -> MembersOutput:
        """Give no scores by class, since they would not be the evidence that was weighed."""
        return replace(super().forward(vectors, mask, surprise), class_scores=None)
