"""The thesis' soft attention variants (Bujel 2022, §3): one head, with different word losses."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rationale.data.task import Task
from rationale.models.encoders.reading import LONGFORMER, ROBERTA, Reading
from rationale.models.losses.mean import Mean
from rationale.models.losses.ranked import Ranked
from rationale.models.losses.regularised import Regularised
from rationale.models.losses.topk import TopKBottomK, TopKRest0
from rationale.models.losses.weighted import Weighted
from rationale.models.losses.word_loss import EXTREMES, WordLoss
from rationale.models.variants.variant import THESIS, Variant
from rationale.options import option

if TYPE_CHECKING:
    from rationale.models.heads.head import Head

LAYER_HELP = "The encoder layer that the head reads: 9, 50%, last, or several joined by +."
DROPOUT_HELP = "The share of the head's units that are dropped in training."


@dataclass(frozen=True, kw_only=True)
class SoftAttention:
    beta: float = option(
        2.0,
        "β: higher values focus attention on the top scores.",
        label="Focus of attention",
        high=20,
    )
    layer: str = option("last", LAYER_HELP, label="Encoder layer")
    document_loss: str = option(
        "cross-entropy",
        "The thesis prints a squared error; its author's code uses cross-entropy.",
        choices=("cross-entropy", "squared"),
    )
    initialisation: str = option(
        "default",
        "normal draws the head from N(0, 1) as the author's code does, which saturates scores.",
        label="Starting weights",
        choices=("default", "normal"),
    )
    dropout: float = option(0.1, DROPOUT_HELP, high=0.9)

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.soft_attention import SoftAttentionHead

        assert word_loss is not None
        return SoftAttentionHead(
            width,
            task,
            word_loss,
            beta=self.beta,
            dropout=self.dropout,
            squared_error=self.document_loss == "squared",
            start_normal=self.initialisation == "normal",
        )


def with_loss(name: str, loss: WordLoss, **wording: Any) -> Variant:
    """Return soft attention over the whole document, trained with the given word loss."""
    return Variant(
        name=name,
        head=SoftAttention(),
        losses={name: loss},
        encoders={"frozen": ROBERTA, "finetune": LONGFORMER},
        **wording,
    )


def _top_k_equation(others: str) -> str:
    to_label = r"\underset{\text{top }k}{\mathrm{mean}}\,(s - y)^2"
    to_zero = r"\underset{" + others + r"}{\mathrm{mean}}\,s^2"
    return rf"{EXTREMES} + w\,\big[{to_label} + {to_zero}\big]"


WEIGHTED = with_loss(
    "weighted",
    Weighted(),
    title="Weighted",
    colour="#56b4e9",
    citations=(THESIS, "rei2018zero"),
    description="Soft attention that trains only each document's lowest and highest word score.",
    equation=EXTREMES,
)
REGULARISED = with_loss(
    "regularised",
    Regularised(),
    title="Regularised",
    colour="#17a2b8",
    citations=(THESIS,),
    description="Soft attention that also pulls every word's score gently towards 0.",
    equation=EXTREMES + r" + \gamma_{reg}\,\mathrm{mean}(s^2)",
)
MEAN = with_loss(
    "mean",
    Mean(),
    title="Mean",
    colour="#bfa70a",
    citations=(THESIS,),
    description="Soft attention that also pulls the mean word score towards the label.",
    equation=EXTREMES + r" + \gamma_{mean}\,(\mathrm{mean}(s) - y)^2",
)
TOPK_BOTTOMK = with_loss(
    "topk-bottomk",
    TopKBottomK(),
    title="Top-k Bottom-k",
    colour="#e58fb5",
    citations=(THESIS,),
    description="Soft attention that pulls the top word scores to the label and the lowest to 0.",
    equation=_top_k_equation(r"\text{bottom }k"),
)
TOPK_REST0 = with_loss(
    "topk-rest0",
    TopKRest0(),
    title="Top-k Rest-0",
    colour="#a0569b",
    citations=(THESIS,),
    description="Soft attention that pulls the top word scores to the label and the rest to 0.",
    equation=_top_k_equation(r"\text{rest}"),
)
RANKED = Variant(
    name="ranked",
    title="Ranked",
    description="Reads by sentence, and pulls each score to a target that falls with its rank.",
    equation=EXTREMES + r" + w\,\mathrm{mean}\,(s - y\,q^{1/k - 1})^2",
    head=SoftAttention(),
    losses={"ranked": Ranked()},
    reading=Reading.SENTENCES,
)
SOFT_ATTENTION = [WEIGHTED, REGULARISED, MEAN, TOPK_BOTTOMK, TOPK_REST0]
LOSSES = {name: loss for each in (*SOFT_ATTENTION, RANKED) for name, loss in each.losses.items()}

COMPOSITIONAL = Variant(
    name="compositional",
    title="Compositional",
    colour="#2f78d0",
    citations=(THESIS,),
    description="Reads one sentence at a time, then weighs all the document's words to label it.",
    equation=TOPK_REST0.equation,
    head=SoftAttention(),
    losses=LOSSES,
    default_loss=TOPK_REST0.name,
    reading=Reading.SENTENCES,
)
