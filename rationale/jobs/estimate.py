"""How long a recipe will take, from its arithmetic and the machine's measured speed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.jobs.machine import Machine
from rationale.models import sources
from rationale.models.reading import Reading
from rationale.models.recipe import Recipe
from rationale.training.cache import FeatureCache
from rationale.workspace.workspace import Workspace

_SUBWORDS_PER_WORD = 1.15
_FIRST_WINDOW_WORDS = 440
# Work as a multiple of its matrix products, as seen on a CPU.
_ENCODER_OVERHEAD = 1.15
_HEAD_OVERHEAD = 2.5
_HEAD_UNITS = 100
_STARTING_SECONDS = 8.0


@dataclass(frozen=True, kw_only=True)
class Estimate:
    encoding_seconds: float  # 0 once the features are cached
    training_seconds: float  # if early stopping never comes


def estimate(workspace: Workspace, dataset: Dataset, recipe: Recipe, machine: Machine) -> Estimate:
    if recipe.encoder is None:
        return Estimate(encoding_seconds=0, training_seconds=1)
    shape = sources.shape(recipe.encoder) or sources.Shape()
    layers, settings = recipe.layers(shape.depth), recipe.settings
    forward = 24 * shape.depth * shape.width**2 * _SUBWORDS_PER_WORD * _ENCODER_OVERHEAD
    to_encode = 0
    if recipe.mode == "frozen":
        splits = (split.documents for split in dataset.splits.values())
        to_encode = words_to_encode(workspace, splits, recipe, machine)
        per_word = 2 * shape.width * len(layers) * _HEAD_UNITS * _HEAD_OVERHEAD
        training_passes = 2  # the features need no gradient
    else:
        per_word, training_passes = forward, 3 + settings.gradient_checkpointing
    truncates = recipe.definition.reading == Reading.FIRST_WINDOW
    train, dev = (
        sum(min(len(each), _FIRST_WINDOW_WORDS) if truncates else len(each) for each in documents)
        for documents in (dataset.split("train").documents, dataset.split("dev").documents)
    )
    training = settings.epochs * (training_passes * train + dev) * per_word / machine.flops
    if settings.max_minutes:
        training = min(training, settings.max_minutes * 60)
    return Estimate(
        encoding_seconds=to_encode * forward / machine.flops,
        training_seconds=training + _STARTING_SECONDS,
    )


def words_to_encode(
    workspace: Workspace, splits: Iterable[Sequence[Document]], recipe: Recipe, machine: Machine
) -> int:
    assert recipe.encoder is not None
    precision = recipe.settings.precision
    cache = FeatureCache(
        workspace.features,
        encoder=recipe.encoder,
        revision=sources.revision(recipe.encoder) or "",
        reading=recipe.definition.reading,
        precision=machine.precision if precision == "auto" else precision,
    )
    layers = recipe.layers((sources.shape(recipe.encoder) or sources.Shape()).depth)
    return sum(cache.missing_words(documents, layers) for documents in splits)
