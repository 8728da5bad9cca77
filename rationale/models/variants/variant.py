"""What a variant declares. Declaring one needs no torch, so that pages can list them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

from rationale.data.task import Task
from rationale.evaluation.rules import DEFAULT_RULE, Rule
from rationale.models.encoders.reading import ROBERTA, Reading
from rationale.models.losses.word_loss import WordLoss
from rationale.models.settings import Mode
from rationale.models.variants.supervision import Sana, Supervision
from rationale.options import Value

if TYPE_CHECKING:
    from rationale.models.heads.head import Head

__all__ = ["CHOI", "THESIS", "Architecture", "Variant", "WordLoss"]

THESIS, CHOI = "bujel2022needle", "choi2020less"


class Architecture(Protocol):
    """A frozen dataclass whose fields are the options of a head.

    A field `layer` says which layers of the encoder the head reads. Without one, it reads the last.
    """

    def build(self, width: int, word_loss: WordLoss | None, task: Task) -> Head:
        """Return a new head for vectors of this width."""


@dataclass(frozen=True, kw_only=True)
class Variant:
    name: str
    title: str
    description: str
    head: Architecture | None  # None for what is not trained, such as Random
    system: Any = None  # in place of a head: a frozen dataclass whose fields are its options
    # It must stand on light and dark pages, and avoid the evidence view's orange, green and red.
    colour: str = ""  # by default, a spare one
    citations: tuple[str, ...] = ()  # keys of reports/methods.bib
    equation: str = ""  # of the word loss, in LaTeX
    losses: Mapping[str, WordLoss] = field(default_factory=dict)  # the choices of `loss`
    default_loss: str | None = None  # None takes the first
    reading: Reading = Reading.WHOLE
    encoders: Mapping[Mode, str] = field(
        default_factory=lambda: {"frozen": ROBERTA, "finetune": ROBERTA}
    )
    # Where word scores come from. All but "head" put the head on each window's first token.
    scores: Literal["head", "attention", "none"] = "head"
    rule: Rule = DEFAULT_RULE
    fits_threshold: bool = False  # on training documents; see training/threshold.py
    uses_word_labels: bool = False
    sets_itself: bool = False  # see training/self_setting.py
    has_gradients: bool = True  # its probabilities follow from the encoder's word vectors
    supervision: Supervision | None = None  # of its attention
    sana: Sana | None = None
    traces: bool = False  # it keeps each word's attention and effect, for some documents
    finetune_defaults: Mapping[str, Value] = field(default_factory=dict)
    frozen_defaults: Mapping[str, Value] = field(default_factory=dict)
    # For each preset that matters to this variant, the defaults that it changes.
    presets: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    chooses_preset: bool = False  # from the training labels, where none of its own is named

    @property
    def needs_evidence(self) -> bool:
        """Whether it can learn only from documents that are annotated."""
        return self.uses_word_labels and not self.sets_itself
