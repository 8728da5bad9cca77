"""Make the shipped runs again, or the thesis' whole experiment."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rationale.actions import fields, result_tables, results
from rationale.actions.action import LongAction, open_dataset, state_licence
from rationale.actions.train import Train, train_each
from rationale.errors import RationaleError
from rationale.models.recipe import Recipe
from rationale.operations import machine
from rationale.options import option
from rationale.reproduce import plan, shipping, showcase
from rationale.systems import plugins
from rationale.systems.wording import duration
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class ReproduceRuns(LongAction):
    """Make the shipped runs again, and give the new ones.

    Finished runs are skipped, and a stopped one goes on.
    """

    command = "reproduce"

    mode: str = option(
        "frozen", "finetune is the thesis' full experiment.", choices=("frozen", "finetune")
    )
    dataset: tuple[str, ...] = option((), "Only these datasets.")
    variant: tuple[str, ...] = option((), "Only these variants.")
    encoder: str | None = option(None, "Read with this encoder in place of each planned one.")
    output: Path | None = option(
        None, "Also write the finished runs here, in their small form.", metavar="FOLDER"
    )
    estimate: bool = option(False, fields.ESTIMATE)

    @property
    def is_preview(self) -> bool:
        return self.estimate

    def _recipes(self) -> list[Recipe]:
        plugins.load()
        recipes = plan.recipes(self.mode, self.dataset, self.variant)
        return plan.with_encoder(recipes, self.encoder) if self.encoder else recipes

    def _left(self, workspace: Workspace) -> list[Recipe]:
        return [each for each in self._recipes() if not shipping.finished(workspace, each)]

    def _finished(self, workspace: Workspace) -> list[Run]:
        return [run for each in self._recipes() if (run := shipping.finished(workspace, each))]

    def jobs(self, workspace: Workspace) -> list[Train]:
        return list(map(Train.of, self._left(workspace)))

    def check(self, workspace: Workspace, observer: Observer) -> None:
        planned, done = len(self._recipes()), len(self._finished(workspace))
        observer.say(f"The plan has {planned} runs, of which {done} are done.")

    def begin(self, workspace: Workspace, observer: Observer) -> None:
        if self.estimate:
            return
        left = self._left(workspace)
        if left and self.on != "slurm":  # a login node says nothing of the others
            _estimate(workspace, left, observer)
        if self.is_queued:
            for name in dict.fromkeys(recipe.dataset for recipe in left):
                open_dataset(workspace, name, observer)
            self._ship(workspace, observer)

    def run(self, workspace: Workspace, observer: Observer) -> Any:
        if self.estimate:
            return _estimate(workspace, self._left(workspace), observer)
        try:
            runs = train_each(workspace, self.jobs(workspace), observer)
        except results.IncompleteError:
            self._ship(workspace, observer)  # one failed run must not hold back the rest
            raise
        self._ship(workspace, observer)
        return runs

    def _ship(self, workspace: Workspace, observer: Observer) -> None:
        if self.output is None:
            return
        for run in self._finished(workspace):
            further = showcase.further_runs(workspace, run, observer)
            shipping.ship(workspace, run, self.output)
            for each in further:
                shipping.write_small(workspace, each, self.output)

    def text(self, workspace: Workspace, result: Any) -> str:
        if self.estimate:  # it has been said
            return ""
        finished = self._finished(workspace)
        return results.text(result) + result_tables.beside_published(workspace, finished)


def _estimate(
    workspace: Workspace, recipes: list[Recipe], observer: Observer
) -> list[dict[str, Any]]:
    """Say and return how long each dataset's runs will take. This fetches the datasets."""
    here, rows = machine.measure(), list[dict[str, Any]]()
    for name in dict.fromkeys(recipe.dataset for recipe in recipes):
        own = [recipe for recipe in recipes if recipe.dataset == name]
        state_licence(workspace, name, observer)
        try:
            seconds = plan.seconds(workspace, own, here)
        except RationaleError as error:
            observer.notice(f"{name} is left out of the estimate. {error}")
            continue
        variants = ", ".join(dict.fromkeys(recipe.variant for recipe in own))
        observer.say(f"{name}: {len(own)} runs of {variants}; up to about {duration(seconds)}.")
        rows.append({"dataset": name, "runs": len(own), "seconds": round(seconds)})
    total = duration(sum(row["seconds"] for row in rows))
    observer.say(f"In all, up to about {total} ({here.description}). {here.advice}")
    return rows
