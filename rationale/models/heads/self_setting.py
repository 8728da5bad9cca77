"""Several small evidence-rate networks side by side, which learn their own settings.

Each *member* gives every word a logit for each class, and must predict the document's label from
the rates of evidence alone. A word's score comes from the members' mean logit.
docs/evidence-rate.md has the reasons.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rationale.data.task import Task
from rationale.models.heads.head import Head, Output, Targets

FOLDS = 4  # and as many members, whose logits are averaged
NO_CLASS = -1

_HIDDEN_SIZE = 24
START = -2.0  # of every logit, for phrases in long texts
# For errors, only surprising words should begin as evidence. In a short text every word's vector
# tells the label, and from a higher start a slight rise in all the scores would decide it.
_LOW_START = -5.0
_SHARPNESS = 80.0
PACE = 30.0  # the settings learn this many times as fast as the weights
_RADIUS = 8  # of the smoothing, in words
_WIDTH_FOR_ERRORS, _WIDTH_FOR_SHORT, _WIDTH_FOR_LONG = 0.5, 1.0, 2.0
_MARKED_EVIDENCE = 0.5  # of all the evidence for a verdict, under `marks_verdict`
_JUST_ABOVE = 0.01  # a logit that still marks its word after rounding
_FAINT = 0.05  # evidence against the label orders a negative document's words, and marks none


@dataclass(frozen=True, kw_only=True)
class MembersOutput(Output):
    member_logits: Tensor  # (documents, members, classes)
    word_logits: Tensor  # (documents, members, classes, positions)


class WordLogits(nn.Module):
    """Turn each member's hidden units into logits, with a learned smoothing and surprise."""

    def __init__(self, members: int, classes: int) -> None:
        super().__init__()
        bound = _HIDDEN_SIZE**-0.5
        weight = torch.empty(members, classes, _HIDDEN_SIZE).uniform_(-bound, bound)
        self.weight = nn.Parameter(weight)
        self.paced_surprise_weights = nn.Parameter(torch.zeros(members))
        self.paced_log_widths = nn.Parameter(torch.zeros(members))

    @property
    def surprise_weights(self) -> Tensor:
        return PACE * self.paced_surprise_weights

    @property
    def widths(self) -> Tensor:
        return (PACE * self.paced_log_widths).exp()

    def votes(self, hidden: Tensor) -> Tensor:
        # (documents, positions, members, units) -> (documents, members, classes, positions)
        return torch.einsum("dpmu,mcu->dmcp", hidden, self.weight)

    def forward(
        self, votes: Tensor, mask: Tensor, surprise: Tensor | None, *, learn_settings: bool = True
    ) -> Tensor:
        widths, weights = self.widths, self.surprise_weights
        if not learn_settings:
            widths, weights = widths.detach(), weights.detach()
        logits = _smoothed(votes, mask, widths)
        if surprise is None:
            return logits
        # Surprise singles out one word, so it comes after the smoothing.
        return logits + weights[:, None, None] * surprise[:, None, None]


