"""`rationale figure`: the evidence view as a file."""

import re
from enum import StrEnum
from typing import Annotated

import typer

from rationale.cli import console
from rationale.cli.console import Output, SplitName
from rationale.cli.evaluation import Threshold, TopK, chosen_rule
from rationale.errors import RationaleError
from rationale.viewer import exports
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace


class View(StrEnum):
    TEXT = "text"
    SCORES = "scores"
    TABLE = "table"


def figure(
    ids: Annotated[list[str], typer.Argument(metavar="RUN...", help="Runs of one dataset.")],
    split: SplitName,
    document: Annotated[str, typer.Option(help="The document's id.")],
    output: Output,
    words: Annotated[str | None, typer.Option(help="Only these words, as 12-30.")] = None,
    view: Annotated[View, typer.Option(help="table is the thesis' figure.")] = View.TEXT,
    threshold: Threshold = None,
    top_k: TopK = None,
) -> None:
    """Draw evidence beside the runs' scores. The suffix chooses tex, svg, png, pdf or html."""
    workspace, rule = Workspace(), chosen_rule(threshold, top_k)
    runs = [workspace.runs.open(id) for id in ids]
    names = sorted({run.record.dataset for run in runs})
    if len(names) > 1:
        raise RationaleError(
            f"These runs are of {' and '.join(names)}. Choose runs of one dataset."
        )
    console.show_licence(workspace, names[0])
    scene = Scene.of(workspace.dataset(names[0]), split, document, runs)
    scene = scene.having(rule=rule, view=view.value, selection=_selection(words))
    for notice in exports.notices(scene, output.suffix.lower().removeprefix(".")):
        console.say(notice)
    exports.save(scene, output)


def _selection(words: str | None) -> tuple[int, int] | None:
    if words is None:
        return None
    if (match := re.fullmatch(r"(\d{1,9})-(\d{1,9})", words.strip())) is None:
        raise RationaleError(f"--words cannot be {words}. Give the first and the last, as 12-30.")
    return int(match[1]) - 1, int(match[2])


def add_commands(app: typer.Typer) -> None:
    app.command()(figure)
