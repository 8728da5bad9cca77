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
_START_FOR_ERRORS = -5.0  # of every logit, so that only surprising words begin as evidence
_START = -2.0
# In a short text every word's vector tells the label, and a slight rise in all would decide it.
_START_FOR_SHORT = -5.0
_SHARPNESS = 80.0
_PACE = 30.0  # the settings learn this many times as fast as the weights
_RADIUS = 8  # of the smoothing, in words
_WIDTH_FOR_ERRORS, _WIDTH_FOR_SHORT, _WIDTH_FOR_LONG = 0.5, 1.0, 2.0
_FAINT = 0.05  # evidence against the label orders a negative document's words, and marks none
_WORD_WEIGHT = 24.0


@dataclass(frozen=True, kw_only=True)
class MembersOutput(Output):
    member_logits: Tensor  # (documents, members, classes)
    word_logits: Tensor  # (documents, members, classes, positions)


class WordLogits(nn.Module):
    """Turn each member's hidden units into logits, with a learned smoothing and surprise."""

    def __init__(self, members: int, classes: int, start: float) -> None:
        super().__init__()
        self.start, bound = start, _HIDDEN_SIZE**-0.5
        weight = torch.empty(members, classes, _HIDDEN_SIZE).uniform_(-bound, bound)
        self.weight = nn.Parameter(weight)
        self.paced_surprise_weights = nn.Parameter(torch.zeros(members))
        self.paced_log_widths = nn.Parameter(torch.zeros(members))

    @torch.no_grad()
    def begin(self, surprise_weight: float, width: float) -> None:
        self.paced_surprise_weights.fill_(surprise_weight / _PACE)
        self.paced_log_widths.fill_(math.log(width) / _PACE)

    @property
    def surprise_weights(self) -> Tensor:
        return _PACE * self.paced_surprise_weights

    @property
    def widths(self) -> Tensor:
        return (_PACE * self.paced_log_widths).exp()

    def votes(self, hidden: Tensor) -> Tensor:
        # (documents, positions, members, units) -> (documents, members, classes, positions)
        return torch.einsum("dpmu,mcu->dmcp", hidden, self.weight)

    def of_phrases(self, votes: Tensor, mask: Tensor) -> Tensor:
        """Return logits with no surprise, and with the width as it began.

        Left to the document labels, those two settings drift to single, unsurprising words.
        """
        widths = self.widths.detach()
        is_short = widths < (_WIDTH_FOR_SHORT + _WIDTH_FOR_LONG) / 2
        starts = torch.where(is_short, _START_FOR_SHORT, _START)
        return _smoothed(votes, mask, widths) + starts[:, None, None]

    def forward(self, votes: Tensor, mask: Tensor, surprise: Tensor | None) -> Tensor:
        logits = _smoothed(votes, mask, self.widths) + self.start
        if surprise is None:
            return logits
        # Surprise singles out one word, so it comes after the smoothing.
        return logits + self.surprise_weights[:, None, None] * surprise[:, None, None]


class SelfSettingHead(Head):
    """Annotations correct the logits that decide the label, and need not pull against them."""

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
        self.for_label = WordLogits(self.members, classes, _START_FOR_ERRORS)
        self.corrected = WordLogits(self.members, classes, _START) if guided else None
        if guided:
            self.paced_bias = nn.Parameter(torch.zeros(self.members))
        self.register_buffer("surprising_class", torch.tensor(NO_CLASS))
        self.register_buffer("both_classes", torch.tensor(both_classes))
        self.register_buffer("offset", torch.tensor(0.0))

    def begin(self, surprising_class: int, *, long_documents: bool) -> None:
        """Set where the learned settings start."""
        self.surprising_class.fill_(surprising_class)
        weight, width = self.first_surprise_weight, _WIDTH_FOR_ERRORS
        if surprising_class == NO_CLASS:
            weight, width = 0.0, _WIDTH_FOR_LONG if long_documents else _WIDTH_FOR_SHORT
        for each in filter(None, (self.for_label, self.corrected)):
            each.begin(weight, width)

    def forward(
        self, vectors: Tensor, mask: Tensor, surprise: Tensor | None = None
    ) -> MembersOutput:
        hidden = nn.functional.gelu(self.hidden(vectors)).unflatten(2, (self.members, -1))
        votes = self.for_label.votes(hidden)
        if int(self.surprising_class) == NO_CLASS:
            logits = self.for_label.of_phrases(votes, mask)
        else:
            logits = self.for_label(votes, mask, surprise)
        present = mask[:, None, None]
        by_member = _SHARPNESS * (logits.sigmoid() * present).sum(dim=3) / present.sum(dim=3)
        document = by_member[:, :FOLDS].mean(dim=1)  # (documents, classes)
        if self.corrected is not None:
            logits = self.corrected(votes + self.corrected.votes(hidden), mask, surprise)
            logits = logits + _PACE * self.paced_bias[:, None, None]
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
