"""Expand a grid of values into recipes."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from rationale.errors import RationaleError
from rationale.models.recipe import Recipe
from rationale.operations.machine import default_mode
from rationale.operations.training import make_recipe
from rationale.workspace.workspace import Workspace

MAX_RUNS = 500
_FIELDS = ("dataset", "variant", "encoder", "mode", "seed")

Grid = Mapping[str, Sequence[object]]


def recipes(
    workspace: Workspace, base: Mapping[str, object], grid: Grid, has_gpu: bool | None = None
) -> list[Recipe]:
    """Return a recipe for each combination, so that all are checked before any starts.

    Both mappings name a recipe's fields and options alike. `has_gpu` is that of `default_mode`.
    """
    for name, values in grid.items():
        if not values:
            raise RationaleError(f"The sweep has no values for {name}. List some, with commas.")
    if (count := math.prod(map(len, grid.values()))) > MAX_RUNS:
        raise RationaleError(f"That is {count:,} runs. A sweep takes at most {MAX_RUNS}.")
    found: list[Recipe] = []
    for values in product(*grid.values()):
        options: dict[str, Any] = {**base, **dict(zip(grid, values, strict=True))}
        fields = {name: options.pop(name) for name in _FIELDS if name in options}
        fields["mode"] = fields.get("mode") or default_mode(options.get("device"), has_gpu)
        if (recipe := make_recipe(workspace, **fields, options=options)) not in found:
            found.append(recipe)
    return found


def split_values(text: str) -> list[str]:
    return [value.strip() for value in text.split(",") if value.strip()]
