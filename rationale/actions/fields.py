"""The options that several actions share."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rationale.actions.action import Action
from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.options import option
from rationale.systems import kinds
from rationale.systems.class_matching import Matching
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

RUN = "RUN"  # a form offers the dataset's runs for a value of this name
DATASET = "A dataset's name."
SPLIT = "train, dev or test."
OUTPUT = "The file to write."
YES = "Do not ask first."
AS_MANY = "Equal budgets: in each document, mark as many words as people did."
ESTIMATE = "Say how long it would take, and stop."


def run_argument(help: str = "A run's id, from: rationale runs") -> Any:
    return option(help=help, label="Run", metavar=RUN, positional=True)


def dataset_argument() -> Any:
    return option(help=DATASET, positional=True)


def settings(help: str) -> Any:
    """Declare `options`, which also takes Python's other keywords."""
    return option({}, help, flag="--set", metavar="NAME=VALUE", rare=True)


def order_of_texts() -> Any:
    return option(
        None,
        "Which of a pair the model reads first.",
        flag="--text-first/--query-first",
        rare=True,
    )


@dataclass(frozen=True, kw_only=True)
class TakesRule(Action):
    threshold: float | None = option(
        None, "Mark the words that score at least this.", low=-math.inf
    )
    top_k: float | None = option(None, "Mark this share of each document, as 0.1.")

    @property
    def rule(self) -> Rule | None:
        """The rule that was given, or None for each run's own."""
        if self.threshold is not None and self.top_k is not None:
            raise RationaleError("Give either a threshold or a top k, not both.", "top_k")
        if self.top_k is not None:
            return Rule("top-k", self.top_k)
        return None if self.threshold is None else Rule("threshold", self.threshold)


@dataclass(frozen=True, kw_only=True)
class MatchesClasses(Action):
    """An action that puts a model's labels to a dataset's classes. By default, names decide."""

    positive: str | None = option(None, "Of two classes, the model's label for class 1.", rare=True)
    labels: dict[str, str] = option(
        {}, "The model's label for one class.", flag="--label", metavar="CLASS=LABEL", rare=True
    )
    text_first: bool | None = order_of_texts()

    def matching(self, observer: Observer) -> Matching:
        return Matching(
            positive=self.positive,
            labels=self.labels,
            text_first=self.text_first,
            notice=observer.notice,
        )


def model_title(workspace: Workspace, source: str) -> str:
    """Return a run's name or title, given its id, and any other source as it is."""
    if source not in workspace.runs:
        return source
    record = workspace.runs.open(source).record
    return record.name or kinds.describe(record).title


def with_commas(given: Iterable[str]) -> list[str]:
    """Return each value once, whether they were given apart or with commas between them."""
    values = (value.strip() for each in given for value in each.split(","))
    return list(dict.fromkeys(filter(None, values)))
