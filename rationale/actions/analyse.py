"""Say what kinds of mistake runs make, and what they rely on."""

from dataclasses import dataclass, replace
from pathlib import Path

from rationale.actions import fields, results, tags
from rationale.actions.action import open_dataset
from rationale.analysis.analysed import QUERY, Analysed
from rationale.analysis.changes import Changes
from rationale.analysis.findings import percent
from rationale.analysis.summary import Analysis
from rationale.errors import RationaleError
from rationale.evaluation.rules import AS_MANY, Rule
from rationale.options import option
from rationale.training.observer import Observer
from rationale.wording import plural
from rationale.workspace import current_metrics
from rationale.workspace.workspace import Workspace

_SUSPECTS_SHOWN = 5
_PHRASES_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class Analyse(fields.TakesRule):
    """Give the findings, the kinds of error, any shortcuts and the suspected annotation gaps.

    All runs are measured on the documents that each of them scored. Of two runs, it also says
    what changed from the first to the second.
    """

    command = "analyse"

    run_ids: tuple[str, ...] = fields.run_argument("Runs on one dataset.")
    split: str = option("dev", fields.SPLIT)
    as_many_as_people: bool = option(False, fields.AS_MANY)
    query: bool = option(False, "Judge the words of the query, and not those of the text.")
    reviewed: bool = tags.with_reviewed()
    output: Path | None = option(None, "Also write a report: a .html, .md or .tex file.")
    restricted_text: bool = option(False, "Let the report quote text that may not be passed on.")

    @property
    def rule(self) -> Rule | None:
        if self.as_many_as_people and super().rule:
            raise RationaleError("Give one cut-off, not two.", "as_many_as_people")
        return AS_MANY if self.as_many_as_people else super().rule

    def run(self, workspace: Workspace, observer: Observer) -> Analysis:
        from rationale.reports import analysed
        from rationale.viewer.exports import findings

        workspace = workspace.reviewed if self.reviewed else workspace
        scored = self._scored(workspace, observer)
        found = analysed.analysis(scored)
        for run in scored.runs:
            for notice in current_metrics.notices(run, scored.dataset, self.split, self.rule):
                observer.notice(f"{found.titles[run.id]}: {notice}")
        if len(scored.runs) == 2:
            found = replace(found, changes=analysed.changes(workspace, scored, *scored.runs))
        if self.output:
            for notice in findings.save(found, self.output, self.restricted_text):
                observer.notice(notice)
            observer.say(f"Wrote {self.output}.")
        return found

    def _scored(self, workspace: Workspace, observer: Observer) -> Analysed:
        runs = tuple(dict.fromkeys(map(workspace.runs.open, self.run_ids)))
        if len({run.record.dataset_id for run in runs}) != 1:
            raise RationaleError("Give one run or more, all on the same dataset.")
        dataset = open_dataset(workspace, runs[0].record.dataset_id, observer)
        if self.query and not dataset.task.has_query:
            raise RationaleError(f"{dataset.name} has no queries. Judge its texts.", "query")
        scored = Analysed(dataset, self.split, self.rule, runs, QUERY if self.query else 0)
        if not scored.documents:
            raise RationaleError("These runs have scored no document in common. Give fewer.")
        if self.as_many_as_people and not scored.words.evidence.any():
            raise RationaleError(
                f"Nobody has marked evidence in the {self.split} split. Give a top k.", "top_k"
            )
        for run in scored.scoring():
            current_metrics.check_rule(run, self.rule or run.record.rule)
            if not scored.can_mark(run):
                raise RationaleError(
                    f"The threshold of {run.id} was chosen on {self.split}, which has too few "
                    "documents with evidence to hold one out. Give a cut-off, or the test split.",
                    "split",
                )
        return scored

    def text(self, workspace: Workspace, result: Analysis) -> str:
        from rationale.reports.analysed import kinds_table

        findings = [
            "\n    ".join([f"{number}. {each}", *map(str, each.examples)])
            for number, each in enumerate(result.findings, 1)
        ]
        table = kinds_table(result)
        parts = ["\n".join(findings) or result.why_none]
        if len(table.headings) > 1:
            parts.append(f"{table.caption}\n{results.table(table.texts())}")
        for id, phrases in result.relies_on.items():
            classes = result.scored.dataset.classes
            lines = [f"{e.phrase} ({classes[e.label]}): {percent(e.share)}" for e in phrases]
            heading = f"The phrases that take most of the marks of {result.titles[id]}:"
            parts.append("\n    ".join([heading, *lines[:_PHRASES_SHOWN]]) if lines else "")
        if suspects := result.suspected:
            count = plural(len(suspects), "span")
            heading = f"Most runs mark {count} that people did not. The likeliest gaps:"
            parts.append("\n    ".join([heading, *map(str, suspects[:_SUSPECTS_SHOWN])]))
        if result.changes:
            parts.append(_changes(result.changes))
        return "\n\n".join(filter(None, parts))


def _changes(changes: Changes) -> str:
    differing = (changes.settings | changes.data).items()
    settings = ({"differs": name, "first": old, "second": new} for name, (old, new) in differing)
    counts = (
        {
            "From the first run to the second": each.title,
            "count": each.count,
            "between seeds": each.among_seeds and "{} to {}".format(*each.among_seeds),
        }
        for each in changes.counts
    )
    return "\n\n".join(filter(None, map(results.table, (settings, counts))))
