"""What a variant declares. Declaring one needs no torch, so that pages can list them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Protocol

from rationale.evaluation.rules import Rule
from rationale.models.encoders.reading import ROBERTA, Reading
from rationale.models.options import Value
from rationale.models.settings import Mode
from rationale.models.variants.supervision import Sana, Supervision

if TYPE_CHECKING:
    from torch import Tensor

    from rationale.models.heads.head import Head


class WordLoss(Protocol):
    """A frozen dataclass whose fields are its options."""

    def __call__(self, scores: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        """scores, mask: (documents, words); labels: (documents,). The mean over the documents."""


class Architecture(Protocol):
    """A frozen dataclass whose fields are the options of a head."""

    def build(self, width: int, word_loss: WordLoss | None) -> Head: ...


@dataclass(frozen=True, kw_only=True)
class Variant:
    name: str
    title: str
    description: str
    head: Architecture | None  # None for Random, which learns nothing
    equation: str = ""  # of the word loss, in LaTeX
    losses: Mapping[str, WordLoss] = field(default_factory=dict)  # the first is the default
    reading: Reading = Reading.WHOLE
    encoders: Mapping[Mode, str] = field(
        default_factory=lambda: {"frozen": ROBERTA, "finetune": ROBERTA}
    )
    # Where word scores come from. All but "head" put the head on each window's first token.
    scores: Literal["head", "attention", "none"] = "head"
    rule: Rule = field(default_factory=lambda: Rule("threshold", 0.5))
    tunes_rule: bool = False  # it takes the threshold with the best token F1 on dev
    uses_word_labels: bool = False
    supervision: Supervision | None = None  # of its attention
    sana: Sana | None = None
    traces: bool = False  # it keeps each word's attention and effect, for some documents
    finetune_defaults: Mapping[str, Value] = field(default_factory=dict)
    frozen_defaults: Mapping[str, Value] = field(default_factory=dict)
    dataset_defaults: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
