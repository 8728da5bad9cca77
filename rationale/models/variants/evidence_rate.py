"""Our label-free variant, and the ceiling that word labels give the same network."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from rationale.data.task import Task
from rationale.models import presets
from rationale.models.encoders.reading import Reading
from rationale.models.variants.soft_attention import LAYER_HELP
from rationale.models.variants.variant import Variant, WordLoss
from rationale.options import Value, option

if TYPE_CHECKING:
    from rationale.models.heads.head import Head


@dataclass(frozen=True, kw_only=True)
class EvidenceRate:
    layer: str = option("50%", LAYER_HELP, label="Encoder layer")
    signed: bool = option(
        True,
        "Weigh evidence for the label against evidence for the other.",
        label="Weigh evidence against the label",
    )
    sharpness: float = option(40.0, "The document's logit is this times the rate.", low=1, high=1e3)
    surprise_weight: float = option(
        2.0,
        "How far a language model's surprise raises a word's logit. It suits errors.",
        label="Weight of surprise",
        high=20,
    )
    smoothing: float = option(
        0.0,
        "The width in words over which logits are averaged. It suits phrases.",
        label="Smoothing width",
        high=20,
    )
    gated: bool = option(
        False,
        "Scale scores by the document's probability, if only positives hold evidence.",
        label="Scale scores by the probability",
    )
    both_classes: bool = option(
        False,
        "Score the evidence for the predicted class, if both hold some. It needs signed.",
        label="Score the predicted class",
    )

    @property
    def head_options(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(EvidenceRate) if f.name != "layer"}

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.evidence_rate import EvidenceRateHead

        return EvidenceRateHead(width, task, **self.head_options)


@dataclass(frozen=True, kw_only=True)
class Supervised(EvidenceRate):
    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.evidence_rate import SupervisedHead

        return SupervisedHead(width, task, **self.head_options)


# Chosen on dev: evidence in reviews comes in phrases, is no surprise to a language model, and
# is marked in positive documents only.
_PHRASES: dict[str, Value] = {
    "layer": "75%",
    "surprise_weight": 0.0,
    "smoothing": 2.0,
    "sharpness": 80.0,
    "gated": True,
}

EVIDENCE_RATE = Variant(
    name="evidence-rate",
    colour="#e0408a",
    title="Evidence rate",
    description="Adds up each word's evidence for and against the label, and predicts from that.",
    equation=r"P(y = 1) = \sigma\big(c\,[\mathrm{mean}(s) - \mathrm{mean}(s_{against})]\big)",
    head=EvidenceRate(),
    reading=Reading.SENTENCES,
    fits_threshold=True,
    chooses_preset=True,
    frozen_defaults={"epochs": 3},
    presets={
        presets.NONE: {},
        presets.ERRORS: {},
        presets.WORDS: {"surprise_weight": 0.0},
        presets.PHRASES: _PHRASES,
        presets.PHRASES_BOTH: _PHRASES | {"gated": False, "both_classes": True},
    },
)
SUPERVISED = replace(
    EVIDENCE_RATE,
    name="supervised",
    colour="#5f7585",
    title="Supervised ceiling",
    description="Evidence rate trained on the human evidence too, to show what word labels add.",
    equation="",
    head=Supervised(),
    uses_word_labels=True,
    frozen_defaults={"epochs": 4, "learning_rate": 2e-3},
)
