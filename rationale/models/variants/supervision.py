"""Where an attention target comes from, and how SANA adapts it (Choi et al. 2020)."""

from dataclasses import dataclass
from typing import ClassVar

from rationale.options import option

SENTIWORDNET, ENTITIES = "sentiwordnet", "entities"


@dataclass(frozen=True, kw_only=True)
class Supervision:
    title: ClassVar[str]

    attention_weight: float = option(
        0.1, "μ: the weight of the attention loss.", label="Weight of the attention loss", high=1000
    )


@dataclass(frozen=True, kw_only=True)
class SampleLevel(Supervision):
    title = "the training split's evidence"

    mark_logit: float = option(
        3.0,
        "The target is a softmax of this times the marks.",
        label="Strength of the marks",
        high=20,
    )


@dataclass(frozen=True, kw_only=True)
class TaskLevel(SampleLevel):
    title = "a word list"

    word_list: str = option(
        SENTIWORDNET, f"{SENTIWORDNET}, {ENTITIES}, or the path of a file with a word a line."
    )
    least_sentiment: float = option(
        0.3,
        "SentiWordNet marks a word whose mean positive and negative scores add to this.",
        label="Sentiment needed for a mark",
        high=1,
    )
    entity_model: str = option("dslim/distilbert-NER", "The hub model that finds entities.")


@dataclass(frozen=True, kw_only=True)
class Distilled(Supervision):
    title = "a BERT classifier's attention"

    teacher: str = option(
        "bert",
        "The variant whose attention is the target. fresh-topk gives the first token's.",
        choices=("bert", "fresh-topk"),
    )
    teacher_encoder: str = option("same", "Its encoder. same takes the word vectors' hub model.")
    frozen_teacher: bool = option(
        False,
        "Keep the teacher's encoder frozen even when the student is fine-tuned. It is far quicker.",
        label="Keep the teacher frozen",
    )


@dataclass(frozen=True, kw_only=True)
class Sana:
    epsilon: float = option(
        0.3,
        "ε: a marked word with less effect than this is decayed.",
        label="Effect needed to keep a mark",
        high=1,
    )
    epsilon_as_quantile: bool = option(
        False,
        "Read ε as a quantile of the effects of the document's marked words.",
        label="Read that effect as a quantile",
    )
    decay: float = option(
        0.5,
        "γ: what a round leaves of such a word's target.",
        label="Share of the target kept",
        low=0.01,
        high=1,
    )
    epochs_per_round: int = option(1, "The epochs of training between two rounds.", low=1)


@dataclass(frozen=True, kw_only=True)
class Tracing:
    traced_documents: int = option(
        200,
        "Keep each word's attention, target and effect for the first so many of dev and test.",
        label="Documents kept for the SANA page",
    )
