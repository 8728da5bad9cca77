"""The registry of variants. A line here puts one in the app, the commands and the shared tests."""

from rationale.errors import RationaleError
from rationale.models.variants import (
    baselines,
    evidence_rate,
    mean,
    regularised,
    sana,
    topk,
    weighted,
)
from rationale.models.variants.compositional import compositional
from rationale.models.variants.variant import Variant

SOFT_ATTENTION = (
    weighted.WEIGHTED,
    regularised.REGULARISED,
    mean.MEAN,
    topk.TOPK_BOTTOMK,
    topk.TOPK_REST0,
)

VARIANTS = {
    variant.name: variant
    for variant in (
        baselines.RANDOM,
        baselines.ROBERTA_CLASSIFIER,
        baselines.LONGFORMER_CLASSIFIER,
        baselines.BIGBIRD_CLASSIFIER,
        baselines.FRESH_TOPK,
        *SOFT_ATTENTION,
        compositional(SOFT_ATTENTION),
        evidence_rate.EVIDENCE_RATE,
        evidence_rate.SUPERVISED,
        sana.BERT_CLASSIFIER,
        sana.BIGRU,
        sana.BIGRU_DISTIL,
        sana.with_sana(sana.BIGRU_DISTIL),
        sana.BIGRU_TASK,
        sana.with_sana(sana.BIGRU_TASK),
        sana.BIGRU_HUMAN,
        sana.soft_task(SOFT_ATTENTION),
        sana.with_sana(sana.soft_task(SOFT_ATTENTION)),
    )
}


def find_variant(name: str) -> Variant:
    if name not in VARIANTS:
        raise RationaleError(f"There is no variant {name}. Choose one of {', '.join(VARIANTS)}.")
    return VARIANTS[name]
