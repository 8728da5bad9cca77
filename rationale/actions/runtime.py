"""Show the shipped measurements of fine-tuning."""

from dataclasses import dataclass

from rationale.actions.action import Action
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Runtime(Action):
    """Give the seconds that an epoch of fine-tuning takes, beside the thesis' Table 6.12."""

    command = "runtime"

    by_length: bool = option(False, "Give the seconds for one document of each length instead.")

    def run(self, workspace: Workspace, observer: Observer) -> list[dict[str, object]]:
        from rationale.reports import runtime

        observer.say(runtime.caption())
        return runtime.of_lengths() if self.by_length else runtime.of_corpora()
