"""Test whether a model's prediction depends on the words that a run marks."""

from dataclasses import asdict, dataclass
from typing import Any

from rationale.actions import fields, results
from rationale.actions.action import LongAction
from rationale.evaluation.faithfulness import SHARES, Drop, Faithfulness
from rationale.operations import explaining
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class MeasureFaithfulness(LongAction):
    """Measure comprehensiveness and sufficiency, beside a random ordering of the words.

    It gives `comprehensiveness` and `sufficiency` under the run's rule; `curve` and `random_curve`
    at `shares`; and the curve's means, `comprehensiveness_aopc` and `sufficiency_aopc`.
    """

    command = "faithfulness"

    run_id: str = fields.run_argument()
    split: str = option("dev", fields.SPLIT)
    model: str | None = option(None, "The run or classifier to test. By default the run's own.")
    sample: int = option(
        0, "Only so many, drawn across the classes. 0 takes all.", label="Documents"
    )
    text_first: bool | None = fields.order_of_texts()

    def title(self, workspace: Workspace) -> str:
        run = fields.model_title(workspace, workspace.runs.open(self.run_id).id)
        return f"Faithfulness of {run} on the {self.split} split"

    def run(self, workspace: Workspace, observer: Observer) -> dict[str, Any]:
        found = explaining.measure_faithfulness(
            workspace,
            workspace.runs.open(self.run_id),
            self.split,
            model=self.model,
            sample=self.sample,
            text_first=self.text_first,
            progress=observer.progress,
            notice=observer.notice,
        )
        measured = asdict(found.figures)
        own, mean = measured.pop("own_rule"), asdict(Faithfulness.mean(found.figures.curve))
        means = {f"{name}_aopc": value for name, value in mean.items()}
        return {**measured, "model": found.model, "shares": SHARES, **own, **means}

    def text(self, workspace: Workspace, result: dict[str, Any]) -> str:
        curve, random = ([Drop(**at) for at in result[name]] for name in ("curve", "random_curve"))
        own = Drop(comprehensiveness=result["comprehensiveness"], sufficiency=result["sufficiency"])
        drops = {
            f"the run's rule ({workspace.runs.open(self.run_id).record.rule})": own,
            **{f"top {share:.0%}": each for share, each in zip(SHARES, curve, strict=True)},
            "mean of those": Faithfulness.mean(curve),
            "mean, random order": Faithfulness.mean(random),
        }
        return results.table({"rationale": name, **asdict(each)} for name, each in drops.items())
