"""`rationale jobs`: the queue that the app and the commands share."""

from collections.abc import Sequence

import typer

from rationale.cli import console
from rationale.cli.console import AsJson
from rationale.jobs.queue import Job, Queue
from rationale.workspace.workspace import Workspace

jobs_commands = typer.Typer(help="List, cancel and resume queued jobs.")


def show_jobs(jobs: Sequence[Job], as_json: bool) -> None:
    rows = [
        {"id": job.id, "task": job.title}
        | job.status().model_dump(include={"state", "run", "message"})
        for job in jobs
    ]
    console.show(rows, rows, as_json)


@jobs_commands.callback(invoke_without_command=True)
def list_jobs(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        show_jobs(Queue(Workspace()).jobs(), as_json)


@jobs_commands.command()
def cancel(id: str) -> None:
    """Stop a job. Its whole epochs are kept for resuming."""
    Queue(Workspace()).find(id).cancel()


@jobs_commands.command()
def resume(id: str, as_json: AsJson = False) -> None:
    """Start a cancelled, failed or interrupted job again, in the queue or on Slurm as before."""
    queue = Queue(Workspace())
    show_jobs([queue.resume(queue.find(id))], as_json)


def add_commands(app: typer.Typer) -> None:
    app.add_typer(jobs_commands, name="jobs")
