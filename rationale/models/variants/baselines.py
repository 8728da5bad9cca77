"""The thesis' baselines (Bujel 2022, §5.1): document classifiers, FRESH and Random."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rationale.data.task import Task
from rationale.evaluation.rules import Rule
from rationale.models.encoders.reading import BIGBIRD, LONGFORMER, ROBERTA, Reading
from rationale.models.variants.soft_attention import DROPOUT_HELP
from rationale.models.variants.variant import THESIS, Variant, WordLoss
from rationale.options import option

if TYPE_CHECKING:
    from rationale.models.heads.head import Head

# One vector a document costs next to nothing, so a frozen classifier can train for longer.
_FROZEN = {"epochs": 20, "patience": 5, "words_per_pass": 65536}


@dataclass(frozen=True, kw_only=True)
class Classifier:
    dropout: float = option(0.1, DROPOUT_HELP, high=0.9)

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        from rationale.models.heads.classifier import ClassifierHead

        return ClassifierHead(width, task, self.dropout)


def _classifier(name: str, title: str, colour: str, encoder: str, reading: Reading) -> Variant:
    reads = "4,096 subwords at once" if reading == Reading.WHOLE else "only the first 512 subwords"
    return Variant(
        name=name,
        colour=colour,
        citations=(THESIS,),
        title=f"{title} classifier",
        description=f"Reads {reads}, predicts the label, and scores no words.",
        head=Classifier(),
        reading=reading,
        encoders={"frozen": encoder, "finetune": encoder},
        scores="none",
        frozen_defaults=_FROZEN,
    )


ROBERTA_CLASSIFIER = _classifier("roberta", "RoBERTa", "#a6761d", ROBERTA, Reading.FIRST_WINDOW)
LONGFORMER_CLASSIFIER = _classifier(
    "longformer", "Longformer", "#7f9a48", LONGFORMER, Reading.WHOLE
)
BIGBIRD_CLASSIFIER = _classifier("bigbird", "BigBird", "#b08a78", BIGBIRD, Reading.WHOLE)
FRESH_TOPK = Variant(
    name="fresh-topk",
    colour="#8e6bd6",
    citations=(THESIS, "jain2020learning"),
    title="FRESH top-k",
    description="Scores each word by how much a classifier's last layer attends to it.",
    head=Classifier(),
    encoders={"frozen": ROBERTA, "finetune": LONGFORMER},
    scores="attention",
    rule=Rule("top-k", 0.1),
    frozen_defaults=_FROZEN,
)
RANDOM = Variant(
    name="random",
    colour="#8c8c8c",
    title="Random",
    description="Gives every word a random score: the level that any method should beat.",
    head=None,
    encoders={},
    rule=Rule("threshold", 0.9),
)
