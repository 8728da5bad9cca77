"""List, cancel and resume the jobs of the queue, which the app and the commands share."""

from dataclasses import dataclass

from rationale.actions.action import Action
from rationale.jobs.queue import Job, Queue
from rationale.options import option
from rationale.training.observer import Observer
from rationale.workspace.workspace import Workspace

_ID = "From: rationale jobs"


@dataclass(frozen=True, kw_only=True)
class ListJobs(Action):
    """List the jobs. A job is printed as `id`, `task`, `state`, `run` and `message`."""

    command = "jobs"

    def run(self, workspace: Workspace, observer: Observer) -> list[Job]:
        return Queue(workspace).jobs()


@dataclass(frozen=True, kw_only=True)
class CancelJob(Action):
    """Stop a job. Its whole epochs are kept for resuming."""

    command = "jobs cancel"

    id: str = option(help=_ID, positional=True)

    def run(self, workspace: Workspace, observer: Observer) -> None:
        Queue(workspace).find(self.id).cancel()


@dataclass(frozen=True, kw_only=True)
class ResumeJob(Action):
    """Start a cancelled, failed or interrupted job again, in the queue or on Slurm as before."""

    command = "jobs resume"

    id: str = option(help=_ID, positional=True)

    def run(self, workspace: Workspace, observer: Observer) -> list[Job]:
        queue = Queue(workspace)
        return [queue.resume(queue.find(self.id))]
