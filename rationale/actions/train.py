"""Train a variant once, or for each combination of some values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

from rationale.actions import fields
from rationale.actions.action import LongAction, open_dataset
from rationale.actions.results import IncompleteError
from rationale.analysis import shortcuts
from rationale.errors import RationaleError
from rationale.models.recipe import Recipe
from rationale.operations import machine, training
from rationale.options import option
from rationale.systems import plugins, wording
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

MAX_RUNS = 500
_OF_A_RECIPE = ("dataset", "variant", "encoder", "mode", "seed")


@dataclass(frozen=True, kw_only=True)
class Trains(LongAction):
    """An action that trains a variant on some dataset."""

    variant: str = option(help="A variant, from: rationale variants")
    encoder: str | None = option(
        None, "A hub id or a folder. By default the variant's own.", rare=True
    )
    mode: str | None = option(None, "frozen, or finetune (the default with CUDA).")
    seed: int = option(1, "Decides the head's start and the order of documents.", rare=True)
    epochs: int | None = option(None, "The most passes over the training split.", rare=True)
    options: dict[str, str] = fields.settings("Any option from: rationale variants VARIANT")
    recipe: Recipe | None = option(None, hidden=True)  # a job's, with every default filled in

    def make_recipe(self, workspace: Workspace, **changes: object) -> Recipe:
        """Return the recipe, in which `changes` name its fields and its options alike."""
        own = {name: getattr(self, name, None) for name in (*_OF_A_RECIPE, "epochs")}
        options = {name: each for name, each in own.items() if each is not None}
        options |= self.options | changes
        chosen: dict[str, Any] = {n: options.pop(n) for n in _OF_A_RECIPE if n in options}
        if not chosen.get("mode"):
            has_gpu = self.cluster.has_gpu if self.cluster else None
            chosen["mode"] = machine.default_mode(options.get("device"), has_gpu)
        return training.make_recipe(workspace, **chosen, options=options)


@dataclass(frozen=True, kw_only=True)
class Train(Trains):
    """Train a variant, and give the run.

    After a kill or Ctrl-C, the same call goes on from the last save.
    """

    command = "train"

    dataset: str = option(help=fields.DATASET)
    sweep: str | None = option(None, hidden=True)  # the names of the swept settings, with commas

    @classmethod
    def of(cls, recipe: Recipe, sweep: str | None = None) -> Self:
        return cls(dataset=recipe.dataset, variant=recipe.variant, recipe=recipe, sweep=sweep)

    def settled(self, workspace: Workspace) -> Recipe:
        return self.recipe or self.make_recipe(workspace)

    def jobs(self, workspace: Workspace) -> list["Train"]:
        return [replace(self, recipe=self.settled(workspace))]

    def begin(self, workspace: Workspace, observer: Observer) -> None:
        for name in dict.fromkeys(job.settled(workspace).dataset for job in self.jobs(workspace)):
            open_dataset(workspace, name, observer)

    def title(self, workspace: Workspace) -> str:
        recipe = self.settled(workspace)
        values = {**recipe.options, "encoder": recipe.encoder}
        swept = [f"{n} {values[n]}" for n in (self.sweep or "").split(", ") if n in values]
        mode = [wording.MODE_TITLES[recipe.mode]] if recipe.encoder else []
        what = f"{recipe.definition.title} on {workspace.about(recipe.dataset).title}"
        return ", ".join([what, *mode, *swept, f"seed {recipe.seed}"])

    def run(self, workspace: Workspace, observer: Observer) -> Any:
        plugins.load()  # a worker has only been told of them, and the title needs the variant
        observer.say(self.title(workspace))
        recipe = self.settled(workspace)
        run = training.train(workspace, recipe, observer, self.sweep)
        dataset = workspace.dataset(recipe.dataset)
        for sentence in shortcuts.notices(dataset, recipe.settings.ignored_phrases):
            observer.notice(sentence)
        return run


@dataclass(frozen=True, kw_only=True)
class Sweep(Train):
    """Train every combination of the given values, and give the runs. Results charts them."""

    command = "sweep"

    over: dict[str, str] = option(
        help="The values of any option, or of dataset, encoder, mode or seed.", metavar="NAME=A,B"
    )

    def jobs(self, workspace: Workspace) -> list[Train]:
        grid = {name: fields.with_commas([text]) for name, text in self.over.items()}
        if empty := [name for name, values in grid.items() if not values]:
            raise RationaleError(f"The sweep has no values for {empty[0]}. List some, with commas.")
        if (count := math.prod(map(len, grid.values()))) > MAX_RUNS:
            raise RationaleError(f"That is {count:,} runs. A sweep takes at most {MAX_RUNS}.")
        swept = ", ".join(name for name in grid if name not in ("dataset", "seed"))
        found: list[Train] = []
        for values in product(*grid.values()):
            recipe = self.make_recipe(workspace, **dict(zip(grid, values, strict=True)))
            if (job := Train.of(recipe, swept or None)) not in found:
                found.append(job)
        return found

    def run(self, workspace: Workspace, observer: Observer) -> list[Run]:
        return train_each(workspace, self.jobs(workspace), observer)


def train_each(workspace: Workspace, jobs: Sequence[Train], observer: Observer) -> list[Run]:
    """Return the runs. One that fails does not hold back the rest."""
    runs = []
    for job in jobs:
        try:
            runs.append(job.run(workspace, observer))
        except RationaleError as error:
            observer.notice(f"Failed: {error}")
    if failed := len(jobs) - len(runs):
        raise IncompleteError(f"{failed} of {len(jobs)} runs failed; see above.", runs)
    return runs
