"""How long a recipe will take, from its arithmetic and the machine's measured speed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.models.encoders import sources
from rationale.models.encoders.reading import Reading, word_count
from rationale.models.recipe import Recipe
from rationale.models.settings import Settings
from rationale.operations.machine import Machine
from rationale.operations.training import spaced_alike, splits_of
from rationale.training.cache import FeatureCache
from rationale.workspace.workspace import Workspace

_SUBWORDS_PER_WORD = 1.15
_FIRST_WINDOW_WORDS = 440
# Work as a multiple of its matrix products, as seen on a CPU.
_ENCODER_OVERHEAD = 1.15
_HEAD_OVERHEAD = 2.5
_RECURRENT_OVERHEAD = 7
_HEAD_UNITS = 100
_STARTING_SECONDS = 8.0


@dataclass(frozen=True, kw_only=True)
class Estimate:
    encoding_seconds: float  # 0 once the features are cached
    training_seconds: float  # if early stopping never comes


def estimate(workspace: Workspace, dataset: Dataset, recipe: Recipe, machine: Machine) -> Estimate:
    """Return the seconds that encoding and training should take on the machine."""
    if recipe.encoder is None:
        return Estimate(encoding_seconds=0, training_seconds=1)
    if recipe.definition.reading == Reading.VECTORS:
        return _recurrent(dataset, recipe, machine)
    shape = sources.shape(recipe.encoder) or sources.Shape()
    layers, settings = recipe.layers(shape.depth), recipe.settings
    forward = 24 * shape.depth * shape.width**2 * _SUBWORDS_PER_WORD * _ENCODER_OVERHEAD
    to_encode = 0
    if recipe.mode == "frozen":
        splits = _read_splits(dataset, recipe).values()
        to_encode = words_to_encode(workspace, splits, recipe, machine)
        per_word = 2 * shape.width * len(layers) * _HEAD_UNITS * _HEAD_OVERHEAD
        training_passes = 2  # the features need no gradient
    else:
        per_word, training_passes = forward, 3 + settings.gradient_checkpointing
    train, dev = _words_read(dataset, recipe)
    training = settings.epochs * (training_passes * train + dev) * per_word / machine.flops
    if settings.max_minutes:
        training = min(training, settings.max_minutes * 60)
    return Estimate(
        encoding_seconds=to_encode * forward / machine.flops,
        training_seconds=training + _STARTING_SECONDS,
    )


def _read_splits(dataset: Dataset, recipe: Recipe) -> dict[str, list[Document]]:
    """Return the documents as the encoder would be given them."""
    deciding = ("max_words", "train_size", "sample_size")
    chosen = {name: getattr(recipe.settings, name) for name in deciding}
    return _cut_splits(dataset, Settings(**chosen))


@lru_cache(maxsize=4)  # the Train page asks after every click
def _cut_splits(dataset: Dataset, settings: Settings) -> dict[str, list[Document]]:
    _, splits = spaced_alike(splits_of(dataset, settings))
    return {name: [d.first(settings.max_words) for d in split] for name, split in splits.items()}


def _words_read(dataset: Dataset, recipe: Recipe) -> tuple[int, int]:
    """Return the words that one epoch reads of train, and of dev."""
    splits, reading = _read_splits(dataset, recipe), recipe.definition.reading
    train, dev = (sum(_words(each, reading) for each in splits[name]) for name in ("train", "dev"))
    return train, dev


def _words(document: Document, reading: Reading) -> int:
    if reading == Reading.FIRST_WINDOW:
        return min(word_count(document), _FIRST_WINDOW_WORDS)
    # The query is read again with every sentence.
    repeats = len(document.sentence_starts) if reading == Reading.SENTENCES else 1
    return len(document) + repeats * len(document.query_part or ())


def _recurrent(dataset: Dataset, recipe: Recipe, machine: Machine) -> Estimate:
    """Estimate a BiGRU, leaving out the time to find entities or to train its teacher."""
    units, size = int(recipe.options["units"]), int(recipe.options["vector_size"])
    per_word = 12 * units * (units + size) * _RECURRENT_OVERHEAD
    train, dev = _words_read(dataset, recipe)
    seconds = recipe.settings.epochs * (3 * train + dev) * per_word / machine.flops
    return Estimate(encoding_seconds=0, training_seconds=seconds + _STARTING_SECONDS)


def words_to_encode(
    workspace: Workspace, splits: Iterable[Sequence[Document]], recipe: Recipe, machine: Machine
) -> int:
    """Return how many of the documents' words the feature cache lacks."""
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