class SelfSettingHead(Head):
    """The auto variant's head. The logits that decide the label are the ones that are shown."""

    members = FOLDS
    surprising_class: Tensor  # the label that surprise predicts, or NO_CLASS
    both_classes: Tensor
    offset: Tensor  # moves the scores so that a half is the threshold
    marks_verdict: Tensor  # whether each verdict must come with marks
    leaning: Tensor  # added to each class's logit; 0 unless training left one verdict for all

    def __init__(self, width: int, task: Task, *, surprise_weight: float, both_classes: bool):
        super().__init__()
        self.task, self.first_surprise_weight = task, surprise_weight
        self.hidden = nn.Linear(width, self.members * _HIDDEN_SIZE)
        self.for_label = WordLogits(self.members, len(task.classes))
        self.register_buffer("surprising_class", torch.tensor(NO_CLASS))
        self.register_buffer("both_classes", torch.tensor(both_classes))
        self.register_buffer("offset", torch.tensor(0.0))
        self.register_buffer("marks_verdict", torch.tensor(False))
        self.register_buffer("leaning", torch.zeros(len(task.classes)))

    @property
    def finds_errors(self) -> bool:
        return int(self.surprising_class) != NO_CLASS

    @property
    def weighs_surprise(self) -> bool:
        parts = (each for each in self.children() if isinstance(each, WordLogits))
        return any(each.surprise_weights.any() for each in parts)

    @torch.no_grad()
    def begin(self, surprising_class: int, *, long_documents: bool) -> None:
        """Set where the learned settings start."""
        self.surprising_class.fill_(surprising_class)
        weight, width = self.first_surprise_weight, _WIDTH_FOR_ERRORS
        if not self.finds_errors:
            weight, width = 0.0, _WIDTH_FOR_LONG if long_documents else _WIDTH_FOR_SHORT
        self.for_label.paced_surprise_weights.fill_(weight / PACE)
        self.for_label.paced_log_widths.fill_(math.log(width) / PACE)

    def starts(self) -> Tensor:
        """Return what each member adds to every logit. The width tells short texts from long."""
        is_short = self.for_label.widths.detach() < (_WIDTH_FOR_SHORT + _WIDTH_FOR_LONG) / 2
        return torch.where(is_short | self.finds_errors, _LOW_START, START)[:, None, None]

    def forward(
        self, vectors: Tensor, mask: Tensor, surprise: Tensor | None = None
    ) -> MembersOutput:
        hidden = nn.functional.gelu(self.hidden(vectors)).unflatten(2, (self.members, -1))
        deciding, word_logits = self.word_logits(hidden, mask, surprise)
        present = mask[:, None, None]
        by_member = _SHARPNESS * (deciding.sigmoid() * present).sum(dim=3) / present.sum(dim=3)
        document = by_member[:, :FOLDS].mean(dim=1) + self.leaning  # (documents, classes)
        scores = self.scores(word_logits[:, :FOLDS].mean(dim=1), document, mask)
        return MembersOutput(
            logits=document[:, 1] - document[:, 0] if self.task.has_two_classes else document,
            scores=self.shown(scores, document),
            class_scores=scores,
            member_logits=by_member,
            word_logits=word_logits,
        )

    def word_logits(
        self, hidden: Tensor, mask: Tensor, surprise: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Return the logits that the document labels train, and those that evidence trains.

        Left to the labels, the settings for phrases drift to single, unsurprising words.
        """
        votes = self.for_label.votes(hidden)
        logits = self.for_label(votes, mask, surprise, learn_settings=self.finds_errors)
        return (logits + self.starts(),) * 2

    def scores(self, logits: Tensor, document: Tensor, mask: Tensor) -> Tensor:
        """Return (documents, classes, positions), in which a half is the threshold.

        Under `marks_verdict`, the predicted class's scores rise until the marked words hold half
        its evidence. Otherwise words just under the threshold could decide the label unseen.
        """
        if not self.marks_verdict:
            return (logits + self.offset).sigmoid()
        ordered = logits.masked_fill(~mask[:, None], -torch.inf).sort(descending=True).values
        so_far = ordered.sigmoid().cumsum(dim=2)
        last_needed = (so_far < _MARKED_EVIDENCE * so_far[..., -1:]).sum(dim=2, keepdim=True)
        needed = _JUST_ABOVE - ordered.gather(2, last_needed)  # (documents, classes, 1)
        is_verdict = (document == document.amax(dim=1, keepdim=True))[..., None]
        return (logits + needed.where(is_verdict, self.offset).maximum(self.offset)).sigmoid()

    def gates(self, document: Tensor) -> Tensor:
        """Return (documents, classes): how much of each class's evidence the one row shows.

        Evidence for a class fades as that class falls behind the most probable one.
        """
        classes = len(self.task.classes)
        if self.finds_errors:  # they occur in every class
            return nn.functional.one_hot(self.surprising_class, classes).expand_as(document).float()
        fading = (document - document.amax(dim=1, keepdim=True)).exp()
        if self.task.has_two_classes:
            return fading * document.new_tensor([bool(self.both_classes), 1])
        holding = torch.tensor(self.task.evidence_classes or range(classes), device=fading.device)
        likeliest = holding[document[:, holding].argmax(dim=1)]
        return fading * nn.functional.one_hot(likeliest, classes)

    def shown(self, scores: Tensor, document: Tensor) -> Tensor:
        """Return (documents, positions): the one row, from each class's scores and its logit."""
        gates = self.gates(document)[..., None]
        row = (scores * gates).amax(dim=1)
        if self.finds_errors or self.both_classes or not self.task.has_two_classes:
            return row
        against = scores[:, 0] * (document[:, :1] - document.amax(dim=1, keepdim=True)).exp()
        return row + _FAINT * (1 - gates[:, 1]) * against

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        return self.label_losses(output, targets).mean()

    def label_losses(self, output: Output, targets: Targets) -> Tensor:
        """Return (documents, members): each member must predict the label on its own."""
        assert isinstance(output, MembersOutput)
        labels = targets.labels.long()[:, None].expand(-1, self.members)
        logits = output.member_logits.transpose(1, 2)
        return nn.functional.cross_entropy(logits, labels, reduction="none")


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
