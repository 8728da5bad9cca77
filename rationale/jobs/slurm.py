"""Send the queue's jobs to a Slurm cluster that shares the workspace's folder."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rationale.errors import RationaleError
from rationale.jobs import worker
from rationale.jobs.queue import Job, Queue
from rationale.jobs.requests import Request
from rationale.workspace.workspace import Workspace

_DEFAULTS = {"name": "rationale", "timeout_min": 24 * 60}


@dataclass(frozen=True)
class _Remote:
    home: str
    job: str

    def __call__(self) -> None:
        workspace = Workspace(self.home)
        job = Queue(workspace).find(self.job)
        with job.lock().acquire(timeout=60):
            if not job.cancelled:
                worker.perform(workspace, job)

    def checkpoint(self) -> Any:
        """Called by submitit before a time limit. The job then resumes from its last epoch."""
        import submitit

        return submitit.helpers.DelayedSubmission(self)


def submit(
    workspace: Workspace,
    tasks: Sequence[Request],
    parameters: Mapping[str, str],
    cluster: str = "slurm",
) -> list[Job]:
    """One job array. `parameters` are submitit's, such as slurm_partition or gpus_per_node."""
    try:
        import submitit
    except ImportError as error:
        raise RationaleError('Slurm needs submitit. Install it: pip install ".[slurm]"') from error
    if cluster == "slurm" and shutil.which("sbatch") is None:
        raise RationaleError("This machine has no sbatch. Run this on the cluster's login node.")
    executor = submitit.AutoExecutor(workspace.jobs / ".slurm", cluster=cluster)
    typed = {name: int(value) if value.isdecimal() else value for name, value in parameters.items()}
    queue = Queue(workspace)
    jobs = [queue.add(task, on_cluster=True) for task in tasks]
    try:
        executor.update_parameters(**(_DEFAULTS | typed))
        executor.submit_array([_Remote(str(workspace.home), job.id) for job in jobs])
    except (NameError, ValueError, AssertionError, submitit.core.utils.FailedJobError) as error:
        for job in jobs:
            job.cancel()
            queue.forget(job)
        raise RationaleError(f"Slurm did not take the jobs: {error}") from error
    return jobs
