"""`rationale data import`: bring a user's own documents in."""

from typing import Annotated

import typer

from rationale.cli import console, data
from rationale.cli.console import AsJson
from rationale.data.importers.choices import EACH_ROW, EMPTY_CELLS, NO_COLUMN, Choices
from rationale.data.importers.evidence.forms import FORMS
from rationale.data.importers.reading import FORMATS
from rationale.operations import dataset_import
from rationale.workspace.workspace import Workspace

Column = Annotated[str | None, typer.Option(help=f"A column's name, or {NO_COLUMN}.")]
Columns = Annotated[
    str | None,
    typer.Option(help=f"A column's name, one for each annotator with commas, or {NO_COLUMN}."),
]


def import_dataset(
    source: Annotated[
        str, typer.Argument(metavar="PATH", help="A file, folder, archive or hub id.")
    ],
    name: Annotated[str, typer.Option(help="The new dataset's name.")],
    format: Annotated[
        str | None, typer.Option(help=f"If not detected: {', '.join(FORMATS)}.")
    ] = None,
    split: Annotated[str | None, typer.Option(help="Put every document into this split.")] = None,
    split_of: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART=SPLIT",
            help=f"The split of a part such as eval, or {NO_COLUMN}. Repeat it for more.",
        ),
    ] = None,
    positive: Annotated[
        str | None,
        typer.Option(help="The label that stands against all others. Without it, each is a class."),
    ] = None,
    negative: Annotated[
        list[str] | None,
        typer.Option(help="Only this label stands against the positive one. Repeat it for more."),
    ] = None,
    evidence_class: Annotated[
        list[str] | None,
        typer.Option(help="A class whose documents hold evidence. Repeat it for more."),
    ] = None,
    empty_cells: Annotated[
        str | None,
        typer.Option(help=f"What an empty cell of evidence means: {' or '.join(EMPTY_CELLS)}."),
    ] = None,
    evidence_label: Annotated[
        list[str] | None,
        typer.Option(help="Only spans of this label are evidence. Repeat it for more."),
    ] = None,
    text_column: Column = None,
    query_column: Annotated[
        str | None,
        typer.Option(
            help=f"A premise, claim or question that is read with the text, or {NO_COLUMN}."
        ),
    ] = None,
    label_column: Columns = None,
    evidence_column: Columns = None,
    query_evidence_column: Columns = None,
    evidence_form: Annotated[
        str | None, typer.Option(help=f"How the evidence is written: {', '.join(FORMS)}.")
    ] = None,
    id_column: Column = None,
    annotator_column: Annotated[
        str | None,
        typer.Option(help=f"A column's name, {EACH_ROW} for a row each, or {NO_COLUMN}."),
    ] = None,
    repeated: Annotated[
        str, typer.Option(help="A phrase that occurs twice: refuse, first or all.")
    ] = "refuse",
    label_from_evidence: Annotated[
        bool, typer.Option(help="In a file without labels: positive if it has any evidence.")
    ] = True,
    encoding: Annotated[str | None, typer.Option(help="If not UTF-8, UTF-16 or cp1252.")] = None,
    seed: Annotated[int, typer.Option(help="The seed for drawing missing splits.")] = 0,
    replace: Annotated[
        bool, typer.Option("--replace", help="Move a dataset of this name to the trash.")
    ] = False,
    trash_marks: Annotated[
        bool,
        typer.Option("--trash-marks", help="Replace it even with your corrections or annotations."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import your own documents. The format and the columns are found from the content."""
    choices = Choices(
        format=format,
        split=split,
        split_of=tuple(split_of or ()),
        positive=positive,
        negative=tuple(negative) if negative else None,
        evidence_classes=tuple(evidence_class) if evidence_class else None,
        empty_cells=empty_cells,
        evidence_labels=tuple(evidence_label) if evidence_label else None,
        label_from_evidence=label_from_evidence,
        text_column=text_column,
        query_column=query_column,
        label_column=label_column,
        evidence_column=evidence_column,
        query_evidence_column=query_evidence_column,
        evidence_form=evidence_form,
        id_column=id_column,
        annotator_column=annotator_column,
        repeated=repeated,
        encoding=encoding,
        seed=seed,
    )
    with console.observing() as observer:
        dataset_import.import_dataset(
            Workspace(), source, name, choices, observer, replacing=replace, trash_marks=trash_marks
        )
    data.stats(name, as_json)


def add_commands(app: typer.Typer) -> None:
    data.data_commands.command("import")(import_dataset)
