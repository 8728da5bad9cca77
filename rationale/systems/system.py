"""What every system does, what a run can do, and how a system is opened."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Protocol

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.task import Task
from rationale.evaluation.costs import Costs
from rationale.models.recipe import Recipe
from rationale.progress import Progress, silent
from rationale.training.result import Result

if TYPE_CHECKING:
    from rationale.training.runner import Targeter

Splits = Mapping[str, Sequence[Document]]


class System(Protocol):
    """One that runs on torch also has a `device`."""

    def predict(
        self, documents: Sequence[Document], progress: Progress = silent
    ) -> list[Prediction]:
        """Return one prediction for each document, in order, and keep nothing of their text."""


@dataclass(frozen=True, kw_only=True)
class Abilities:
    """What a run can do on this machine."""

    word_scores: bool = True
    probabilities: bool = True
    why_not: str = ""  # why it cannot score new text, with the way out; empty if it can
    gradients: bool = False
    counterfactuals: bool = False  # it traces each word's attention and effect, as SANA needs
    task: Task | None = None  # what it predicts; None if it suits any task
    model: str = ""  # the run or hub classifier whose decisions its scores explain
    slow: bool = False  # it reads each text many times, or waits for a server
    sends_text_to: str = ""  # a server's address, if new text would leave this machine

    @property
    def new_text(self) -> bool:
        return not self.why_not

    @property
    def classifies(self) -> bool:
        """Whether it labels new text, and so can be explained or can judge faithfulness."""
        return self.new_text and self.probabilities

    def why_unsuited(self, task: Task) -> str:
        """Return why the run cannot score documents of this task, or "" if it can."""
        own = self.task or task
        if len(own.classes) != len(task.classes):
            return (
                f"It tells {len(own.classes)} classes apart ({', '.join(own.classes)}), but the "
                f"dataset has {len(task.classes)} ({', '.join(task.classes)})."
            )
        if own.has_query and not task.has_query:
            return "It reads a query with each text, and the dataset has none."
        if task.has_query and not own.has_query:
            return "It reads no query, and the dataset's labels depend on one."
        return ""


@dataclass(frozen=True, kw_only=True)
class Use:
    """How a system is to be opened."""

    precision: str = "auto"
    traced: bool = False  # add each word's attention, target and effect to every prediction
    targets: Callable[[Recipe], Targeter | None] = lambda recipe: None  # finds those targets


EXACT = Use(precision="fp32")  # one word changes a prediction by less than bf16 can tell apart


def score_splits(system: System, splits: Splits, progress: Progress = silent) -> Result:
    """Return the system's predictions for each split, with the time that they took."""
    if hasattr(system, "score_splits"):  # it has a quicker way for a whole dataset
        result: Result = system.score_splits(splits, progress)
        return result
    documents, device = list(chain(*splits.values())), getattr(system, "device", None)
    wall, processor = time.perf_counter(), time.process_time()
    found = iter(system.predict(documents, progress))
    seconds = time.perf_counter() - wall
    if device and device.type == "cpu":  # time spent waiting for a busy core is not the system's
        seconds = min(seconds, time.process_time() - processor)
    return Result(
        predictions={name: list(islice(found, len(split))) for name, split in splits.items()},
        costs=Costs(
            hardware=device.hardware if device else "any",
            precision=device and device.precision,
            inference_seconds_per_document=seconds / len(documents) if device else None,
        ),
    )
