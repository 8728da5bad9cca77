"""Test results as their authors published them."""

import csv
from dataclasses import dataclass
from functools import cache

from rationale.locations import SHIPPED_DATA

THESIS_SOURCE = "Bujel 2022"
THESIS_VARIANTS = (
    *("random", "roberta", "longformer", "bigbird", "fresh-topk"),
    *("weighted", "regularised", "mean", "topk-bottomk", "topk-rest0", "compositional"),
)
CLAIMED = ("weighted", "mean", "topk-rest0", "compositional")  # those that its claims compare


@dataclass(frozen=True, kw_only=True)
class Published:
    source: str
    dataset: str
    variant: str
    metric: str
    value: float  # a fraction, or seconds
    deviation: float | None
    unit: str


@cache
def published() -> tuple[Published, ...]:
    with (SHIPPED_DATA / "published.csv").open(encoding="utf-8", newline="") as file:
        return tuple(map(_read_row, csv.DictReader(file)))


def thesis_setup(variant: str) -> str:
    """Return the encoder that the thesis used for a variant, and how."""
    if variant == "random":
        return "no encoder"
    return f"{'RoBERTa' if variant in ('roberta', 'compositional') else 'Longformer'}, fine-tuned"


def _read_row(row: dict[str, str]) -> Published:
    scale = 100 if row["unit"] == "percent" else 1
    value, deviation = row.pop("value"), row.pop("deviation")
    return Published(
        **row, value=float(value) / scale, deviation=float(deviation) / scale if deviation else None
    )
