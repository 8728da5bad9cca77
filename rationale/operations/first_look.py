"""A first result, from a few documents, while a frozen training has most still to encode."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from rationale import atomic
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.sampling import across_classes
from rationale.data.task import Task
from rationale.evaluation.glossary import METRICS
from rationale.models.encoders.reading import Reading, word_count
from rationale.models.recipe import Recipe
from rationale.models.variants.variant import Variant
from rationale.operations import storing
from rationale.systems.system import Splits
from rationale.systems.trained import new_runner
from rationale.training.observer import Observer
from rationale.training.result import Result
from rationale.workspace.run import Run, write_run
from rationale.workspace.spec import Trained
from rationale.workspace.workspace import Workspace

# For each split: the fewest documents, the most, and the words at which to stop in between.
# Auto learns next to nothing from forty long reviews, so fewer words would mislead.
_SIZES = {"train": (32, 100, 70_000), "dev": (6, 20, 8_000)}
_TIMES_AS_MANY_WORDS = 3  # must wait to be encoded, or the run itself comes about as soon
_WORTHWHILE_SECONDS = 30.0  # and their encoding must take this long


def trained(
    recipe: Recipe, task: Task, splits: Splits, cache_root: Path, observer: Observer
) -> Result | None:
    """Return the result of training on a few documents, unless it would come little sooner.

    The few are encoded first either way, so the run's own features are the same to the last bit.
    """
    from rationale.training.encoder_runner import EncoderRunner
    from rationale.training.self_setting import draw_annotated

    is_encoded = recipe.mode == "frozen" and recipe.definition.reading != Reading.VECTORS
    if not is_encoded or recipe.supervision is not None:  # attention targets take a pass too
        return None
    runner = new_runner(recipe, task, cache_root)
    assert isinstance(runner, EncoderRunner)
    usable = {name: list(filter(recipe.learns_from, splits[name])) for name in _SIZES}
    few = {name: _few(usable[name], *_SIZES[name]) for name in _SIZES}
    few["train"] = [*dict.fromkeys(few["train"] + draw_annotated(usable["train"], task, recipe))]
    sample = few["train"] + few["dev"]
    words = sum(word_count(runner.cut(each)) for each in sample)
    waiting = runner.words_to_encode(list(map(runner.cut, chain(*splits.values()))))
    if waiting < _TIMES_AS_MANY_WORDS * words:
        return None
    seconds = sum(each.source.seconds for each in runner.read(sample, observer.progress))
    if (waiting - words) * seconds / words < _WORTHWHILE_SECONDS:
        return None

    def progress(stage: str, done: float, total: float) -> None:
        observer.progress(f"{stage} for a first look", done, total)

    return runner.train(few, Observer(progress=progress))


@contextmanager
def shown(
    workspace: Workspace,
    dataset: Dataset,
    result: Result,
    spec: Trained,
    variant: Variant,
    id: str,
    observer: Observer,
) -> Iterator[None]:
    """Let Compare show the result during the block, under the id that the run will have."""
    assert result.training_data is not None
    what = f"A first look, learned from only {result.training_data.documents} documents"
    record = storing.record_of(
        dataset,
        result,
        spec,
        variant.rule,
        id=id,
        name=f"First look: {variant.title}",
        notices=[f"{what}. The finished run will take its place."],
    )
    with workspace.first_looks.keeping(id) as folder:
        with atomic.writing(folder) as draft:
            write_run(draft, record, dataset, result.predictions)
        metrics = Run(folder, record).stored_metrics("dev")
        values = [
            f"{METRICS[name].title} {value:.2f}"
            for name in ("map", "document_f1")
            if (value := metrics.get(name)) is not None
        ]
        observer.say(
            f"{what}. On {len(result.predictions['dev'])} dev documents: {', '.join(values)}. "
            f"The app shows it at /?dataset={dataset.id}&runs={id}"
        )
        observer.first_look(id)
        yield


def _few(documents: Sequence[Document], fewest: int, most: int, words: int) -> list[Document]:
    """Return a sample across the classes, which is smaller where the documents are long."""
    ids, labels = [each.id for each in documents], [each.label for each in documents]
    fitting = words * len(documents) // sum(map(word_count, documents))
    size = max(fewest, min(most, fitting), len(set(labels)))
    return [documents[position] for position in across_classes(ids, labels, size)]
