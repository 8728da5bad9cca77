"""What every head takes and gives."""

from dataclasses import dataclass
from functools import cached_property

from torch import Tensor, nn


@dataclass(frozen=True)
class Attended:
    log_attention: Tensor  # (documents, positions); −inf on padding
    states: Tensor  # (documents, positions, hidden)

    @cached_property
    def attention(self) -> Tensor:
        return self.log_attention.exp()

    @cached_property
    def context(self) -> Tensor:
        """c = Σ â h."""
        return (self.attention[:, None] @ self.states).squeeze(1)


@dataclass(frozen=True, kw_only=True)
class Output:
    logits: Tensor  # (documents,)
    scores: Tensor | None = None  # (documents, positions), from 0 to 1
    attended: Attended | None = None  # from the heads that classify a weighted sum of states


@dataclass(frozen=True, kw_only=True)
class Targets:
    labels: Tensor  # (documents,)
    evidence: Tensor | None  # (documents, positions); None for every label-free variant


class Head(nn.Module):
    """Positions are words in frozen mode, subwords in fine-tuning, and windows for a classifier."""

    def forward(self, vectors: Tensor, mask: Tensor) -> Output:
        # vectors: (documents, positions, hidden); mask: (documents, positions)
        raise NotImplementedError

    def classify(self, context: Tensor) -> Tensor:
        """For heads with attention: (..., hidden) -> the documents' logits (...)."""
        raise NotImplementedError

    def votes(self, attended: Attended) -> Tensor | None:
        """Each position's own logit, if the document's is their sum weighted by attention."""
        return None

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        """The mean over the documents."""
        return nn.functional.binary_cross_entropy_with_logits(output.logits, targets.labels)
