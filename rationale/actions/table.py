"""Write a table of results for a paper."""

from dataclasses import dataclass
from pathlib import Path

from rationale import atomic
from rationale.actions import fields, tags
from rationale.actions.action import Action, open_dataset
from rationale.errors import RationaleError
from rationale.evaluation.rules import AS_MANY
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class WriteTable(Action):
    """Write the table that a paper prints: mean ± deviation, the best in bold, and tests."""

    command = "table"

    run_ids: tuple[str, ...] = fields.run_argument("Each run stands for its seeds.")
    output: Path = option(help="A .tex, .md or .csv file.")
    split: str = option("test", fields.SPLIT)
    metric: tuple[str, ...] = option((), "A metric's name, as in evaluate, or several with commas.")
    baseline: str | None = option(
        None, "The run that the others are tested against, or none. By default the first."
    )
    trivial: bool = option(False, "Add the trivial baselines.")
    published: bool = option(False, "Add published values.")
    as_many_as_people: bool = option(False, fields.AS_MANY)
    shared_documents: bool = option(False, "Count only the documents that all the runs scored.")
    reviewed: bool = tags.with_reviewed()
    bibtex: Path | None = option(None, "Also write the references to this file.")

    def run(self, workspace: Workspace, observer: Observer) -> None:
        from rationale.reports import citations, paper, results, typesetting

        if (suffix := self.output.suffix.lower()) not in typesetting.FORMATS:
            endings = ", ".join(typesetting.FORMATS)
            raise RationaleError(f"{self.output.name} must end in one of {endings}.")
        if (self.as_many_as_people or self.shared_documents) and (self.trivial or self.published):
            raise RationaleError(
                "Baselines and published values cannot be held to a budget or to shared documents. "
                "Leave them out.",
                "trivial" if self.trivial else "published",
            )
        workspace = workspace.reviewed if self.reviewed else workspace
        runs = [workspace.runs.open(id) for id in self.run_ids]
        for run in runs if self.as_many_as_people else ():
            open_dataset(workspace, run.record.dataset_id, observer)
        against, names = self.baseline or self.run_ids[0], fields.with_commas(self.metric)
        found = paper.of_runs(
            workspace,
            runs,
            split=self.split,
            metrics=names,
            baseline=None if against == "none" else workspace.runs.open(against),
            trivial=self.trivial,
            published=self.published,
            rule=AS_MANY if self.as_many_as_people else None,
            shared=self.shared_documents,
        )
        if lacking := ", ".join(name for name in names if name not in results.metrics_of(found)):
            observer.notice(f"None of these runs has {lacking}, so the table leaves it out.")
        table = paper.table(found)
        with atomic.writing(self.output) as draft:
            draft.write_bytes(typesetting.file(table, suffix))
        if self.bibtex:
            atomic.write_text(self.bibtex, citations.bibtex(found))
        for note in table.notes:
            observer.say(note)
        observer.say(f"Wrote {self.output}.")
