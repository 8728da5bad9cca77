"""Test figures as their authors published them."""

import csv
from dataclasses import dataclass
from functools import cache

from rationale.locations import SHIPPED_DATA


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
        return tuple(map(_figure, csv.DictReader(file)))


def _figure(row: dict[str, str]) -> Published:
    scale = 100 if row["unit"] == "percent" else 1
    value, deviation = row.pop("value"), row.pop("deviation")
    return Published(
        **row, value=float(value) / scale, deviation=float(deviation) / scale if deviation else None
    )
