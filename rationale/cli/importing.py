"""The commands that bring datasets and predictions in."""

from pathlib import Path
from typing import Annotated

import typer

from rationale.cli import console, data
from rationale.cli.console import AsJson, DatasetName, SplitName
from rationale.data.formats import predictions
from rationale.data.formats.choices import NO_COLUMN, Choices
from rationale.jobs import importing
from rationale.workspace.workspace import Workspace

_FORMATS = "table, thesis, conll, eraser, label-studio, doccano, prodigy or rationale"
Column = Annotated[str | None, typer.Option(help=f"A column's name, or {NO_COLUMN}.")]


def import_dataset(
    source: Annotated[
        str, typer.Argument(metavar="PATH", help="A file, folder, archive or hub id.")
    ],
    name: Annotated[str, typer.Option(help="The new dataset's name.")],
    format: Annotated[str | None, typer.Option(help=f"If not detected: {_FORMATS}.")] = None,
    split: Annotated[str | None, typer.Option(help="Put every document into this split.")] = None,
    positive: Annotated[str | None, typer.Option(help="The label that becomes 1.")] = None,
    evidence_label: Annotated[
        list[str] | None,
        typer.Option(help="Only spans of this label are evidence. Repeat it for more."),
    ] = None,
    text_column: Column = None,
    label_column: Column = None,
    evidence_column: Column = None,
    id_column: Column = None,
    annotator_column: Column = None,
    repeated: Annotated[
        str, typer.Option(help="A phrase that occurs twice: refuse, first or all.")
    ] = "refuse",
    label_from_evidence: Annotated[
        bool, typer.Option(help="In a file without labels: positive if it has any evidence.")
    ] = True,
    encoding: Annotated[str | None, typer.Option(help="If not UTF-8, UTF-16 or cp1252.")] = None,
    seed: Annotated[int, typer.Option(help="Of the splits that are made.")] = 0,
    replace: Annotated[
        bool, typer.Option("--replace", help="Move a dataset of this name to the trash.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import your own documents. The format and the columns are detected."""
    choices = Choices(
        format=format,
        split=split,
        positive=positive,
        evidence_labels=tuple(evidence_label) if evidence_label else None,
        label_from_evidence=label_from_evidence,
        text_column=text_column,
        label_column=label_column,
        evidence_column=evidence_column,
        id_column=id_column,
        annotator_column=annotator_column,
        repeated=repeated,
        encoding=encoding,
        seed=seed,
    )
    with console.observing() as observer:
        importing.import_dataset(Workspace(), source, name, choices, observer, replacing=replace)
    data.stats(name, as_json)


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
        run = importing.import_predictions(
            workspace,
            rows,
            dataset,
            split,
            observer,
            name=name or file.stem,
            uses_word_labels=supervised,
        )
    console.show_run(run, as_json)
