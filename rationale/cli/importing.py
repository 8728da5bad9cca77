"""The commands that bring datasets and predictions in."""

from typing import Annotated

import typer

from rationale.cli import console, data
from rationale.cli.console import AsJson
from rationale.data.importers.choices import NO_COLUMN, Choices
from rationale.operations import dataset_import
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
        dataset_import.import_dataset(
            Workspace(), source, name, choices, observer, replacing=replace
        )
    data.stats(name, as_json)
