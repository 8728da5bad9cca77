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
from typing import Any, Literal, Protocol

from filelock import FileLock, Timeout
from pydantic import ConfigDict

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.jobs import slurm
from rationale.operations import machine
from rationale.systems import plugins
from rationale.systems.language_model import key
from rationale.workspace.formats import jobs as older
from rationale.workspace.stored import Part, Stored, folders
from rationale.workspace.workspace import Workspace

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]

ASKING = "ask"  # the kind of job that needs a language model's key
# These need no model, so a worker of their own does them, and they never wait behind a sweep.
_DATA_KINDS, DATA_SLOT = ("data get", "data import", "predictions import"), "data"

_INTERRUPTED = (
    "Its process ended unexpectedly: it was killed, or the machine ran out of memory. "
    "Resume it. If that happens again, use frozen mode or turn on gradient_checkpointing."
)
_LEFT_SLURM = "Slurm no longer has this job: it was cancelled there, or killed. See its log in {}."
_NOT_SENT = "The command was stopped before Slurm had taken this job. Resume it."
_OTHER_KEY = f"It runs only for someone with the {key.VARIABLE} that it was queued with."
_SLURM_LOGS, _SLURM_ID, _SENDING = ".slurm", "slurm-id", ".sending.lock"
_SECONDS_TO_START = 30  # a worker that has not looked at the queue by then is given up
# A worker must outlive the terminal, and its Ctrl-C. Elsewhere, a new session sees to that.
_OWN_GROUP_ON_WINDOWS = sum(
    getattr(subprocess, flag, 0) for flag in ("CREATE_NEW_PROCESS_GROUP", "CREATE_NO_WINDOW")
)


def _asking_slot(key_mark: str) -> str:
    return f"ask{key_mark}"


class Task(Part):
    """An action as it is stored: its command, and beside that its fields."""

    model_config = ConfigDict(extra="allow")

    kind: str

    def get(self, name: str) -> Any:
        return getattr(self, name, None)


class Request(Protocol):
    """What the queue needs of an action."""

    def title(self, workspace: Workspace) -> str: ...

    def stored(self) -> Task: ...


class Order(Stored):
    task: Task
    title: str = ""
    cluster: slurm.Cluster | None = None  # if it has one, the local workers leave it alone
    plugins: list[str] = []  # the plug-in files of whoever queued it
    key_mark: str = ""  # if it asks a language model: tells the key of whoever queued it

    @property
    def slot(self) -> str | None:
        """The one worker that may do the job, or None if any device's will do.

        A worker inherits its key from whoever starts it, so each key has a worker of its own.
        """
        if self.task.kind in _DATA_KINDS:
            return DATA_SLOT
        return _asking_slot(self.key_mark) if self.task.kind == ASKING else None

    def check_key(self) -> None:
        """Refuse to ask a language model with another key than it was queued with."""
        if self.task.kind == ASKING and self.key_mark != key.mark():
            raise RationaleError(
                f"This job was queued with another value of {key.VARIABLE}, so nothing was sent. "
                "Ask again: the answers so far are kept."
            )

    @classmethod
    def upgrade(cls, content: dict[str, Any]) -> dict[str, Any]:
        return older.upgrade(content)


