"""One frozen record for each thing that a user can have done."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from pydantic import TypeAdapter

from rationale.actions import results
from rationale.data.corpora import CORPORA
from rationale.data.dataset import Dataset
from rationale.data.tables.questions import ChoiceNeededError
from rationale.errors import RationaleError
from rationale.jobs.queue import Queue, Task
from rationale.jobs.slurm import Cluster
from rationale.options import Given, Option, declared_by, option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

CONSENT = "yes"  # the option that a refusal names when it is a question


@dataclass(frozen=True, kw_only=True)
class Action:
    """Its fields are its flags, its form's controls, its keywords and what its job stores.

    A subclass's docstring is its help, and the name of the class is that of its Python function.
    """

    command: ClassVar[str]  # the words after `rationale`, and the kind of its job
    settings: ClassVar[type | None] = None  # the record whose fields its `options` name, if any

    @classmethod
    def declared(cls) -> list[Option]:
        """Return the options that a user may give: first those that must be given."""
        offered = (each for each in declared_by(cls) if not each.hidden)
        return sorted(offered, key=lambda each: (not each.positional, not each.required, each.rare))

    def check(self, workspace: Workspace, observer: Observer) -> None:
        """Refuse what cannot be done, or ask for consent, before anything is changed."""

    def title(self, workspace: Workspace) -> str:
        return self.command.capitalize()

    def run(self, workspace: Workspace, observer: Observer) -> Any:
        """Do it in this process, and return what Python gets and `--json` prints."""
        raise NotImplementedError

    def text(self, workspace: Workspace, result: Any) -> str:
        """Return what `run` gave, for a reader."""
        return results.text(result)

    def start(self, workspace: Workspace, observer: Observer) -> Any:
        """Run it where it is to run, once it has been checked."""
        return self.run(workspace, observer)

    @classmethod
    @contextmanager
    def naming_options(cls, spelled: Callable[[Given], str]) -> Iterator[None]:
        """Add to a refusal the options that settle it, as the user would write them."""
        try:
            yield
        except RationaleError as error:
            options, lines = {each.name: each for each in cls.declared()}, [str(error)]
            if error.option in options:
                lines[0] += f" ({spelled([(options[error.option], None)])})"
            if isinstance(error, ChoiceNeededError):
                lines += error.fields
                if best := [(options[k], v) for k, v in error.suggested.items() if k in options]:
                    lines.append(f"The best reading, to add if it is right: {spelled(best)}")
            error.args = ("\n".join(lines),)
            raise


@dataclass(frozen=True, kw_only=True)
class LongAction(Action):
    """An action that may be left to the queue or to Slurm. It then gives its jobs."""

    on: str = option(
        "here",
        "In this process, in the queue (a job a GPU) or on Slurm.",
        choices=("here", "queue", "slurm"),
        rare=True,
    )
    queue: bool = option(False, "Do it in the background: short for --on queue.", rare=True)
    slurm: dict[str, str] = option(
        {}, "For submitit, as gpus_per_node=1.", metavar="NAME=VALUE", rare=True
    )

    @property
    def is_preview(self) -> bool:
        """Whether it only says what it would do, which needs no job."""
        return False

    @property
    def is_queued(self) -> bool:
        return (self.queue or self.on != "here") and not self.is_preview

    @property
    def cluster(self) -> Cluster | None:
        return Cluster(self.slurm) if self.on == "slurm" else None

    def jobs(self, workspace: Workspace) -> Sequence["LongAction"]:
        """Return an action for each job, settled so that another process does just the same."""
        return [self]

    def stored(self) -> Task:
        """Return it as a job stores it. Where it runs is the job's own matter."""
        where = {each.name for each in fields(LongAction)}
        values = TypeAdapter(type(self)).dump_python(self, mode="json", exclude=where)
        return Task(kind=self.command, **values)

    def start(self, workspace: Workspace, observer: Observer) -> Any:
        if self.slurm and self.on != "slurm":
            raise RationaleError("--slurm is given, but the job would run here. Add --on slurm.")
        self.begin(workspace, observer)
        if self.is_queued:
            return Queue(workspace).submit(*self.jobs(workspace), cluster=self.cluster)
        return self.run(workspace, observer)

    def begin(self, workspace: Workspace, observer: Observer) -> None:
        """Say and fetch what must not wait for a job: nobody watches it, and it may be offline."""
        if isinstance(name := getattr(self, "dataset", None), str):
            state_licence(workspace, name, observer)


def state_licence(workspace: Workspace, name: str, observer: Observer) -> None:
    """Say a corpus' credit and licence, if it has yet to be fetched."""
    if name in CORPORA and name not in workspace.datasets:
        about = CORPORA[name].about
        observer.say(f"{about.title}: {about.credit}. {about.licence}")


def open_dataset(workspace: Workspace, name: str, observer: Observer) -> Dataset:
    state_licence(workspace, name, observer)
    return workspace.dataset(name, observer.progress)
