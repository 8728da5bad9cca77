"""`rationale data`: get, describe and export datasets."""

from dataclasses import asdict

import typer

from rationale.cli import console
from rationale.cli.console import AsJson, Output, SplitName
from rationale.data.dataset import Dataset
from rationale.data.export import export_documents
from rationale.data.statistics import Statistics
from rationale.jobs import preparing
from rationale.workspace.workspace import Workspace

app = typer.Typer(help="Get, describe and export datasets.", no_args_is_help=True)

_COUNTS = ("documents", "positive", "words", "evidence_words")


def _open(name: str) -> Dataset:
    workspace = Workspace()
    console.show_licence(workspace, name)
    with console.observing() as observer:
        return workspace.dataset(name, observer.progress)


@app.command()
def get(name: str, as_json: AsJson = False) -> None:
    """Build a corpus from RATIONALE_CORPORA, or else download it from its publisher."""
    stats(name, as_json)


@app.command()
def stats(name: str, as_json: AsJson = False) -> None:
    """Count each split's documents, positive documents, words and evidence words."""
    counts = {}
    for split, documents in _open(name).splits.items():
        statistics = asdict(Statistics.of(documents.documents))
        counts[split] = {key: statistics[key] for key in _COUNTS}
    console.show(counts, [{"split": split, **row} for split, row in counts.items()], as_json)


@app.command()
def export(name: str, split: SplitName, output: Output) -> None:
    """Write a split as JSON Lines, in the thesis' shape."""
    dataset = _open(name)
    if dataset.about.restricted:
        console.say(f"This file will hold text of {dataset.about.title}. {dataset.about.licence}")
    export_documents(dataset.split(split), output)


def prepare(name: str) -> None:
    """Fetch a dataset and its runs' encoders, and encode it. A lecture then needs no network."""
    workspace = Workspace()
    console.show_licence(workspace, name)
    with console.observing() as observer:
        preparing.prepare(workspace, name, observer.progress)
