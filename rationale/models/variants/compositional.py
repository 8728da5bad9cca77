"""Compositional soft attention (Bujel 2022, §3.5): a way of reading, with any word loss."""

from collections.abc import Iterable

from rationale.models.encoders.reading import Reading
from rationale.models.variants.soft_attention import SoftAttention
from rationale.models.variants.topk import TOPK_REST0
from rationale.models.variants.variant import Variant


def compositional(others: Iterable[Variant]) -> Variant:
    """It offers the loss of each of the other variants."""
    losses = {name: loss for other in others for name, loss in other.losses.items()}
    return Variant(
        name="compositional",
        title="Compositional",
        description="The encoder reads a sentence at a time; soft attention joins the sentences.",
        equation=TOPK_REST0.equation,
        head=SoftAttention(),
        losses={**TOPK_REST0.losses, **losses},
        reading=Reading.SENTENCES,
    )
