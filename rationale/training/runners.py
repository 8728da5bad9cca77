"""The runner that a recipe needs."""

from pathlib import Path

from rationale.models.encoders.reading import Reading
from rationale.models.recipe import Recipe
from rationale.training.device import Device
from rationale.training.encoder_runner import EncoderRunner
from rationale.training.vector_runner import VectorRunner


def make_runner(
    recipe: Recipe, device: Device, cache_root: Path, revision: str | None = None
) -> EncoderRunner | VectorRunner:
    if recipe.definition.reading == Reading.VECTORS:
        return VectorRunner(recipe, device, revision)
    return EncoderRunner(recipe, device, cache_root, revision)
