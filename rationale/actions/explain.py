"""Attribute a model's predictions to words."""

from dataclasses import dataclass, replace
from typing import Any

from rationale.actions import fields, result_tables, results
from rationale.actions.action import LongAction, open_dataset
from rationale.models.encoders import sources
from rationale.operations import explaining, machine
from rationale.options import option
from rationale.systems.explainer_methods import EXPLAINERS, Attribution
from rationale.systems.wording import duration
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Explain(LongAction, fields.MatchesClasses):
    """Attribute a model's predictions to words. Give the run, or with several methods a list."""

    command = "explain"
    settings = Attribution

    model: str = option(help="A run's id, or a Hugging Face classifier.", positional=True)
    dataset: str = option(help=fields.DATASET)
    method: tuple[str, ...] = option(
        (), f"Any of {', '.join(EXPLAINERS)}. By default the first that suits.", label="Methods"
    )
    split: str | None = option(None, "By default dev and test.")
    faithfulness: bool = option(
        False, "Measure too whether the prediction depends on the marked words."
    )
    options: dict[str, str] = fields.settings("An option of the methods.")
    estimate: bool = option(False, fields.ESTIMATE)

    @property
    def is_preview(self) -> bool:
        return self.estimate

    def methods(self, workspace: Workspace) -> list[str]:
        default = explaining.default_method(workspace, self.model, self.options)
        return fields.with_commas(self.method) or [default]

    def check(self, workspace: Workspace, observer: Observer) -> None:
        dataset = open_dataset(workspace, self.dataset, observer)
        for method in self.methods(workspace):
            explaining.check(workspace, self.model, dataset, method, self.options)

    def jobs(self, workspace: Workspace) -> list["Explain"]:
        model = self.model if self.model in workspace.runs else sources.absolute(self.model)
        return [replace(self, model=model, method=(each,)) for each in self.methods(workspace)]

    def begin(self, workspace: Workspace, observer: Observer) -> None:
        for method in self.methods(workspace):
            if self.estimate or "samples" in EXPLAINERS[method].options:  # the slow methods
                title = replace(self, method=(method,)).title(workspace)
                time = duration(self.seconds(workspace, method))
                observer.say(f"{title}: about {time} ({machine.measure().hardware}).")

    def seconds(self, workspace: Workspace, method: str, *, wait: bool = True) -> float:
        dataset = workspace.dataset(self.dataset)
        return explaining.estimate_seconds(
            workspace, self.model, dataset, self.split, method, self.options, wait=wait
        )

    def title(self, workspace: Workspace) -> str:
        methods = ", ".join(EXPLAINERS[each].title for each in self.methods(workspace))
        model = fields.model_title(workspace, self.model)
        return f"{methods} of {model} on {workspace.about(self.dataset).title}"

    def run(self, workspace: Workspace, observer: Observer) -> Any:
        if self.estimate:
            return [
                {"method": each, "seconds": round(self.seconds(workspace, each))}
                for each in self.methods(workspace)
            ]
        runs = [self._explain(workspace, each, observer) for each in self.methods(workspace)]
        if len(runs) > 1 or self.faithfulness:  # they are then shown as a table, without their ids
            observer.say(f"The runs: {' '.join(run.id for run in runs)}")
        return runs[0] if len(runs) == 1 else runs

    def _explain(self, workspace: Workspace, method: str, observer: Observer) -> Run:
        run = explaining.explain(
            workspace,
            self.model,
            self.dataset,
            method,
            split=self.split,
            matching=self.matching(observer),
            options=self.options,
            progress=observer.progress,
        )
        for split in run.record.fingerprints if self.faithfulness else ():
            explaining.measure_faithfulness(workspace, run, split, progress=observer.progress)
        return run

    def text(self, workspace: Workspace, result: Any) -> str:
        runs = result if isinstance(result, list) else [result]
        if self.estimate or (len(runs) == 1 and not self.faithfulness):
            return results.text(result)
        return result_tables.of_methods(workspace, runs).removeprefix("\n")
