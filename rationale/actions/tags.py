"""Count the decisions made in the review queue."""

from dataclasses import dataclass
from typing import Any

from rationale.actions import fields
from rationale.actions.action import Action
from rationale.analysis import tags
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


def with_reviewed() -> Any:
    return option(False, "Use the review's corrections, which favour the runs that prompted them.")


@dataclass(frozen=True, kw_only=True)
class CountTags(Action):
    """Count by `run` each `tag` that you gave in Analyse's review queue.

    A row has the tag's `spans`, their `share` of all that were `reviewed` for the run, and its 95%
    interval from `low` to `high`.
    """

    command = "tags"

    dataset: str = fields.dataset_argument()
    split: str | None = option(None, "Only this split.")

    def run(self, workspace: Workspace, observer: Observer) -> list[tags.TagCount]:
        if self.split is not None:
            workspace.datasets.open(self.dataset).split(self.split)  # refuses an unknown one
        every = workspace.corrections.read(self.dataset).decisions
        if not (decisions := [each for each in every if self.split in (None, each.split)]):
            observer.say("No span has a tag yet. Give some in Analyse: Is the annotation wrong?")
        return list(tags.count(decisions))
