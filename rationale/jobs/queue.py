"""The queue of jobs. It lives in files, so it outlives any page, tab or server."""

import os
import shutil
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.jobs.requests import Request
from rationale.operations import machine
from rationale.workspace.stored import Stored, folders
from rationale.workspace.workspace import Workspace

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]

_INTERRUPTED = (
    "Its process ended without a word: it was killed, or the machine ran out of memory. "
    "Resume it. If that happens again, use frozen mode or turn on gradient_checkpointing."
)


class Order(Stored):
    task: Request
    on_cluster: bool = False  # then the local workers leave it alone


class Status(Stored):
    state: State = "queued"
    stage: str = ""
    share: float = 0.0  # of the stage
    seconds_left: float | None = None  # of the stage
    losses: list[tuple[float, float]] = []  # epochs done, training loss
    history: list[Epoch] = []
    message: str = ""
    run: str | None = None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


@dataclass(frozen=True)
class Job:
    folder: Path
    order: Order

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def cancelled(self) -> bool:
        return (self.folder / "cancel").exists()

    def lock(self) -> FileLock:
        """Held while the job runs. The system frees it when a process dies."""
        return FileLock(self.folder / "running.lock", timeout=0)

    def status(self) -> Status:
        status = self.written_status()
        if status.state == "running":
            with suppress(OSError), self.lock():  # held by its process, or in a read-only folder
                if (status := self.written_status()).state == "running":
                    return status.model_copy(
                        update={"state": "interrupted", "message": _INTERRUPTED}
                    )
        return status

    def written_status(self) -> Status:
        if not (self.folder / "status.json").exists():
            return Status(state="cancelled" if self.cancelled else "queued")
        try:
            return Status.read(self.folder / "status.json")
        except RationaleError as error:
            return Status(state="failed", message=str(error))

    def report(self, status: Status) -> None:
        status.write(self.folder / "status.json")

    def cancel(self) -> None:
        access.require_writing("Cancelling a job")
        atomic.write_text(self.folder / "cancel", "")


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def jobs(self) -> list[Job]:
        """Oldest first. A job whose order cannot be read can do nothing, and is passed over."""
        jobs = []
        for folder in folders(self._workspace.jobs):
            with suppress(RationaleError):
                jobs.append(Job(folder, Order.read(folder / "order.json")))
        return jobs

    def find(self, id: str) -> Job:
        for job in self.jobs():
            if job.id == id:
                return job
        raise RationaleError(f"There is no job {id}. To list the jobs: rationale jobs")

    def add(self, task: Request, *, on_cluster: bool = False) -> Job:
        access.require_writing("Starting a job")
        id = f"{time.time_ns():x}{uuid.uuid4().hex[:3]}"
        job = Job(self._workspace.jobs / id, Order(task=task, on_cluster=on_cluster))
        with atomic.writing(job.folder) as draft:
            job.order.write(draft / "order.json")
        return job

    def submit(self, *tasks: Request) -> list[Job]:
        jobs = [self.add(task) for task in tasks]
        self.wake()
        return jobs

    def resume(self, job: Job) -> Job:
        """Queue it again. Its training goes on from the last whole epoch."""
        if job.status().active:
            raise RationaleError(f"The job {job.id} has not ended. Wait for it, or cancel it.")
        (again,) = self.submit(job.order.task)
        self.forget(job)
        return again

    def forget(self, job: Job) -> None:
        """Take an ended job off the list. Its run stays."""
        access.require_writing("Clearing jobs")
        if not job.status().active:
            shutil.rmtree(job.folder, ignore_errors=True)

    def waiting(self) -> list[Job]:
        local = (job for job in self.jobs() if not job.order.on_cluster)
        return [job for job in local if job.written_status().state == "queued"]

    def slot_lock(self, slot: int) -> FileLock:
        return FileLock(self._workspace.jobs / f".worker-{slot}.lock", timeout=0)

    def wake(self) -> None:
        """Start a worker for each idle GPU, or one for the CPU, if any job waits."""
        if access.is_read_only() or not self.waiting():
            return
        for slot, gpu in enumerate(machine.gpus() or [None]):
            with atomic.explained(self._workspace.jobs), suppress(Timeout):
                with self.slot_lock(slot):
                    pass
                self._start_worker(slot, {} if gpu is None else {"CUDA_VISIBLE_DEVICES": gpu})

    def _start_worker(self, slot: int, environment: dict[str, str]) -> None:
        command = [sys.executable, "-m", "rationale.jobs.supervisor"]
        with (self._workspace.jobs / "worker.log").open("ab") as log:
            subprocess.Popen(
                [*command, str(self._workspace.home), str(slot)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, **machine.import_path(), **environment},
                start_new_session=True,
            )
