"""All that is found out about some runs on one split, each part when it is first asked for."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from rationale.analysis import findings, kinds, suspects
from rationale.analysis.analysed import Analysed
from rationale.analysis.changes import Changes
from rationale.analysis.findings import Finding, Systems
from rationale.analysis.kinds import RunErrors
from rationale.analysis.suspects import Suspect


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    scored: Analysed
    titles: Mapping[str, str]  # by run id
    systems: Systems  # the runs, with the seeds of one system together
    changes: Changes | None = None  # from the first run to the second, if they were compared

    @cached_property
    def findings(self) -> list[Finding]:
        return findings.find(self.scored, self.systems, self.titles)

    @property
    def why_none(self) -> str:
        """The sentence to show in place of findings."""
        if len(self.scored.runs) == 1:
            return "Nothing in this run stands out beyond chance."
        alike = "are seeds of one system" if len(self.systems) == 1 else "differ only by chance"
        return f"No findings: these runs {alike}. Analyse one alone to compare it with people."

    @cached_property
    def people(self) -> RunErrors:
        return kinds.of_people(self.scored)

    @cached_property
    def runs(self) -> dict[str, RunErrors]:
        return {run.id: kinds.of_run(self.scored, run) for run in self.scored.runs}

    @cached_property
    def relies_on(self) -> dict[str, list[Any]]:
        return {run.id: [] for run in self.scored.runs}

    @cached_property
    def shortcuts(self) -> list[Any]:
        return []

    @cached_property
    def suspected(self) -> list[Suspect]:
        return suspects.unmarked(self.scored)

    def plain(self) -> dict[str, Any]:
        """Return it as `rationale analyse --json` prints it."""
        return {
            "findings": list(map(str, self.findings)),
            "runs": [{"id": id, **asdict(each)} for id, each in self.runs.items()],
            "suspected": list(map(asdict, self.suspected)),
        }
