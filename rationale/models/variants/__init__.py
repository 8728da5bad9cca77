"""The registry of variants. A line here puts one in the app, the commands and the shared tests."""

from dataclasses import is_dataclass

from rationale.errors import RationaleError
from rationale.models.losses.word_loss import WordLoss
from rationale.models.variants import baselines, evidence_rate, sana, self_setting
from rationale.models.variants.soft_attention import (
    COMPOSITIONAL,
    LOSSES,
    RANKED,
    SOFT_ATTENTION,
    with_loss,
)
from rationale.models.variants.variant import Architecture, Variant

__all__ = [
    "DEFAULT_VARIANT",
    "RANKED",
    "RETIRED",
    "SOFT_ATTENTION",
    "VARIANTS",
    "add_head",
    "add_loss",
    "add_variant",
    "find_variant",
    "known_variant",
]

VARIANTS = {
    variant.name: variant
    for variant in (
        baselines.RANDOM,
        baselines.ROBERTA_CLASSIFIER,
        baselines.LONGFORMER_CLASSIFIER,
        baselines.BIGBIRD_CLASSIFIER,
        baselines.FRESH_TOPK,
        *SOFT_ATTENTION,
        COMPOSITIONAL,
        RANKED,
        evidence_rate.EVIDENCE_RATE,
        self_setting.AUTO,
        self_setting.GUIDED,
        self_setting.SURPRISE,
        evidence_rate.SUPERVISED,
        sana.BERT_CLASSIFIER,
        sana.BIGRU,
        sana.BIGRU_DISTIL,
        sana.with_sana(sana.BIGRU_DISTIL, "#c2703e"),
        sana.BIGRU_TASK,
        sana.with_sana(sana.BIGRU_TASK, "#1f8f87"),
        sana.BIGRU_HUMAN,
        sana.SOFT_TASK,
        sana.with_sana(sana.SOFT_TASK, "#b55bd1"),
    )
}
# Stored runs of these still predict, but no new one is trained.
RETIRED = {self_setting.IMITATING.name: self_setting.IMITATING}
DEFAULT_VARIANT = self_setting.AUTO.name


def known_variant(name: str) -> Variant | None:
    """Return the variant that a stored run names, if this release has it."""
    return VARIANTS.get(name) or RETIRED.get(name)


def find_variant(name: str) -> Variant:
    if (found := known_variant(name)) is None:
        raise RationaleError(f"There is no variant {name}. Choose one of {', '.join(VARIANTS)}.")
    return found


def add_variant(variant: Variant) -> Variant:
    """Register a plug-in's variant, and return it."""
    if variant.name in VARIANTS:
        raise RationaleError(f"There is already a variant {variant.name}. Choose another name.")
    for part in (variant.head or variant.system, *variant.losses.values()):
        if isinstance(part, type) or not is_dataclass(part):
            raise RationaleError(
                f"The head, loss or system of {variant.name} must be instances of a dataclass, "
                "whose fields are their options. Write MyLoss(), and not MyLoss."
            )
    VARIANTS[variant.name] = variant
    return variant


def add_loss(
    name: str, loss: WordLoss, *, title: str = "", description: str = "", equation: str = ""
) -> Variant:
    """Register soft attention with this word loss, and offer the loss wherever one is chosen."""
    description = description or _first_line(loss)
    variant = with_loss(name, loss, title=title or name, description=description, equation=equation)
    SOFT_ATTENTION.append(add_variant(variant))
    LOSSES[name] = loss
    return variant


def add_head(name: str, head: Architecture, *, title: str = "", description: str = "") -> Variant:
    """Register a variant that puts this head on the encoder's word vectors."""
    description = description or _first_line(head)
    return add_variant(Variant(name=name, title=title or name, description=description, head=head))


def _first_line(part: object) -> str:
    return (part.__doc__ or "").strip().partition("\n")[0]
