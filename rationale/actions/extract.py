"""Turn new texts into a spreadsheet of the phrases that a run marks."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rationale import access, atomic
from rationale.actions import console, fields
from rationale.data.new_texts import TextColumns
from rationale.data.tables.files import File, list_files
from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.options import as_keywords, filled, option
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, kw_only=True)
class Extract(TextColumns, fields.TakesRule):
    """Write a row for each phrase that a run marks in texts that are in no dataset.

    A row has `id`, `label`, `probability`, `phrase`, `start` and `end` in characters of the given
    text, and `score`. A text with no mark keeps one row.
    """

    command = "extract"

    run_id: str = fields.run_argument()
    file: Path = option(help="A table, or a .txt file with a text a line.", positional=True)
    output: Path = option(help="A .csv, .xlsx or .jsonl file.")

    def run(self, workspace: Workspace, observer: Observer) -> dict[str, Any]:
        from rationale.operations.extracting import extract
        from rationale.reports.spreadsheets import WRITERS

        access.require_writing("Extracting from a file")
        if (write := WRITERS.get(self.output.suffix.lower())) is None:
            raise RationaleError(f"{self.output.name} must end in one of {', '.join(WRITERS)}.")
        file = _only_file(self.file)
        if self.output.exists() and self.output.samefile(self.file):
            raise RationaleError(f"{self.output} holds the texts. Choose another name.", "output")
        run = workspace.runs.open(self.run_id)
        with atomic.writing(self.output) as draft:  # so that a bad folder shows before the work
            rows = extract(workspace, run, file, self, self.rule, observer)
            draft.write_bytes(write(rows))
        counts = {"texts": rows["id"].nunique(), "phrases": int(rows["phrase"].count())}
        return counts | {"output": str(self.output)}


def _only_file(path: Path) -> File:
    file, *others = list_files(path, str(path))
    if others:
        raise RationaleError(f"{path} holds several files. Give one of them.")
    return file


def in_python(run: Run, texts: object, rule: Rule | None, columns: dict[str, str]) -> "DataFrame":
    """Return the rows as a data frame, for `Run.extract`."""
    from rationale.operations.extracting import extract

    with Extract.naming_options(as_keywords), console.in_python() as observer:
        # Path.is_file would fail on a text that is too long to be a name.
        if isinstance(texts, str | Path) and os.path.isfile(texts):  # noqa: PTH113
            texts = _only_file(Path(texts))
        chosen = filled(TextColumns, columns)
        return extract(Workspace(run.home), run, texts, chosen, rule, observer)
