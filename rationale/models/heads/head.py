"""What every head takes and gives.

A head's *positions* are words in frozen mode, subwords in fine-tuning, and windows for a
classifier. A query's positions follow the text's. With two classes a head gives one logit, that
of label 1, as the papers do. With more, it gives one for each class.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor, nn

from rationale.data.task import Task


@dataclass(frozen=True)
class Attended:
    """Attention over states. A head that attends for each class apart has the class axis."""

    log_attention: Tensor  # (documents, [classes,] positions); −inf on padding
    states: Tensor  # (documents, positions, hidden)

    @cached_property
    def attention(self) -> Tensor:
        return self.log_attention.exp()

    @cached_property
    def context(self) -> Tensor:
        """c = Σ â h, as (documents, [classes,] hidden)."""
        if self.attention.ndim == 3:
            return self.attention @ self.states
        return (self.attention[:, None] @ self.states).squeeze(1)

    def for_classes(self, labels: Tensor) -> "Attended":
        """Return each document's attention for the given class, without the class axis."""
        if self.log_attention.ndim == 2:
            return self
        return Attended(self.log_attention[torch.arange(len(labels)), labels], self.states)


@dataclass(frozen=True, kw_only=True)
class Output:
    logits: Tensor  # (documents,) with two classes, else (documents, classes)
    scores: Tensor | None = None  # (documents, positions), from 0 to 1
    class_scores: Tensor | None = None  # (documents, classes, positions), with or for `scores`
    attended: Attended | None = None  # from the heads that classify a weighted sum of states


@dataclass(frozen=True, kw_only=True)
class Targets:
    labels: Tensor  # (documents,), as floats
    # (documents, positions): 1, 0, or −1 in a query that nobody annotated. None for every
    # label-free variant.
    evidence: Tensor | None
    folds: Tensor | None = None  # (documents,): `Example.fold`, if any document has one

    def by_class(self, task: Task) -> Tensor:
        """Return (documents, classes): 1 for a document's own class, if that holds evidence."""
        classes = range(len(task.classes))
        holding = [label if label in task.evidence_classes else -1 for label in classes]
        return (self.labels[:, None] == self.labels.new_tensor(holding)).float()


class Head(nn.Module):
    def forward(self, vectors: Tensor, mask: Tensor) -> Output:
        # vectors: (documents, positions, hidden); mask: (documents, positions)
        raise NotImplementedError

    def classify(self, context: Tensor) -> Tensor:
        """Return the logits for `Attended.context`. Only heads with attention have it."""
        raise NotImplementedError

    def votes(self, attended: Attended) -> Tensor | None:
        """Return each position's own logit, if the document's is their sum under attention."""
        return None

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        """Return the mean loss over the documents: here, the cross-entropy of their labels."""
        if output.logits.ndim == 2:
            return nn.functional.cross_entropy(output.logits, targets.labels.long())
        return nn.functional.binary_cross_entropy_with_logits(output.logits, targets.labels)


def logit_count(task: Task) -> int:
    """Return how many logits a head gives for each document."""
    return 1 if task.has_two_classes else len(task.classes)


def class_logits(logits: Tensor) -> Tensor:
    """Return (documents, classes). Of two classes, label 0 has the logit 0."""
    return logits if logits.ndim == 2 else torch.stack([torch.zeros_like(logits), logits], dim=1)
