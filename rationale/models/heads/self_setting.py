"""Several small evidence-rate networks side by side, which learn their own settings.

Each *member* gives every word a logit for each class, and must predict the document's label from
the rates of evidence alone. A word's score comes from the members' mean logit. When annotations
guide them, each member is kept from one fold of the annotated documents, so that one training
also cross-validates. docs/evidence-rate.md has the reasons.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rationale.data.task import Task
from rationale.models.heads.head import Head, Output, Targets

FOLDS = 4  # and as many members, whose logits are averaged
PROBES = 2  # further members, each guided by one fold alone, to show what more annotations gain
NO_CLASS = -1

_HIDDEN_SIZE = 24
_START = -5.0  # of every logit, so that evidence begins as rare
_SHARPNESS = 80.0
_PACE = 30.0  # the two settings learn this many times as fast as the weights
_RADIUS = 8  # of the smoothing, in words
_FAINT = 0.05  # evidence against the label orders a negative document's words, and marks none
_WORD_WEIGHT = 24.0


@dataclass(frozen=True, kw_only=True)
class MembersOutput(Output):
    member_logits: Tensor  # (documents, members, classes)
    word_logits: Tensor  # (documents, members, classes, positions)


class SelfSettingHead(Head):
    surprising_class: Tensor  # the label that surprise predicts, or NO_CLASS
    both_classes: Tensor
    offset: Tensor  # moves the scores so that a half is the threshold

    def __init__(
        self, width: int, task: Task, *, surprise_weight: float, both_classes: bool, guided: bool
    ) -> None:
        super().__init__()
        self.task, self.first_surprise_weight = task, surprise_weight
        self.members, classes = FOLDS + PROBES * guided, len(task.classes)
        self.hidden = nn.Linear(width, self.members * _HIDDEN_SIZE)
        bound = _HIDDEN_SIZE**-0.5
        weight = torch.empty(self.members, classes, _HIDDEN_SIZE).uniform_(-bound, bound)
        self.weight = nn.Parameter(weight)
        self.bias = nn.Parameter(torch.zeros(self.members * classes))
        self.paced_surprise_weight = nn.Parameter(torch.zeros(self.members))
        self.paced_log_width = nn.Parameter(torch.zeros(self.members))
        self.register_buffer("surprising_class", torch.tensor(NO_CLASS))
        self.register_buffer("both_classes", torch.tensor(both_classes))
        self.register_buffer("offset", torch.tensor(0.0))

    @torch.no_grad()
    def begin(self, surprising_class: int, smoothing: float) -> None:
        """Set where the two learned settings start."""
        weight = 0.0 if surprising_class == NO_CLASS else self.first_surprise_weight
        self.surprising_class.fill_(surprising_class)
        self.paced_surprise_weight.fill_(weight / _PACE)
        self.paced_log_width.fill_(math.log(smoothing) / _PACE)

    @property
    def surprise_weights(self) -> Tensor:
        return _PACE * self.paced_surprise_weight

    @property
    def smoothing_widths(self) -> Tensor:
        return (_PACE * self.paced_log_width).exp()

    def forward(
        self, vectors: Tensor, mask: Tensor, surprise: Tensor | None = None
    ) -> MembersOutput:
        hidden = nn.functional.gelu(self.hidden(vectors)).unflatten(2, (self.members, -1))
        logits = torch.einsum("dpmh,mch->dmcp", hidden, self.weight)
        logits = _smoothed(logits, mask, self.smoothing_widths)
        logits = logits + self.bias.view(self.members, -1, 1) + _START
        if surprise is not None:  # after the smoothing, since it singles out one word
            logits = logits + self.surprise_weights[:, None, None] * surprise[:, None, None]
        present = mask[:, None, None]
        by_member = _SHARPNESS * (logits.sigmoid() * present).sum(dim=3) / present.sum(dim=3)
        document = by_member[:, :FOLDS].mean(dim=1)  # (documents, classes)
        scores = (logits[:, :FOLDS].mean(dim=1) + self.offset).sigmoid()
        # Evidence for a class fades as that class falls behind the most probable one.
        gates = (document - document.amax(dim=1, keepdim=True)).exp()[..., None]
        row = self._one_row(scores, gates)
        return MembersOutput(
            logits=document[:, 1] - document[:, 0] if self.task.has_two_classes else document,
            scores=row,
            class_scores=scores * gates if row is None else None,
            member_logits=by_member,
            word_logits=logits,
        )

    def _one_row(self, scores: Tensor, gates: Tensor) -> Tensor | None:
        """Return (documents, positions), or None where each class keeps its own scores."""
        if (label := int(self.surprising_class)) != NO_CLASS:  # errors occur in every class
            return scores[:, label]
        if not self.task.has_two_classes:
            return None
        against, towards = (scores * gates).unbind(dim=1)
        if self.both_classes:
            return torch.maximum(towards, against)
        return towards + _FAINT * (1 - gates[:, 1]) * against

    def evidence_logits(self, output: MembersOutput, targets: Targets) -> Tensor:
        """Return (documents, members, positions): the logits that a document's evidence is for."""
        rows = targets.labels.long()
        if (label := int(self.surprising_class)) != NO_CLASS:
            rows = torch.full_like(rows, label)
        elif self.task.has_two_classes and targets.evidence is not None:
            rows = rows.where((targets.evidence > 0).any(dim=1), 1)
        return output.word_logits[torch.arange(len(rows), device=rows.device), :, rows]

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        """Return the mean of the documents' losses: of the label, or in a fold of the evidence."""
        assert isinstance(output, MembersOutput)
        labels = targets.labels.long()[:, None].expand(-1, self.members)
        of_labels = nn.functional.cross_entropy(
            output.member_logits.transpose(1, 2), labels, reduction="none"
        )
        if targets.folds is None or targets.evidence is None:
            return of_labels.mean()
        known = (mask & (targets.evidence >= 0))[:, None]
        logits = self.evidence_logits(output, targets)
        errors = nn.functional.binary_cross_entropy_with_logits(
            logits, targets.evidence.clamp(min=0)[:, None].expand_as(logits), reduction="none"
        )
        of_words = (errors * known).sum(dim=2) / known.sum(dim=2).clamp(min=1)
        folds = targets.folds[:, None]
        members = torch.arange(self.members, device=folds.device)
        # A probe sees a third as many annotations as a member, so each counts three times.
        shares = torch.where(members < FOLDS, members != folds, 3.0 * (members - FOLDS == folds))
        return torch.where(folds >= 0, _WORD_WEIGHT * shares * of_words, of_labels).mean()


def _smoothed(logits: Tensor, mask: Tensor, widths: Tensor) -> Tensor:
    """Return a Gaussian mean over each position's neighbours, with a width for each member."""
    offsets = torch.arange(-_RADIUS, _RADIUS + 1, device=logits.device)
    kernels = (-0.5 * (offsets / widths[:, None]).square()).exp()  # (members, offsets)

    def neighbours(values: Tensor) -> Tensor:
        return nn.functional.pad(values, (_RADIUS, _RADIUS)).unfold(-1, len(offsets), 1)

    present = mask.to(logits.dtype)
    totals = torch.einsum("dmcpo,mo->dmcp", neighbours(logits * present[:, None, None]), kernels)
    weights = torch.einsum("dpo,mo->dmp", neighbours(present), kernels)
    return totals / weights.clamp(min=1e-9)[:, :, None]
