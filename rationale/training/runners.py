"""The runner that a recipe needs."""

from pathlib import Path

from rationale.data.task import Task
from rationale.models.encoders.reading import Reading
from rationale.models.recipe import Recipe
from rationale.training.device import Device
from rationale.training.encoder_runner import TWO_CLASSES, EncoderRunner
from rationale.training.vector_runner import VectorRunner


def make_runner(
    recipe: Recipe,
    device: Device,
    cache_root: Path,
    revision: str | None = None,
    task: Task = TWO_CLASSES,
) -> EncoderRunner | VectorRunner:
    if recipe.definition.reading == Reading.VECTORS:
        return VectorRunner(recipe, device, revision, task)
    return EncoderRunner(recipe, device, cache_root, revision, task)
