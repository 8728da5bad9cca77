"""Time a few real steps on the sample reviews: in this process, or in the background."""

import json
import pickle
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from rationale.data.corpora.sample import REVIEWS
from rationale.data.document import Document
from rationale.data.task import Task
from rationale.ending import skip_last_collection
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.models.encoders.reading import NoSurpriseError
from rationale.models.recipe import Recipe
from rationale.operations import machine
from rationale.options import Value
from rationale.sana.targets import normalised
from rationale.systems import kinds, plugins, wording
from rationale.systems.system import EXACT, Use
from rationale.systems.trained import TrainedSystem, new_runner
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

_LONG_ENOUGH = 0.3  # seconds; a shorter timing is mostly overhead
_DOCUMENTS = (1, 4, 16)  # how many are timed, in turn

_background = ThreadPoolExecutor(1)
_started: dict[Hashable, Future[list[float]]] = {}


class NotTimedError(RationaleError):
    """There is no timing yet. The message says when there will be one."""


@dataclass(frozen=True)
class Training:
    """Gives the seconds for each word of encoding, and of a training step."""

    variant: str
    encoder: str
    mode: str
    options: frozenset[tuple[str, Value]]

    def measure(self, workspace: Workspace) -> list[float]:
        from rationale.training import loop
        from rationale.training.device import Stopwatch
        from rationale.training.runner import completed

        plugins.load()
        choices: Mapping[str, Any] = {**vars(self), "options": dict(self.options)}
        recipe = Recipe.make(dataset=REVIEWS.name, **choices)
        runner, examples = new_runner(recipe, Task(), workspace.features), list[Any]()
        one_epoch = replace(runner.recipe.settings, epochs=1)

        def encode(documents: Sequence[Document]) -> float:
            watch = Stopwatch(runner.device)
            examples[:] = TrainedSystem(runner, Use()).read(documents)
            return watch.seconds()

        def train(documents: Sequence[Document]) -> float:
            batch = [
                completed(
                    each, each.document, normalised(np.ones(each.words, np.float32)), traced=False
                )
                for each in islice(cycle(examples), len(documents))
            ]
            state = loop.fit(
                runner.network, batch, batch[:1], settings=one_epoch, seed=1, observer=Observer()
            )
            return state.history[0].seconds

        try:
            encoding = _seconds_per_word(workspace, encode)
        except NoSurpriseError:  # a variant that sets itself then does without
            return replace(self, options=self.options | {("surprise_weight", 0)}).measure(workspace)
        runner.network.standardise_on(examples)
        return [encoding, _seconds_per_word(workspace, train)]


@dataclass(frozen=True)
class Predicting:
    """Gives the seconds for each word of a prediction, by a run's model or a hub classifier."""

    source: str
    encoder: str | None

    def measure(self, workspace: Workspace) -> list[float]:
        from rationale.systems.hub_classifier import Classifier
        from rationale.training.device import Device, Stopwatch

        if self.source in workspace.runs:
            run = kinds.model_of(workspace, workspace.runs.open(self.source))
            system, has_query = kinds.open_as_made(workspace, run, EXACT), run.record.task.has_query
        else:
            system, has_query = Classifier(sources.absolute(self.source)), False

        def predict(documents: Sequence[Document]) -> float:
            if has_query:
                documents = [each.with_segments([each, each.first(1)]) for each in documents]
            watch = Stopwatch(Device.choose())
            system.predict(documents)
            return watch.seconds()

        return [_seconds_per_word(workspace, predict)]


def _seconds_per_word(workspace: Workspace, work: Callable[[Sequence[Document]], float]) -> float:
    """Do the work, which returns its seconds, on ever more documents until it can be timed."""
    documents = workspace.dataset(REVIEWS.name).split("train").documents
    work(documents[:1])  # the first call loads the model
    for count in _DOCUMENTS:
        if (seconds := work(documents[:count])) >= _LONG_ENOUGH:
            break
    return seconds / sum(map(len, documents[:count]))


def timed(workspace: Workspace, steps: Training | Predicting, *, wait: bool) -> list[float]:
    """Return a timing. Without `wait`, another process takes it, and `NotTimedError` says so."""
    if wait:
        return _here(workspace.home, steps)
    if steps not in _started and all(each.done() for each in _started.values()):
        name = steps.encoder
        if name and not (Path(name).is_file() or sources.has_weights(name)):
            raise NotTimedError(f"known once {wording.short_title(name)} has been downloaded")
        if workspace.is_in_use():  # the two would compete for memory, and spoil the timing
            raise NotTimedError("known once the running job is done")
        request, failure = pickle.dumps((workspace.home, steps)), "A few steps could not be timed"
        _started[steps] = _background.submit(machine.ask_child, __name__, failure, request)
    if steps not in _started or not _started[steps].done():
        raise NotTimedError("timing a few steps")
    return _started[steps].result()


@cache
def _here(home: Path, steps: Training | Predicting) -> list[float]:
    from rationale.training.device import memory_explained

    with memory_explained():
        return steps.measure(Workspace(home))


if __name__ == "__main__":
    skip_last_collection()
    print(json.dumps(_here(*pickle.load(sys.stdin.buffer))))
