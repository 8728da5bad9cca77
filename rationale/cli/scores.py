"""The commands that bring other systems' scores in, and pass a run's on."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rationale import access
from rationale.cli import console
from rationale.cli.console import AsJson, DatasetName, Output, RunId, SplitName
from rationale.data.export import export_predictions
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
    files: Annotated[
        list[Path],
        typer.Argument(
            help="Scores, quotes or saved answers, as JSON, a table or NumPy's arrays. One file, "
            "or one for each split."
        ),
    ],
    dataset: DatasetName,
    splits: Annotated[
        list[str], typer.Option("--split", help="train, dev or test. Repeat it for several.")
    ],
    name: Annotated[
        str | None, typer.Option(help="The system's name. By default the file's.")
    ] = None,
    seed: Annotated[
        int, typer.Option(help="Runs of one name and epoch are seeds of a system.")
    ] = 0,
    epoch: Annotated[int | None, typer.Option(help="When in training it was scored.")] = None,
    supervised: Annotated[
        bool, typer.Option("--supervised", help="The system was trained on word labels.")
    ] = False,
    field: Annotated[
        str | None, typer.Option(help="The column or key with the scores or answers.")
    ] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option(
            "--label",
            metavar="CLASS=LABEL",
            help="The system's own label for a class, or several with | between.",
        ),
    ] = None,
    shown_class: Annotated[
        str | None,
        typer.Option("--class", help="Whose scores are measured: a class's name, or predicted."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store another system's word scores or quotes as a run, and report what did not fit."""
    access.require_writing("Importing")
    workspace = Workspace()
    origin = score_import.Origin(
        name=name or files[0].stem,
        seed=seed,
        epoch=epoch,
        uses_word_labels=supervised,
        labels=console.pairs(labels, as_written=True),
        shown_class=shown_class,
    )
    console.show_licence(workspace, dataset)
    with console.observing() as observer:
        chosen = workspace.dataset(dataset, observer.progress)
        rows = score_import.read_files(chosen, splits, [(f, str(f)) for f in files], field)
        run = score_import.import_predictions(workspace, chosen, rows, origin, observer)
    console.show_run(run, as_json)


def add_commands(app: typer.Typer) -> None:
    predictions_commands.command("import")(import_predictions)
    app.add_typer(predictions_commands, name="predictions")
