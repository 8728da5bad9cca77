"""`rationale data`: get, describe and export datasets."""

from enum import StrEnum
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, Output, SplitName
from rationale.data.dataset import Dataset
from rationale.data.export import export_dataset, export_documents
from rationale.data.statistics import Statistics
from rationale.errors import RationaleError
from rationale.evaluation.agreement import agreement
from rationale.operations import preparing
from rationale.workspace.workspace import Workspace

data_commands = typer.Typer(help="Get, import, describe and export datasets.", no_args_is_help=True)

_COUNTS = ("documents", "positive", "words", "evidence_words")


class Format(StrEnum):
    THESIS = "thesis"
    RATIONALE = "rationale"


def _open(name: str) -> Dataset:
    workspace = Workspace()
    console.show_licence(workspace, name)
    with console.observing() as observer:
        return workspace.dataset(name, observer.progress)


@data_commands.command()
def get(name: str, as_json: AsJson = False) -> None:
    """Build a corpus from RATIONALE_CORPORA, or else download it from its publisher."""
    stats(name, as_json)


@data_commands.command()
def stats(name: str, as_json: AsJson = False) -> None:
    """Count each split's documents, words and evidence words, and its documents by class."""
    dataset, counts, rows = _open(name), {}, []
    for split, documents in dataset.splits.items():
        statistics = Statistics.of(documents)
        counts[split] = {key: getattr(statistics, key) for key in _COUNTS}
        rows.append({"split": split, **counts[split]})
        if not dataset.task.has_two_classes:
            sizes = statistics.documents_by_label
            by_class = {each: sizes.get(label, 0) for label, each in enumerate(dataset.classes)}
            counts[split]["classes"] = by_class
            del rows[-1]["positive"]
            rows[-1] |= {f"labelled {each}": count for each, count in by_class.items()}
    console.show(counts, rows, as_json)


@data_commands.command()
def export(
    name: str,
    output: Output,
    split: Annotated[
        str | None, typer.Option(help="With --format rationale, all splits unless you name one.")
    ] = None,
    format: Annotated[
        Format,
        typer.Option(help="rationale keeps annotators, spans, metadata and corrections too."),
    ] = Format.THESIS,
) -> None:
    """Write JSON Lines, in the thesis' shape or in Rationale's own."""
    dataset = _open(name)
    if dataset.about.restricted:
        console.say(f"This file will hold text of {dataset.about.title}. {dataset.about.licence}")
    if format == Format.RATIONALE:
        return export_dataset(dataset, [split] if split else list(dataset.splits), output)
    if split is None:
        raise RationaleError(
            "The thesis' shape holds one split. Give --split, or --format rationale."
        )
    if len(dataset.annotators) > 1:
        console.say(
            "The thesis' shape holds the reference alone. --format rationale keeps each annotator."
        )
    return export_documents(dataset.split(split), output, dataset.classes)


@data_commands.command()
def reference(
    name: str, whose: Annotated[str, typer.Argument(help="union, majority or an annotator.")]
) -> None:
    """Choose whose marks are the evidence, for every page, metric and training."""
    Workspace().corrections.choose_reference(_open(name), whose)


@data_commands.command("agreement")
def show_agreement(name: str, split: SplitName = "dev", as_json: AsJson = False) -> None:
    """Print Cohen's κ, Krippendorff's α and pairwise F1 between the annotators."""
    found = agreement(_open(name).split(split))
    if found is None:
        raise RationaleError(f"No {split} document of {name} has two annotators.")
    result = {
        "cohen_kappa": found.kappa,
        "krippendorff_alpha": found.alpha,
        "pairwise_f1": found.f1,
    }
    console.show(result, [result], as_json)


def prepare(name: str) -> None:
    """Fetch a dataset and its runs' encoders, and encode it. A lecture then needs no network."""
    workspace = Workspace()
    console.show_licence(workspace, name)
    with console.observing() as observer:
        preparing.prepare(workspace, name, observer.progress)


def add_commands(app: typer.Typer) -> None:
    app.add_typer(data_commands, name="data")
    app.command()(prepare)
