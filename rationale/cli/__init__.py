"""The `rationale` command."""

import io
import sys

import typer

from rationale.cli import (
    asking,
    data,
    evaluation,
    explaining,
    figure,
    housekeeping,
    importing,
    jobs,
    reproducing,
    runs,
    scores,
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
for commands in (
    serve,
    data,
    importing,
    training,
    reproducing,
    runs,
    evaluation,
    scores,
    explaining,
    asking,
    figure,
    jobs,
    housekeeping,
):
    commands.add_commands(app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # into a file, Windows' own encoding has no μ
    try:
        app(prog_name="rationale")
    except RationaleError as error:
        sys.exit(f"Error: {error}")
