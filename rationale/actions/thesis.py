"""Give the verdict on each claim of the thesis."""

from dataclasses import dataclass
from typing import Any

from rationale.actions.action import Action
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class JudgeClaims(Action):
    """Give each `claim` of the thesis and of SANA, with its `verdict` from the shipped runs.

    Its `trials` say on which corpora each set-up, and the published values, pass its `test`.
    """

    command = "thesis"

    def run(self, workspace: Workspace, observer: Observer) -> list[dict[str, Any]]:
        from rationale.reports.thesis import claims, verdicts

        rows = []
        for claim in claims.CLAIMS.values():
            trials = [*verdicts.ours(workspace, claim).values(), verdicts.as_published(claim)]
            about = {"claim": claim.title, "verdict": trials[0].headline, "test": claim.test}
            rows.append(about | {"trials": list(map(str, trials)), "limits": claim.limits})
        return rows

    def text(self, workspace: Workspace, result: list[dict[str, Any]]) -> str:
        lines = []
        for row in result:
            lines += [f"{row['claim']}: {row['verdict']}.", f"  It holds if {row['test']}."]
            lines += [f"  {each}" for each in row["trials"]] + [""]
        return "\n".join([*lines, *dict.fromkeys(row["limits"] for row in result)])