class Status(Stored):
    state: State = "queued"
    stage: str = ""
    share: float = 0.0  # of the stage
    seconds_left: float | None = None  # of the stage
    losses: list[tuple[float, float]] = []  # epochs done, training loss
    history: list[Epoch] = []
    message: str = ""
    run: str | None = None
    first_look: str | None = None  # the id that the run will have, once Compare can show some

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
    def title(self) -> str:
        return self.order.title

    @property
    def cancelled(self) -> bool:
        return (self.folder / "cancel").exists()

    @property
    def slurm_id(self) -> str | None:
        path = self.folder / _SLURM_ID
        return path.read_text(encoding="utf-8") if path.is_file() else None

    def lock(self) -> FileLock:
        """Return the lock that is held while the job runs. It is freed when a process dies."""
        return FileLock(self.folder / "running.lock", timeout=0)

    def status(self) -> Status:
        """Return the status that the job wrote, corrected if its process is gone."""
        status = self.written_status()
        on_slurm = slurm.state(self.slurm_id) if status.active and self.slurm_id else None
        if on_slurm is not None:
            return self._on_cluster(on_slurm)
        if status.state == "queued" and self._is_unsent():
            return Status(state="failed", message=_NOT_SENT)
        if status.state == "queued" and self.order.key_mark not in ("", key.mark()):
            return status.model_copy(update={"message": _OTHER_KEY})
        if status.state == "running":
            with suppress(OSError), self.lock():  # held by its process, or in a read-only folder
                if (status := self.written_status()).state == "running":
                    return status.model_copy(
                        update={"state": "interrupted", "message": _INTERRUPTED}
                    )
        return status

    def _is_unsent(self) -> bool:
        if self.order.cluster and self.order.cluster.kind == "slurm" and not self.slurm_id:
            with suppress(OSError), FileLock(self.folder.parent / _SENDING, timeout=0):
                return not self.slurm_id
        return False

    def _on_cluster(self, on_slurm: str) -> Status:
        status = self.written_status()  # again, since it may have ended while Slurm was asked
        if not status.active or on_slurm == "RUNNING":
            return status
        if self.cancelled:
            return status.model_copy(update={"state": "cancelled", "message": ""})
        if on_slurm:  # it waits for a node, perhaps not for the first time
            return status.model_copy(update={"state": "queued"})
        state = "interrupted" if status.state == "running" else "cancelled"
        message = _LEFT_SLURM.format(self.folder.parent / _SLURM_LOGS)
        return status.model_copy(update={"state": state, "message": message})

    def written_status(self) -> Status:
        path = self.folder / "status.json"
        try:
            status = Status.read(path) if path.exists() else Status()
        except RationaleError as error:
            return Status(state="failed", message=str(error))
        return Status(state="cancelled") if status.state == "queued" and self.cancelled else status

    def report(self, status: Status) -> None:
        status.write(self.folder / "status.json")

    def cancel(self) -> None:
        access.require_writing("Cancelling a job")
        atomic.write_text(self.folder / "cancel", "")
        if self.slurm_id:
            slurm.cancel_if_pending(self.slurm_id)


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def jobs(self) -> list[Job]:
        """Return the jobs, the oldest first, leaving out any whose order cannot be read."""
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

    def add(self, request: Request) -> Job:
        """Store a job without starting a worker."""
        return self._add(self._order(request, None))

    def _order(self, request: Request, cluster: slurm.Cluster | None) -> Order:
        task = request.stored()
        return Order(
            task=task,
            title=request.title(self._workspace),
            cluster=cluster,
            plugins=plugins.files(),
            key_mark=key.mark() if task.kind == ASKING else "",
        )

    def _add(self, order: Order) -> Job:
        access.require_writing("Starting a job")
        job = Job(self._workspace.jobs / f"{time.time_ns():x}{uuid.uuid4().hex[:3]}", order)
        with atomic.writing(job.folder) as draft:
            order.write(draft / "order.json")
        return job

    def submit(self, *requests: Request, cluster: slurm.Cluster | None = None) -> list[Job]:
        """Queue the requests on this machine, or as one array on a cluster."""
        return self._start([self._order(each, cluster) for each in requests], cluster)

    def _start(self, orders: list[Order], cluster: slurm.Cluster | None) -> list[Job]:
        access.require_writing("Starting a job")
        if cluster is None or not orders:
            jobs = list(map(self._add, orders))
            self.wake()
            return jobs
        folder = self._workspace.jobs
        with atomic.explained(folder), FileLock(folder / _SENDING):
            jobs = list(map(self._add, orders))
            ids = [job.id for job in jobs]
            try:
                sent = slurm.send(self._workspace.home, folder / _SLURM_LOGS, ids, cluster)
            except BaseException:
                for job in jobs:
                    shutil.rmtree(job.folder)
                raise
            for job, id in zip(jobs, sent, strict=True) if cluster.kind == "slurm" else ():
                atomic.write_text(job.folder / _SLURM_ID, id)
        return jobs

    def resume(self, job: Job) -> Job:
        """Queue the job again where it ran before. Training goes on from its last save."""
        if job.status().active:
            advice = "It is stopping, so try again soon" if job.cancelled else "Wait, or cancel it"
            raise RationaleError(f"The job {job.id} has not ended. {advice}.")
        job.order.check_key()
        (again,) = self._start([job.order], job.order.cluster)
        self.forget(job)
        return again

    def forget(self, job: Job) -> None:
        """Take an ended job off the list. Its run stays."""
        access.require_writing("Clearing jobs")
        if not job.status().active:
            shutil.rmtree(job.folder, ignore_errors=True)

    def waiting(self, slot: str | None = None) -> list[Job]:
        """Return the jobs that wait on this machine: all, or those for one slot's worker."""
        local = (job for job in self.jobs() if not job.order.cluster)
        jobs = [job for job in local if job.written_status().state == "queued"]
        if slot is None:
            return jobs
        return [job for job in jobs if job.order.slot == (None if slot.isdecimal() else slot)]

    def slot_lock(self, slot: int | str) -> FileLock:
        return FileLock(self._workspace.jobs / f".worker-{slot}.lock", timeout=0)

    def starting_mark(self, slot: int | str) -> Path:
        """Return the file that is there from a worker's start until it first looks for jobs."""
        return self._workspace.jobs / f".worker-{slot}.starting"

    def _is_starting(self, slot: str) -> bool:
        with suppress(FileNotFoundError):
            return abs(time.time() - self.starting_mark(slot).stat().st_mtime) < _SECONDS_TO_START
        return False

    def wake(self) -> None:
        """Start the idle workers that jobs wait for: each device's, and those that need none."""
        if access.is_read_only():
            return
        wanted = {job.order.slot for job in self.waiting()}
        workers = {
            DATA_SLOT: {},
            _asking_slot(""): {key.VARIABLE: ""},
            _asking_slot(key.mark()): {},
        }
        workers = {slot: environment for slot, environment in workers.items() if slot in wanted}
        for number, gpu in enumerate(machine.gpus() or [None]) if None in wanted else ():
            workers[str(number)] = {} if gpu is None else {"CUDA_VISIBLE_DEVICES": gpu}
        for slot, environment in workers.items():
            with atomic.explained(self._workspace.jobs), suppress(Timeout):
                with self.slot_lock(slot):
                    pass
                if not self._is_starting(slot):  # a page asks every second
                    self.starting_mark(slot).touch()
                    self._start_worker(slot, environment)

    def _start_worker(self, slot: str, environment: dict[str, str]) -> None:
        command = [sys.executable, "-m", "rationale.jobs.supervisor"]
        with (self._workspace.jobs / "worker.log").open("ab") as log:
            subprocess.Popen(
                [*command, str(self._workspace.home), slot],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, **machine.import_path(), **environment},
                start_new_session=True,
                creationflags=_OWN_GROUP_ON_WINDOWS,
            )
