"""The systems of Choi et al. 2020, and SANA on the thesis' soft attention."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rationale.data.task import Task
from rationale.evaluation.rules import Rule
from rationale.models import presets
from rationale.models.encoders.reading import BERT, Reading
from rationale.models.variants.soft_attention import DROPOUT_HELP, LAYER_HELP, LOSSES, WEIGHTED
from rationale.models.variants.supervision import ENTITIES, Distilled, SampleLevel, Sana, TaskLevel
from rationale.models.variants.variant import CHOI, Variant, WordLoss
from rationale.options import Value, option

if TYPE_CHECKING:
    from rationale.models.heads.head import Head

_ATTENTION_LOSS = r"-\mu \sum_t \alpha_t \log \hat\alpha_t"
_SANA = ", while SANA weakens the marks of words that do not move the prediction."


@dataclass(frozen=True, kw_only=True)
class Recurrent:
    units: int = option(
        64, "The GRU's units in each direction.", label="GRU units", low=1, high=2048
    )
    vector_size: int = option(
        100,
        "Word vectors are projected to this size before the GRU.",
        label="Word vector size",
        low=1,
        high=2048,
    )
    dropout: float = option(0.3, DROPOUT_HELP, high=0.9)

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.attention import RecurrentHead

        return RecurrentHead(self.vector_size, task, self.units, self.dropout)


@dataclass(frozen=True, kw_only=True)
class Attention:
    layer: str = option("last", LAYER_HELP, label="Encoder layer")
    dropout: float = option(0.3, DROPOUT_HELP, high=0.9)

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.attention import AttentionHead

        return AttentionHead(width, task, self.dropout)


# The cuts are the slides'. In a long document hardly any one word moves the prediction by ε.
_LONG: dict[str, Value] = {"epsilon_as_quantile": True, "epsilon": 0.5, "traced_documents": 48}
_PHRASES = dict.fromkeys((presets.PHRASES, presets.PHRASES_BOTH), _LONG)
_PRESETS: Mapping[str, Mapping[str, Value]] = {
    **_PHRASES,
    presets.SENTENCES: {"max_words": 30, "traced_documents": 2000},
    presets.LONG_REVIEWS: {"max_words": 180, **_LONG},
    presets.TOPICS: {"max_words": 300, "word_list": ENTITIES, **_LONG},
}
# Every variant trains for all its epochs and keeps the last, so that a SANA run holds all its
# rounds, and so that SANA's gain cannot be longer training.
_TRAINING: dict[str, Value] = {
    "epochs": 6,
    "patience": 1000,
    "keep_last": True,
    "learning_rate": 2e-3,
    "batch_size": 32,
    "batches_sorted": 20,
    "words_per_pass": 32768,
}

BIGRU = Variant(
    name="bigru",
    colour="#7b83eb",
    citations=(CHOI,),
    title="BiGRU",
    description="A recurrent network over word vectors, whose attention scores the words.",
    head=Recurrent(),
    reading=Reading.VECTORS,
    encoders={"frozen": BERT, "finetune": BERT},
    rule=Rule("top-k", 0.1),
    traces=True,
    frozen_defaults=_TRAINING,
    finetune_defaults=_TRAINING,
    presets=_PRESETS,
)
BERT_CLASSIFIER = replace(
    BIGRU,
    name="bert",
    colour="#9c8f3c",
    citations=(),
    title="BERT",
    description="Attention over BERT's word vectors, and the teacher of the distilled variants.",
    head=Attention(),
    reading=Reading.WHOLE,
    frozen_defaults={"words_per_pass": 8192},
    finetune_defaults={"epochs": 3, "min_epochs": 0, "learning_rate": 2e-5},
)
BIGRU_HUMAN = replace(
    BIGRU,
    name="bigru-human",
    colour="#8595a8",
    title="BiGRU, supervised by evidence",
    description="A BiGRU whose attention is trained towards each document's human evidence.",
    equation=_ATTENTION_LOSS,
    supervision=SampleLevel(),
    uses_word_labels=True,
)
BIGRU_TASK = replace(
    BIGRU,
    name="bigru-task",
    colour="#7cc4bd",
    title="BiGRU, task-level",
    description="A BiGRU whose attention is trained towards listed words or named entities.",
    equation=_ATTENTION_LOSS,
    supervision=TaskLevel(),
)
BIGRU_DISTIL = replace(
    BIGRU_TASK,
    name="bigru-distil",
    colour="#d9a066",
    title="BiGRU, distilled",
    description="A BiGRU whose attention is trained towards that of a BERT classifier.",
    supervision=Distilled(),
)
SOFT_TASK = replace(
    WEIGHTED,
    name="soft-task",
    colour="#c79be0",
    citations=("rei2018zero", CHOI),
    title="Soft attention, task-level",
    description="Soft attention that is also trained towards the words of a list.",
    equation=WEIGHTED.equation + _ATTENTION_LOSS,
    losses=LOSSES,
    supervision=TaskLevel(),
    traces=True,
    presets=_PHRASES,
)


def with_sana(variant: Variant, colour: str) -> Variant:
    """Return the variant with SANA's rounds between its epochs."""
    return replace(
        variant,
        name=f"{variant.name}-sana",
        title=f"{variant.title} + SANA",
        description=variant.description.removesuffix(".") + _SANA,
        colour=colour,
        sana=Sana(),
    )
