"""The commands that bring other systems' scores in, and pass a run's on."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, DatasetName, Output, RunId, SplitName
from rationale.data.export import export_predictions
from rationale.data.scores import predictions
from rationale.evaluation.eraser import export_results
from rationale.operations import score_import
from rationale.workspace.workspace import Workspace

predictions_commands = typer.Typer(help="Import or export word scores.", no_args_is_help=True)


class Format(StrEnum):
    JSONL = "jsonl"
    ERASER = "eraser"


@predictions_commands.command()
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


def import_predictions(
    file: Annotated[Path, typer.Argument(help="ERASER's results, or JSON Lines.")],
    dataset: DatasetName,
    split: SplitName,
    name: Annotated[
        str | None, typer.Option(help="The system's name. By default the file's.")
    ] = None,
    supervised: Annotated[
        bool, typer.Option("--supervised", help="The system was trained on word labels.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Store another system's word scores as a run, and report what did not align."""
    workspace = Workspace()
    console.show_licence(workspace, dataset)
    with console.observing() as observer:
        rows = predictions.rows(file, str(file))
        run = score_import.import_predictions(
            workspace,
            rows,
            dataset,
            split,
            observer,
            name=name or file.stem,
            uses_word_labels=supervised,
        )
    console.show_run(run, as_json)


def add_commands(app: typer.Typer) -> None:
    predictions_commands.command("import")(import_predictions)
    app.add_typer(predictions_commands, name="predictions")
