"""The commands on stored runs."""

from enum import StrEnum
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, Output, RunId, SplitName
from rationale.data.export import export_predictions
from rationale.errors import RationaleError
from rationale.evaluation.eraser import export_results
from rationale.evaluation.metrics import ERASER_TITLES, METRIC_TITLES
from rationale.evaluation.rules import Rule
from rationale.jobs.tasks import Apply, Load
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace

predictions = typer.Typer(help="Import or export word scores.", no_args_is_help=True)

Threshold = Annotated[float | None, typer.Option(help="Mark the words that score at least this.")]
TopK = Annotated[float | None, typer.Option(help="Mark this share of each document, as 0.1.")]


class Format(StrEnum):
    JSONL = "jsonl"
    ERASER = "eraser"


def chosen_rule(threshold: float | None, top_k: float | None) -> Rule | None:
    if threshold is not None and top_k is not None:
        raise RationaleError("Give either --threshold or --top-k, not both.")
    if top_k is not None:
        return Rule("top-k", top_k)
    return None if threshold is None else Rule("threshold", threshold)


def list_runs(as_json: AsJson = False) -> None:
    """List the shipped runs and your own."""
    listing = Workspace().runs.scan()
    for problem in listing.problems:
        console.say(f"Left out: {problem}")
    rows = [run.record.summary() for run in listing.runs]
    console.show(rows, rows, as_json)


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


@predictions.command()
def export(
    id: RunId,
    split: SplitName,
    output: Output,
    format: Annotated[Format, typer.Option(help="eraser is what its scorer reads.")] = Format.JSONL,
) -> None:
    """Write JSON Lines: each document's id, probability, and one score a word."""
    workspace = Workspace()
    run = workspace.runs.open(id)
    found = run.predictions(split).values()
    if format == Format.ERASER:
        export_results(found, run.record.rule, workspace.class_codes(run.record.dataset), output)
    else:
        export_predictions(found, output)


def load(
    source: Annotated[str, typer.Argument(help="A folder, a zip or tar archive, or a hub id.")],
    dataset: Annotated[str | None, typer.Option(help="Also apply it to this dataset.")] = None,
    positive: Annotated[str | None, typer.Option(help="A classifier's label for class 1.")] = None,
    as_json: AsJson = False,
) -> None:
    """Load a run, or a Hugging Face sequence classifier with FRESH scores."""
    _perform(Load(source, dataset, positive), as_json)


def apply(
    id: RunId,
    dataset: Annotated[str, typer.Option(help="The dataset to score.")],
    as_json: AsJson = False,
) -> None:
    """Score another dataset with a run's weights."""
    _perform(Apply(id, dataset), as_json)


def _perform(task: Load | Apply, as_json: bool) -> None:
    workspace = Workspace()
    console.show_licence(workspace, task.dataset)
    with console.observing() as observer:
        run = task.perform(workspace, observer)
    console.show_run(run, as_json)


def pack(id: RunId, output: Output) -> None:
    """Write a run as a zip archive, for `rationale load` elsewhere."""
    runs = Workspace().runs
    transfer.pack(runs, runs.open(id), output)
