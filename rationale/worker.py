"""Perform queued jobs, and report on them as they go."""

import _thread
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from filelock import Timeout

from rationale.actions.catalogue import action_of
from rationale.data import words
from rationale.ending import skip_last_collection
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.jobs import slurm
from rationale.jobs.queue import DATA_SLOT, Job, Queue, Status
from rationale.options import as_labels
from rationale.systems import plugins
from rationale.training.observer import Observer
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_SECONDS_BETWEEN_REPORTS = 0.4
_MAX_LOSS_POINTS = 400


class Reporter:
    """Keep a job's status file up to date."""

    def __init__(self, job: Job) -> None:
        self._job, self._status, self._written = job, Status(), 0.0
        self._stage_began = (time.monotonic(), 0.0)
        self.observer = Observer(
            progress=self._progress,
            step=self._step,
            epoch=self._epoch,
            notice=self._notice,
            first_look=lambda id: self.update(first_look=id),
        )

    def update(self, *, now: bool = True, **changes: Any) -> None:
        self._status = self._status.model_copy(update=changes)
        if now or time.monotonic() - self._written > _SECONDS_BETWEEN_REPORTS:
            self._job.report(self._status)
            self._written = time.monotonic()

    def _progress(self, stage: str, done: float, total: float) -> None:
        if new := stage != self._status.stage:
            self._stage_began = (time.monotonic(), done)
        began, done_before = self._stage_began
        left = None
        if done > done_before:
            left = (time.monotonic() - began) * (total - done) / (done - done_before)
        self.update(now=new, stage=stage, share=done / max(total, 1), seconds_left=left)

    def _notice(self, message: str) -> None:
        self.update(message=f"{self._status.message}\n{message}".strip())

    def _step(self, epochs_done: float, loss: float) -> None:
        losses = self._status.losses
        thinned = losses[::2] if len(losses) >= _MAX_LOSS_POINTS else losses
        self.update(now=False, losses=[*thinned, (epochs_done, loss)])

    def _epoch(self, history: Sequence[Epoch], network: object) -> None:
        self.update(history=list(history))


@contextmanager
def _cancellable(job: Job) -> Iterator[None]:
    """Raise KeyboardInterrupt in the block as soon as the job is cancelled."""
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.25):
            if job.cancelled:
                _thread.interrupt_main()
                return

    # A process started in the background may have inherited the order to ignore interrupts.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        signal.signal(signal.SIGINT, previous)


def perform(workspace: Workspace, job: Job) -> bool:
    """Do a job whose lock the caller holds. However it ends, its status says so.

    Return whether the process is fit for another. After a CUDA fault every later call fails, and
    an interrupt can leave a library half imported.
    """
    reporter, on_cluster = Reporter(job), job.order.cluster is not None
    reporter.update(state="running", stage="Starting")
    try:
        with _cancellable(job), slurm.time_limit_explained() if on_cluster else nullcontext():
            job.order.check_key()
            plugins.use(job.order.plugins)
            action = action_of(job.order.task)
            with action.naming_options(as_labels):
                result = action.run(workspace, reporter.observer)
        reporter.update(state="done", run=result.id if isinstance(result, Run) else None)
        return not job.cancelled
    except KeyboardInterrupt:
        reporter.update(state="cancelled")
    except SystemExit:
        if on_cluster:  # submitit has requeued it, after a time limit or for another job's sake
            reporter.update(state="queued", message="Slurm will start it again at its last save.")
        raise
    except RationaleError as error:
        reporter.update(state="failed", message=str(error))
        return not (job.cancelled or isinstance(error.__cause__, RuntimeError | MemoryError))
    except Exception as error:
        traceback.print_exc()
        where = "Rationale or a plug-in" if plugins.OWNERS else "Rationale"
        message = f"A fault in {where}: {error!r}. Please report it with {workspace.jobs}/*.log."
        reporter.update(state="cancelled" if job.cancelled else "failed", message=message)
    return False


def work_on_cluster(home: str, id: str) -> None:
    """Do the one job that Slurm has started this process for."""
    workspace = Workspace(home)
    job = Queue(workspace).find(id)
    with job.lock().acquire(timeout=60):
        if not job.cancelled:
            perform(workspace, job)


def work(workspace: Workspace, slot: int | str) -> int:
    """Do the waiting jobs in turn, and return the process' exit status."""
    queue = Queue(workspace)
    queue.starting_mark(slot).unlink(missing_ok=True)
    # The outer loop looks once more after the slot is freed, for a job that came just before.
    while queue.waiting(str(slot)):
        try:
            with queue.slot_lock(slot).acquire(timeout=1):
                while waiting := queue.waiting(str(slot)):
                    if not all(_take(workspace, job) for job in waiting):
                        return 1  # the supervisor starts a fresh worker
                    time.sleep(0.05)
        except Timeout:
            break
    return 0


def _take(workspace: Workspace, job: Job) -> bool:
    """Do the job unless another worker has, and return whether the process is fit for another."""
    with suppress(Timeout), job.lock():
        if (job.folder / "order.json").exists() and job.written_status().state == "queued":
            return perform(workspace, job)
    return True


if __name__ == "__main__":
    skip_last_collection()
    if sys.argv[2] == DATA_SLOT:
        words.load_without_torch()
    sys.exit(work(Workspace(sys.argv[1]), sys.argv[2]))
