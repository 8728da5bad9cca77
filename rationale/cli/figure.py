"""`rationale figure` and `rationale site`: the evidence view as a file."""

import re
from enum import StrEnum
from typing import Annotated

import typer

from rationale import atomic
from rationale.cli import console
from rationale.cli.console import Output, SplitName
from rationale.cli.evaluation import Threshold, TopK, chosen_rule
from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.viewer import exports
from rationale.viewer import site as sites
from rationale.viewer.column import check_count
from rationale.viewer.scene import Scene
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

RunIds = Annotated[list[str], typer.Argument(metavar="RUN...", help="Up to 8 runs of one dataset.")]
RestrictedText = Annotated[
    bool, typer.Option("--restricted-text", help="Include text that may not be passed on.")
]


class View(StrEnum):
    TEXT = "text"
    SCORES = "scores"
    TABLE = "table"


def figure(
    ids: RunIds,
    split: SplitName,
    document: Annotated[str, typer.Option(help="The document's id.")],
    output: Output,
    words: Annotated[str | None, typer.Option(help="Only these words, as 12-30.")] = None,
    view: Annotated[View, typer.Option(help="table is the thesis' figure.")] = View.TEXT,
    threshold: Threshold = None,
    top_k: TopK = None,
    of_class: Annotated[
        str | None, typer.Option("--class", help="Show the scores for the class of this name.")
    ] = None,
    restricted_text: RestrictedText = False,
) -> None:
    """Draw evidence beside the runs' scores. The suffix chooses tex, svg, png, pdf or html."""
    rule = chosen_rule(threshold, top_k)
    dataset, runs = _open(Workspace(), ids)
    if of_class is not None and of_class not in dataset.classes:
        raise RationaleError(
            f"{dataset.name} has no class {of_class}. Choose one of {', '.join(dataset.classes)}."
        )
    label = None if of_class is None else dataset.classes.index(of_class)
    scene = Scene.of(dataset, split, document, runs, rule, label)
    scene = scene.having(view=view.value, selection=_selection(words))
    if (licence := exports.needing_consent(scene)) and not restricted_text:
        raise RationaleError(
            f"{licence} Choose fewer than {exports.EXCERPT_WORDS} words with --words, or add "
            "--restricted-text if only people who accepted its licence will get the figure."
        )
    for notice in exports.notices(scene, output.suffix.lower().removeprefix(".")):
        console.say(notice)
    exports.save(scene, output)


def site(
    ids: RunIds,
    split: SplitName,
    output: Output,
    threshold: Threshold = None,
    top_k: TopK = None,
    notes: Annotated[bool, typer.Option(help="Include your notes on this split.")] = False,
    restricted_text: RestrictedText = False,
) -> None:
    """Write a whole split with these runs as one HTML file, which needs no Python or network."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise RationaleError(f"A site is a web page, so end the name {output.name} in .html.")
    workspace, rule = Workspace(), chosen_rule(threshold, top_k)
    dataset, runs = _open(workspace, ids)
    if (licence := sites.licence_notice(dataset.about)) and not restricted_text:
        raise RationaleError(
            f"{licence} Add --restricted-text if only people who accepted its licence will get "
            "the site."
        )
    chosen = sites.notes_on(workspace, dataset, split) if notes else []
    atomic.write_text(output, sites.page(dataset, split, runs, rule, chosen))
    console.say(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB; notes: {len(chosen)}).")


def _open(workspace: Workspace, ids: list[str]) -> tuple[Dataset, list[Run]]:
    check_count(len(set(ids)))
    runs = [workspace.runs.open(id) for id in dict.fromkeys(ids)]
    names = {run.record.dataset_id: run.record.dataset for run in runs}
    if len(names) > 1:
        raise RationaleError(
            f"These runs are of {' and '.join(names.values())}. Choose runs of one dataset."
        )
    console.show_licence(workspace, runs[0].record.dataset_id)
    return workspace.dataset(runs[0].record.dataset_id), runs


def _selection(words: str | None) -> tuple[int, int] | None:
    if words is None:
        return None
    if (match := re.fullmatch(r"(\d{1,9})-(\d{1,9})", words.strip())) is None:
        raise RationaleError(f"--words cannot be {words}. Give the first and the last, as 12-30.")
    return int(match[1]) - 1, int(match[2])


def add_commands(app: typer.Typer) -> None:
    app.command()(figure)
    app.command()(site)
