"""Write the evidence view as a file: one document as a figure, or a whole split as a site."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from rationale import atomic
from rationale.actions import fields
from rationale.actions.action import open_dataset
from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.options import option
from rationale.training.observer import Observer
from rationale.viewer import exports, site
from rationale.viewer.column import check_count
from rationale.viewer.scene import Scene, View
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class _ShowsRuns(fields.TakesRule):
    run_ids: tuple[str, ...] = fields.run_argument("Up to 8 runs of one dataset.")
    split: str = option(help=fields.SPLIT)
    output: Path = option(help=fields.OUTPUT)
    restricted_text: bool = option(False, "Include text that may not be passed on.")

    def open(self, workspace: Workspace, observer: Observer) -> tuple[Dataset, list[Run]]:
        check_count(len(set(self.run_ids)))
        runs = [workspace.runs.open(id) for id in dict.fromkeys(self.run_ids)]
        names = {run.record.dataset_id: run.record.dataset for run in runs}
        if len(names) > 1:
            raise RationaleError(
                f"These runs are of {' and '.join(names.values())}. Choose runs of one dataset."
            )
        return open_dataset(workspace, runs[0].record.dataset_id, observer), runs


@dataclass(frozen=True, kw_only=True)
class WriteFigure(_ShowsRuns):
    """Draw evidence beside the runs' scores. The suffix chooses tex, svg, png, pdf or html."""

    command = "figure"

    document: str = option(help="The document's id.", metavar="ID")
    words: str | None = option(None, "Only these words, as 12-30.", metavar="A-B")
    view: str | None = option(
        None, "By default lanes from three runs on, and else text.", choices=get_args(View)
    )
    of_class: str | None = option(
        None, "Show this class's scores.", flag="--class", metavar="CLASS"
    )

    def run(self, workspace: Workspace, observer: Observer) -> None:
        rule, (dataset, runs) = self.rule, self.open(workspace, observer)
        if self.of_class not in (None, *dataset.classes):
            raise RationaleError(
                f"{dataset.name} has no class {self.of_class}. Choose one of "
                f"{', '.join(dataset.classes)}."
            )
        label = None if self.of_class is None else dataset.classes.index(self.of_class)
        scene = Scene.of(dataset, self.split, self.document, runs, rule, label)
        scene = scene.having(view=self.view or scene.view, selection=self._selection())
        if (licence := exports.needing_consent(scene)) and not self.restricted_text:
            raise RationaleError(
                f"{licence} Choose fewer than {exports.EXCERPT_WORDS} words, or include the text "
                "if only people who accepted its licence will get the figure.",
                "restricted_text",
            )
        for notice in exports.notices(scene, self.output.suffix.lower().removeprefix(".")):
            observer.notice(notice)
        exports.save(scene, self.output)

    def _selection(self) -> tuple[int, int] | None:
        if self.words is None:
            return None
        if (match := re.fullmatch(r"(\d{1,9})-(\d{1,9})", self.words.strip())) is None:
            message = f"The words cannot be {self.words}. Give the first and the last, as 12-30."
            raise RationaleError(message, "words")
        return int(match[1]) - 1, int(match[2])


@dataclass(frozen=True, kw_only=True)
class WriteSite(_ShowsRuns):
    """Write a whole split with these runs as one HTML file, which needs no Python or network."""

    command = "site"

    notes: bool = option(False, "Include your notes on this split.", flag="--notes/--no-notes")

    def run(self, workspace: Workspace, observer: Observer) -> None:
        rule, output = self.rule, self.output
        if output.suffix.lower() not in (".html", ".htm"):
            raise RationaleError(f"A site is a web page, so end the name {output.name} in .html.")
        dataset, runs = self.open(workspace, observer)
        if (licence := exports.licence_notice(dataset.about)) and not self.restricted_text:
            raise RationaleError(
                f"{licence} Include it if only people who accepted its licence will get the site.",
                "restricted_text",
            )
        notes = site.notes_on(workspace, dataset, self.split) if self.notes else []
        atomic.write_text(output, site.page(dataset, self.split, runs, rule, notes))
        observer.say(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB; notes: {len(notes)}).")
