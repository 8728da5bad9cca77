"""What the soft attention variants share: the head's options and the parts of their losses."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rationale.evaluation.rules import top_count
from rationale.models.encoders.reading import LONGFORMER, ROBERTA
from rationale.models.options import option
from rationale.models.variants.variant import Variant, WordLoss

if TYPE_CHECKING:
    from torch import Tensor

    from rationale.models.heads.head import Head

EXTREMES = r"\gamma\,\big[\min(s)^2 + (\max(s) - y)^2\big]"
EXTREMES_HELP = "γ: the pull of the lowest score to 0 and of the highest to the label."
LAYER_HELP = "The encoder layer that the head reads: 9, 50%, last, or several joined by +."
DROPOUT_HELP = "The share of the head's units that are dropped in training."


@dataclass(frozen=True, kw_only=True)
class SoftAttention:
    beta: float = option(2.0, "β: higher values focus attention on the top scores.", high=20)
    layer: str = option("last", LAYER_HELP)
    document_loss: str = option(
        "cross-entropy",
        "The thesis prints a squared error; its author's code uses cross-entropy.",
        choices=("cross-entropy", "squared"),
    )
    initialisation: str = option(
        "default",
        "normal draws the head from N(0, 1) as the author's code does, which saturates scores.",
        choices=("default", "normal"),
    )
    dropout: float = option(0.1, DROPOUT_HELP, high=0.9)

    def build(self, width: int, word_loss: WordLoss | None) -> Head:
        from rationale.models.heads.soft_attention import SoftAttentionHead

        assert word_loss is not None
        return SoftAttentionHead(width, self, word_loss)


def variant(*, name: str, title: str, description: str, equation: str, loss: WordLoss) -> Variant:
    """Soft attention over the whole document, with the given word loss."""
    return Variant(
        name=name,
        title=title,
        description=description,
        equation=equation,
        head=SoftAttention(),
        losses={name: loss},
        encoders={"frozen": ROBERTA, "finetune": LONGFORMER},
    )


def extremes(scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
    """min(s)² + (max(s) − y)², averaged over the documents (Eq. 3.6 and 3.7)."""
    lowest = scores.masked_fill(~mask, 1).amin(dim=1)
    highest = scores.masked_fill(~mask, 0).amax(dim=1)
    return (lowest.square() + (highest - labels).square()).mean()


def mean_over(values: Tensor, chosen: Tensor) -> Tensor:
    """Each document's mean over its chosen words, or 0 if it has none."""
    return (values * chosen).sum(dim=1) / chosen.sum(dim=1).clamp(min=1)


def top(scores: Tensor, mask: Tensor, share: float) -> Tensor:
    """Which words hold each document's highest scores: floor(k·n), and at least one."""
    order = scores.masked_fill(~mask, float("-inf")).argsort(dim=1, descending=True, stable=True)
    counts = [top_count(share, words) for words in mask.sum(dim=1).tolist()]
    return order.argsort(dim=1) < order.new_tensor(counts)[:, None]
