"""What every head takes and gives."""

from dataclasses import dataclass

from torch import Tensor, nn


@dataclass(frozen=True, kw_only=True)
class Output:
    logits: Tensor  # (documents,)
    scores: Tensor | None = None  # (documents, positions), from 0 to 1


@dataclass(frozen=True, kw_only=True)
class Targets:
    labels: Tensor  # (documents,)
    evidence: Tensor | None  # (documents, positions); None for every label-free variant


class Head(nn.Module):
    """Positions are words in frozen mode, subwords in fine-tuning, and windows for a classifier."""

    def forward(self, vectors: Tensor, mask: Tensor) -> Output:
        # vectors: (documents, positions, hidden); mask: (documents, positions)
        raise NotImplementedError

    def loss(self, output: Output, mask: Tensor, targets: Targets) -> Tensor:
        """The mean over the documents."""
        return nn.functional.binary_cross_entropy_with_logits(output.logits, targets.labels)
