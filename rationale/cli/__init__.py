"""The `rationale` command."""

import sys

import typer

from rationale.cli import (
    data,
    explaining,
    figure,
    housekeeping,
    importing,
    jobs,
    runs,
    serve,
    training,
)
from rationale.errors import RationaleError

app = typer.Typer(
    help="Does a document classifier look at the words that people marked as evidence?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app")(serve.serve)
data.app.command("import")(importing.import_dataset)
runs.predictions.command("import")(importing.import_predictions)
app.add_typer(data.app, name="data")
app.command()(training.variants)
app.command()(training.train)
app.command()(training.sweep)
app.command()(training.reproduce)
app.command("runs")(runs.list_runs)
app.command()(runs.evaluate)
app.add_typer(runs.predictions, name="predictions")
app.command()(runs.load)
app.command()(runs.apply)
app.command()(runs.pack)
app.command()(explaining.explain)
app.command()(explaining.faithfulness)
app.command()(explaining.fresh)
app.command()(figure.figure)
app.command()(data.prepare)
app.add_typer(jobs.app, name="jobs")
app.command()(housekeeping.delete)
app.add_typer(housekeeping.trash, name="trash")
app.command()(housekeeping.disk)
app.command()(housekeeping.doctor)


def main() -> None:
    try:
        app(prog_name="rationale")
    except RationaleError as error:
        sys.exit(f"Error: {error}")
