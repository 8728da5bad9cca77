"""How long a recipe will take: the words that it reads, at the pace of a few timed steps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.models.encoders import sources
from rationale.models.encoders.reading import Reading, word_count
from rationale.models.recipe import Recipe
from rationale.models.settings import Settings
from rationale.operations import timing
from rationale.operations.machine import Machine
from rationale.operations.training import spaced_alike, splits_of
from rationale.training.cache import FeatureCache
from rationale.training.int8_check import known_precision
from rationale.workspace.workspace import Workspace

STARTING_SECONDS = 8.0  # to import torch and load a model
_FIRST_WINDOW_WORDS = 440
_DEV_COST = 1 / 3  # of a training step, since a pass over dev needs no gradients
_SET_THE_TEXT = ("max_words", "ignore", "train_size", "sample_size")
# The other options hardly change the pace, so changing them needs no new timing.
_SET_THE_PACE = ("device", "precision", "gradient_checkpointing", "layer", "units", "vector_size")


@dataclass(frozen=True, kw_only=True)
class Duration:
    encoding_seconds: float  # 0 once the features are cached
    training_seconds: float  # if early stopping never comes


def estimate(
    workspace: Workspace, dataset: Dataset, recipe: Recipe, machine: Machine, *, wait: bool = True
) -> Duration:
    """Return the seconds that encoding and training should take. `wait` is `timing.timed`'s.

    It leaves out the time to find entities, and to train a teacher.
    """
    if recipe.encoder is None:
        return Duration(encoding_seconds=0, training_seconds=1)
    options = frozenset(each for each in recipe.options.items() if each[0] in _SET_THE_PACE)
    steps = timing.Training(recipe.variant, recipe.encoder, recipe.mode, options)
    to_encode, to_train = timing.timed(workspace, steps, wait=wait)
    settings, reading = recipe.settings, recipe.definition.reading
    of_text = {name: getattr(settings, name) for name in _SET_THE_TEXT}
    splits = _as_read(dataset, Settings(**of_text))
    train, dev = (sum(_words(each, reading) for each in splits[name]) for name in ("train", "dev"))
    training = settings.epochs * (train + _DEV_COST * dev) * to_train
    if settings.max_minutes:
        training = min(training, settings.max_minutes * 60)
    is_cached = recipe.mode == "frozen" and reading != Reading.VECTORS
    missing = words_to_encode(workspace, splits.values(), recipe, machine) if is_cached else 0
    return Duration(
        encoding_seconds=missing * to_encode, training_seconds=training + STARTING_SECONDS
    )


@lru_cache(maxsize=4)  # the Train page asks after every click
def _as_read(dataset: Dataset, settings: Settings) -> dict[str, list[Document]]:
    """Return the documents as the encoder would be given them."""
    _, splits = spaced_alike(splits_of(dataset, settings), settings.ignore)
    return {name: list(map(settings.cut, split)) for name, split in splits.items()}


def _words(document: Document, reading: Reading) -> int:
    if reading == Reading.FIRST_WINDOW:
        return min(word_count(document), _FIRST_WINDOW_WORDS)
    # The query is read again with every sentence.
    repeats = len(document.sentence_starts) if reading == Reading.SENTENCES else 1
    return len(document) + repeats * (word_count(document) - len(document))


def words_to_encode(
    workspace: Workspace, splits: Iterable[Sequence[Document]], recipe: Recipe, machine: Machine
) -> int:
    """Return how many of the documents' words the feature cache lacks."""
    assert recipe.encoder is not None
    root, encoder, precision = workspace.features, recipe.encoder, recipe.settings.precision
    revision, reading = sources.revision(encoder) or "", recipe.definition.reading
    if precision == "auto":
        precision = known_precision(root, encoder, revision, machine.hardware, machine.precision)
    cache = FeatureCache(
        root, encoder=encoder, revision=revision, reading=reading, precision=precision
    )
    layers = recipe.layers((sources.shape(encoder) or sources.Shape()).depth)
    return sum(cache.missing_words(documents, layers) for documents in splits)
