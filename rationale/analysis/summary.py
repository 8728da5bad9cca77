"""All that is found out about some runs on one split, each part when it is first asked for."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rationale.analysis import findings, kinds, suspects
from rationale.analysis.analysed import Analysed
from rationale.analysis.changes import Changes
from rationale.analysis.findings import Finding, Systems
from rationale.analysis.kinds import RunErrors
from rationale.analysis.shortcuts import Reliance, Shortcut, find_shortcuts, relies_on
from rationale.analysis.suspects import Suspect
from rationale.wording import plural
from rationale.workspace.run import Run

if TYPE_CHECKING:
    from pandas import DataFrame

_ENOUGH_DOCUMENTS = 30  # with fewer, a finding must hold in nearly every one
_MOST_SHORTCUTS = 2  # among the findings. Of those that are only possible, one is enough.


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    scored: Analysed
    titles: Mapping[str, str]  # by run id
    systems: Systems  # the runs, with the seeds of one system together
    changes: Changes | None = None  # from the first run to the second, if they were compared

    def __repr__(self) -> str:
        return "\n".join(map(str, self.findings)) or self.why_none

    @cached_property
    def findings(self) -> list[Finding]:
        sure = [each for each in self.shortcuts if not each.possible]
        told = sure[:_MOST_SHORTCUTS] or self.shortcuts[:1]
        first = [findings.of_shortcut(self.scored, each, self.titles) for each in told]
        return [*first, *findings.find(self.scored, self.systems, self.titles)][: findings.MOST]

    @property
    def why_none(self) -> str:
        """The sentence to show in place of findings."""
        alone = "Analyse one alone to compare it with people."
        count = len(self.scored.words.documents)
        if len(self.scored.runs) > len(self.systems) == 1:
            return f"No findings: these runs are seeds of one system. {alone}"
        if count < _ENOUGH_DOCUMENTS:
            return (
                f"No findings: on only {plural(count, 'document')}, even a large difference may be "
                "chance. Choose a larger split or dataset."
            )
        if len(self.scored.runs) == 1:
            return "No findings: nothing in this run stands out beyond chance."
        return f"No findings: these runs show no clear difference. {alone}"

    @cached_property
    def people(self) -> RunErrors:
        return kinds.of_people(self.scored)

    @cached_property
    def runs(self) -> dict[str, RunErrors]:
        return {run.id: kinds.of_run(self.scored, run) for run in self.scored.runs}

    @cached_property
    def relies_on(self) -> dict[str, list[Reliance]]:
        return {run.id: self._relies_on(run) for run in self.scored.runs}

    def _relies_on(self, run: Run) -> list[Reliance]:
        scored = self.scored.without_budget()
        documents = list(scored.documents.values())
        predictions = [scored.prediction(run, each.id) for each in documents]
        return relies_on(documents, predictions, lambda d, p: scored.rule_for(run, d.id).mark(p))

    @property
    def shortcuts(self) -> list[Shortcut]:
        return find_shortcuts(self.scored.dataset)

    @cached_property
    def suspected(self) -> list[Suspect]:
        return suspects.unmarked(self.scored)

    def plain(self) -> dict[str, Any]:
        """Return it as `rationale analyse --json` prints it."""
        runs = [
            {"id": id, **asdict(each), "relies_on": list(map(self._named, self.relies_on[id]))}
            for id, each in self.runs.items()
        ]
        return {
            "findings": list(map(str, self.findings)),
            "finding_details": list(map(asdict, self.findings)),
            "documents": len(self.scored.documents),
            "people": asdict(self.people),
            "runs": runs,
            "shortcuts": list(map(self._named, self.shortcuts)),
            "suspected": list(map(asdict, self.suspected)),
            "changes": self.changes and self.changes.plain(),
        }

    def _named(self, found: Reliance | Shortcut) -> dict[str, Any]:
        name = self.scored.dataset.classes[found.label]
        return {"phrase": found.phrase, "class": name, "share": found.share} | asdict(found)

    @cached_property
    def frames(self) -> dict[str, "DataFrame"]:
        """A data frame for each part, by the names that `plain` uses."""
        import pandas as pd

        plain = self.plain()
        runs = pd.DataFrame(plain["runs"]).drop(columns=["errors", "relies_on"])
        rows = {name: plain[name] for name in ("shortcuts", "suspected")}
        rows["findings"] = plain["finding_details"]
        rows["changes"] = plain["changes"]["counts"] if self.changes else []
        for name in ("errors", "relies_on"):
            rows[name] = [{"run": run["id"], **row} for run in plain["runs"] for row in run[name]]
        return {"runs": runs} | {name: pd.DataFrame(each) for name, each in rows.items()}
