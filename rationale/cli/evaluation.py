"""The commands that measure runs."""

from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, RunId, SplitName
from rationale.errors import RationaleError
from rationale.evaluation.metrics import ERASER_TITLES, METRIC_TITLES
from rationale.evaluation.rules import Rule
from rationale.workspace.workspace import Workspace

Threshold = Annotated[float | None, typer.Option(help="Mark the words that score at least this.")]
TopK = Annotated[float | None, typer.Option(help="Mark this share of each document, as 0.1.")]


def chosen_rule(threshold: float | None, top_k: float | None) -> Rule | None:
    if threshold is not None and top_k is not None:
        raise RationaleError("Give either --threshold or --top-k, not both.")
    if top_k is not None:
        return Rule("top-k", top_k)
    return None if threshold is None else Rule("threshold", threshold)


def evaluate(
    id: RunId,
    split: SplitName = "dev",
    threshold: Threshold = None,
    top_k: TopK = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's metrics, as fractions. Without a rule, the run's own is used."""
    workspace, rule = Workspace(), chosen_rule(threshold, top_k)
    run = workspace.runs.open(id)
    metrics = run.evaluate(workspace.stored_dataset(run.record.dataset), split, rule)
    metrics = {name: metrics.get(name) for name in METRIC_TITLES | ERASER_TITLES}
    console.say(f"{run.id}, {split} split, {rule or run.record.rule}")
    console.show(metrics, [{"metric": k, "value": v} for k, v in metrics.items()], as_json)


def add_commands(app: typer.Typer) -> None:
    app.command()(evaluate)
