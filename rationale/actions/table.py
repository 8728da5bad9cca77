"""Write a table of results for a paper."""

from dataclasses import dataclass
from pathlib import Path

from rationale import atomic
from rationale.actions import fields
from rationale.actions.action import Action
from rationale.errors import RationaleError
from rationale.evaluation.glossary import METRICS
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
    bibtex: Path | None = option(None, "Also write the references to this file.")

    def run(self, workspace: Workspace, observer: Observer) -> None:
        from rationale.reports import citations, comparison, paper

        ids, split, names = self.run_ids, self.split, fields.with_commas(self.metric)
        if (suffix := self.output.suffix.lower()) not in paper.FORMATS:
            raise RationaleError(
                f"{self.output.name} must end in one of {', '.join(paper.FORMATS)}."
            )
        if unknown := [name for name in names if name not in METRICS]:
            raise RationaleError(
                f"There is no metric {unknown[0]}. Choose from {', '.join(METRICS)}."
            )
        against = None if self.baseline == "none" else self.baseline or ids[0]
        runs = [workspace.runs.open(id) for id in [*ids, *filter(None, [against])]]
        systems = comparison.of_runs(workspace, runs, split)
        found = comparison.Comparison.of(workspace, systems, split, names or paper.DEFAULT_METRICS)
        if not found.metrics:
            raise RationaleError(f"None of these runs has any of these metrics on {split}.")
        if lacking := ", ".join(name for name in names if name not in found.metrics):
            observer.notice(f"None of these runs has {lacking}, so the table leaves it out.")
        homes = (each for each in systems if against in each.run_ids and len(systems) > 1)
        kept = found.keeping(trivial=self.trivial, published=self.published)
        made = paper.Paper.of(kept, next(homes, None))
        with atomic.writing(self.output) as draft:
            draft.write_bytes(made.file(suffix))
        if self.bibtex:
            references = citations.bibtex(made.comparison, corrected_by_holm=bool(made.tests))
            atomic.write_text(self.bibtex, references)
        for note in made.table().notes:
            observer.say(note)
        observer.say(f"Wrote {self.output}.")
