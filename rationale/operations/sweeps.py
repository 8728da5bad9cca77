"""Expand a grid of values into recipes."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from rationale.errors import RationaleError
from rationale.jobs.requests import Train
from rationale.models.recipe import Recipe

MAX_RUNS = 500
_FIELDS = ("dataset", "variant", "encoder", "mode", "seed")


def sweep(base: Mapping[str, object], grid: Mapping[str, Sequence[object]]) -> list[Train]:
    """One task for each combination, all checked before any starts.

    Both mappings name a recipe's fields and options alike.
    """
    for name, values in grid.items():
        if not values:
            raise RationaleError(f"The sweep has no values for {name}. List some, with commas.")
    if (count := math.prod(map(len, grid.values()))) > MAX_RUNS:
        raise RationaleError(f"That is {count:,} runs. A sweep takes at most {MAX_RUNS}.")
    swept = [name for name in grid if name not in ("dataset", "seed")]
    tasks: list[Train] = []
    for values in product(*grid.values()):
        options: dict[str, Any] = {**base, **dict(zip(grid, values, strict=True))}
        fields = {name: options.pop(name) for name in _FIELDS if name in options}
        task = Train(Recipe.make(**fields, options=options), sweep=", ".join(swept) or None)
        if task not in tasks:
            tasks.append(task)
    return tasks


def split_values(text: str) -> list[str]:
    return [value.strip() for value in text.split(",") if value.strip()]
