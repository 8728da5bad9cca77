"""Ask a language model for its own rationales."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rationale import locations
from rationale.actions import fields, results
from rationale.actions.action import CONSENT, LongAction, state_licence
from rationale.data.decoding import open_text
from rationale.errors import RationaleError
from rationale.jobs.queue import ASKING
from rationale.operations import asking
from rationale.options import option
from rationale.systems.language_model import key
from rationale.systems.language_model.settings import Asking
from rationale.training.observer import Observer
from rationale.workspace.stored import read_bytes
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Ask(LongAction):
    """Ask an OpenAI-compatible server for each document's class and quotes, and give the run."""

    command = ASKING
    settings = Asking

    dataset: str = option(help=fields.DATASET)
    split: str = option(help=fields.SPLIT)
    url: str = option(
        help=f"Such as http://localhost:8000/v1. Any key comes from {key.VARIABLE}.",
        label="Server address",
    )
    model: str = option(help="The model's name, as the server calls it.")
    documents: int = option(0, "Only so many, drawn across the classes. 0 takes all.")
    samples: int = option(1, "Several answers each give graded scores.")
    examples: int = option(0, "Annotated documents of train to show first.", rare=True)
    prompt: str = option("", "The prompt, with {text}, {query} and {classes}.", rare=True)
    template: Path | None = option(None, "A file with the prompt.", rare=True)
    seed: int = option(0, "Another seed draws new samples.", rare=True)
    options: dict[str, str] = fields.settings("An option of the requests.")
    dry_run: bool = option(False, "Give the prompt, and send nothing.")
    yes: bool = option(False, "Let the text leave this machine.")

    @property
    def is_preview(self) -> bool:
        return self.dry_run

    def _prompt(self) -> str:
        if self.template is None:
            return self.prompt
        if not (path := locations.typed(self.template)).is_file():
            raise RationaleError(f"There is no file {self.template}.", "template")
        text = open_text(read_bytes(path), str(self.template)).read()
        if not text.strip():
            raise RationaleError(f"{self.template} is empty. Start from the usual one.", "dry_run")
        return text.replace("\r\n", "\n")

    def _plan(self, workspace: Workspace, observer: Observer) -> asking.Plan:
        question = asking.Question(
            dataset=self.dataset,
            split=self.split,
            model=self.model,
            url=self.url,
            documents=self.documents,
            template=self._prompt(),
            seed=self.seed,
            options={"samples": self.samples, "examples": self.examples, **self.options},
        )
        return asking.plan(workspace, question, observer.progress)

    def check(self, workspace: Workspace, observer: Observer) -> None:
        state_licence(workspace, self.dataset, observer)
        plan = self._plan(workspace, observer)
        observer.say(plan.statement)
        for warning in plan.warnings:
            observer.notice(warning)
        if plan.needs_consent and not (self.yes or self.dry_run):
            raise RationaleError("Nothing was sent yet. Let this text leave the machine?", CONSENT)

    def jobs(self, workspace: Workspace) -> list["Ask"]:
        # The consent is for this dataset's text, and not for whatever takes its name meanwhile.
        dataset = workspace.dataset(self.dataset).id
        return [replace(self, dataset=dataset, prompt=self._prompt(), template=None)]

    def title(self, workspace: Workspace) -> str:
        return f"Ask {self.model} about {workspace.about(self.dataset).title}, {self.split}"

    def run(self, workspace: Workspace, observer: Observer) -> Any:
        plan = self._plan(workspace, observer)
        if self.dry_run:
            return {"requests": plan.requests, "template": plan.system.prompt.template}
        return asking.ask(workspace, plan, observer, consented=self.yes)

    def text(self, workspace: Workspace, result: Any) -> str:
        return str(result["template"]) if self.dry_run else results.text(result)
