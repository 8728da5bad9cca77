"""What the commands share: results on stdout, and everything else on stderr."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from rationale.data.corpora import CORPORA
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on stdout.")]
SplitName = Annotated[str, typer.Option("--split", help="train, dev or test.")]
Output = Annotated[Path, typer.Option("--output", help="The file to write.", dir_okay=False)]
RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, from: rationale runs")]

DatasetName = Annotated[str, typer.Option("--dataset", help="A dataset's name.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any option from: rationale variants VARIANT"),
]

Row = Mapping[str, object]


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def show(result: object, rows: Sequence[Row], as_json: bool) -> None:
    """Print the result as JSON, or the rows as a table."""
    if as_json:
        print(json.dumps(result))
    elif rows:
        table = [list(rows[0]), *([cell(value) for value in row.values()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for line in table:
            print("  ".join(map(str.ljust, line, widths)).rstrip())


def cell(value: object) -> str:
    return "-" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def show_run(run: Run, as_json: bool) -> None:
    show(run.record.summary(), [run.record.summary()], as_json)


def show_licence(workspace: Workspace, dataset: str | None) -> None:
    """Print a corpus' credit and licence, if it is about to be fetched."""
    if dataset in CORPORA and dataset not in workspace.datasets:
        about = CORPORA[dataset].about
        say(f"{about.title}: {about.credit}. {about.licence}")


def pairs(assignments: Sequence[str] | None, *, as_written: bool = False) -> dict[str, str]:
    for assignment in assignments or ():
        if "=" not in assignment:
            raise RationaleError(f"{assignment} has no value. Write it as NAME=VALUE.")
    parts = (assignment.partition("=") for assignment in assignments or ())
    return {n.strip() if as_written else n.strip().replace("-", "_"): v for n, _, v in parts}


@contextmanager
def observing() -> Iterator[Observer]:
    """Yield an observer that prints a progress bar on a terminal, and each stage and epoch."""
    shape = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(bar_format=shape, leave=False, disable=None, total=1) as bar:
        current = None

        def progress(stage: str, done: float, total: float) -> None:
            nonlocal current
            if stage != current:
                current = stage
                bar.reset(total or 1)
                (say if bar.disable else bar.set_description_str)(stage)
            bar.update(done - bar.n)

        def epoch(history: Sequence[Epoch], system: object) -> None:
            last = history[-1]
            say(
                f"Epoch {last.number}: loss {last.train_loss:.3f}, dev loss {last.dev_loss:.3f}, "
                f"dev document F1 {cell(last.dev_document_f1)}, dev MAP {cell(last.dev_map)}"
            )

        yield Observer(progress=progress, epoch=epoch, notice=say)
