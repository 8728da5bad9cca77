"""The commands on stored runs."""

from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, Output, RunId
from rationale.cli.explaining import Labels, Positive, TextFirst
from rationale.jobs.requests import Apply, Load
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace


def list_runs(as_json: AsJson = False) -> None:
    """List the shipped runs and your own."""
    listing = Workspace().runs.scan()
    for problem in listing.problems:
        console.say(f"Left out: {problem}")
    rows = [run.record.summary() for run in listing.runs]
    console.show(rows, [row | {"name": row.get("name")} for row in rows], as_json)


def load(
    source: Annotated[str, typer.Argument(help="A folder, a zip or tar archive, or a hub id.")],
    dataset: Annotated[str | None, typer.Option(help="Also apply it to this dataset.")] = None,
    positive: Positive = None,
    labels: Labels = None,
    text_first: TextFirst = None,
    as_json: AsJson = False,
) -> None:
    """Load a run, or a Hugging Face sequence classifier with FRESH scores."""
    matched = console.pairs(labels, as_written=True)
    _perform(
        Load(source, dataset, positive=positive, labels=matched, text_first=text_first), as_json
    )


def apply(
    id: RunId,
    dataset: Annotated[str, typer.Option(help="The dataset to score.")],
    positive: Positive = None,
    labels: Labels = None,
    text_first: TextFirst = None,
    as_json: AsJson = False,
) -> None:
    """Score another dataset with a run's weights."""
    matched = console.pairs(labels, as_written=True)
    _perform(Apply(id, dataset, positive=positive, labels=matched, text_first=text_first), as_json)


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


def add_commands(app: typer.Typer) -> None:
    app.command("runs")(list_runs)
    app.command()(load)
    app.command()(apply)
    app.command()(pack)
