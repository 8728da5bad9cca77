"""Evidence rate with one procedure for every dataset, unaided or guided by a few annotations."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rationale.data.task import Task
from rationale.models.encoders.reading import Reading
from rationale.models.variants.soft_attention import LAYER_HELP
from rationale.models.variants.variant import Variant, WordLoss
from rationale.options import option

if TYPE_CHECKING:
    from rationale.models.heads.head import Head
    from rationale.models.heads.self_setting import SelfSettingHead


@dataclass(frozen=True, kw_only=True)
class Auto:
    layer: str = option("50%+75%", LAYER_HELP, label="Encoder layers")
    surprise_weight: float = option(
        1.5,
        "The first weight of a language model's surprise, where that predicts the document "
        "labels. Training then learns it. 0 leaves surprise out.",
        label="First weight of surprise",
        high=20,
    )
    both_classes: bool = option(
        False,
        "Of two classes, mark the evidence for whichever is predicted, even where the dataset "
        "has evidence for the positive one alone.",
        label="Mark evidence for both classes",
    )

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.self_setting import SelfSettingHead

        return self._built(SelfSettingHead, width, task)

    def _built(self, head: type[SelfSettingHead], width: int, task: Task) -> Head:
        return head(
            width, task, surprise_weight=self.surprise_weight, both_classes=self.both_classes
        )


@dataclass(frozen=True, kw_only=True)
class Guided(Auto):
    annotated_size: int = option(
        30,
        "Use the evidence of at most this many training documents. If more have evidence, the "
        "seed draws them.",
        label="Annotated documents to use",
    )

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.guided import GuidedHead

        if not self.annotated_size:
            return super().build(width, word_loss, task)
        return self._built(GuidedHead, width, task)


@dataclass(frozen=True, kw_only=True)
class Imitating(Guided):
    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.guided import ImitatingHead

        return self._built(ImitatingHead, width, task)


@dataclass(frozen=True, kw_only=True)
class SurpriseAlone:
    layer: str = option("last", "Surprise is read from the last layer.", choices=("last",))
    surprise_weight: float = option(
        1.0, "How steeply a word's score rises with its surprise.", low=0.01, high=20
    )

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.surprise import SurpriseHead

        return SurpriseHead(task, self.surprise_weight)


AUTO = Variant(
    name="evidence-rate-auto",
    colour="#ff5fa2",
    title="Evidence rate, auto",
    description="Start here: it finds the words that decide the label, from the labels alone.",
    head=Auto(),
    reading=Reading.SENTENCES,
    sets_itself=True,
    frozen_defaults={"epochs": 3, "keep_last": True},
)
GUIDED = replace(
    AUTO,
    name="evidence-rate-guided",
    colour="#6f52c9",
    title="Evidence rate, guided",
    description="The auto variant, helped by the evidence in a few annotated training documents.",
    head=Guided(),
    uses_word_labels=True,
)
IMITATING = replace(
    GUIDED,
    name="evidence-rate-imitating",
    colour="#9a8cc4",
    title="Evidence rate, imitating the annotator",
    description="Its scores imitate an annotator, and are not what decides its label.",
    head=Imitating(),
)
SURPRISE = Variant(
    name="surprise",
    colour="#c2703e",
    title="Surprise alone",
    description=(
        "A baseline whose word scores are not trained, but say how little a masked language model "
        "expects each word."
    ),
    head=SurpriseAlone(),
    reading=Reading.SENTENCES,
    has_gradients=False,
    frozen_defaults={"epochs": 3, "learning_rate": 0.3},
)
