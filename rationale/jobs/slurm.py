"""Talk to a Slurm cluster that shares the workspace's folder."""

import pkgutil
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from rationale.errors import RationaleError

_DEFAULTS = {"name": "rationale", "timeout_min": 24 * 60}
_SECONDS_BETWEEN_QUESTIONS = 5  # a page asks every second, and the controller is everyone's
_GPU_COUNT = re.compile(r"(slurm_)?(num_gpus|gpus_per_node|gpus_per_task)")


@dataclass(frozen=True)
class Cluster:
    parameters: dict[str, str] = field(default_factory=dict)  # submitit's, such as gpus_per_node
    kind: str = "slurm"  # or submitit's stand-in, "local"

    @property
    def has_gpu(self) -> bool:
        """Whether the jobs ask for a GPU. Without asking, Slurm gives them none."""
        return any(
            (
                _GPU_COUNT.fullmatch(name)
                or (name.endswith(("gres", "_parameters")) and "gpu" in text)
            )
            and not re.search(r"(^|gpu:|gpus=)0$", text)
            for name, text in self.parameters.items()
        )


def _typed(name: str, text: str) -> object:
    """Return a parameter's value in the type that submitit takes for it."""
    if name.endswith(("_setup", "_teardown")):
        return text.splitlines()
    if name == "slurm_srun_args":
        return shlex.split(text)
    if name == "slurm_additional_parameters":
        pairs = (each.lstrip("-").partition("=") for each in shlex.split(text))
        return {flag: value or True for flag, _, value in pairs}
    if text.isdecimal():
        return int(text)
    if name == "mem_gb":
        return float(text)
    return {"true": True, "false": False}.get(text.lower(), text)


@dataclass(frozen=True)
class _Remote:
    home: str
    job: str

    def __call__(self) -> None:
        # By name, as the queue starts its own workers: the worker imports the queue.
        pkgutil.resolve_name("rationale.worker:work_on_cluster")(self.home, self.job)

    def checkpoint(self) -> Any:
        """Have submitit requeue the job before its time limit. It resumes from its last save."""
        import submitit

        return submitit.helpers.DelayedSubmission(self)


def is_here() -> bool:
    return shutil.which("sbatch") is not None


def send(home: Path, logs: Path, jobs: Sequence[str], cluster: Cluster) -> list[str]:
    """Submit the jobs as one array, and return Slurm's id for each."""
    try:
        import submitit
    except ImportError as error:
        raise RationaleError('Slurm needs submitit. Install it: pip install ".[slurm]"') from error
    if cluster.kind == "slurm" and not is_here():
        raise RationaleError("This machine has no sbatch. Run this on the cluster's login node.")
    try:
        typed = {name: _typed(name, text) for name, text in cluster.parameters.items()}
        executor = submitit.AutoExecutor(logs, cluster=cluster.kind)
        executor.update_parameters(**(_DEFAULTS | typed))
        sent = executor.submit_array([_Remote(str(home), job) for job in jobs])
    except (NameError, ValueError, TypeError, AssertionError, RuntimeError, OSError) as error:
        raise RationaleError(f"Slurm did not take the jobs: {error}") from error
    return [each.job_id for each in sent]


def state(id: str) -> str | None:
    """Return the job's state, such as RUNNING; "" once it has left; None if Slurm cannot say."""
    states = _states(id.partition("_")[0], time.monotonic() // _SECONDS_BETWEEN_QUESTIONS)
    return None if states is None else states.get(id, "")


@lru_cache(maxsize=64)
def _states(array: str, moment: float) -> dict[str, str] | None:
    answer = _ask("squeue", "--noheader", "--array", "--format=%i %T", f"--jobs={array}")
    if answer is None or answer.returncode:
        return {} if answer and "Invalid job id" in answer.stderr else None
    return dict(line.split() for line in answer.stdout.splitlines())


def cancel_if_pending(id: str) -> None:
    """Free a waiting job's place. A running one stops by itself, and so keeps its status true."""
    _ask("scancel", "--state=PENDING", id)


def _ask(*command: str) -> subprocess.CompletedProcess[str] | None:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=False, timeout=20)
    except (OSError, subprocess.TimeoutExpired):  # not a login node, or the controller is down
        return None


@contextmanager
def time_limit_explained() -> Iterator[None]:
    """Turn submitit's refusal to requeue a job once more into advice."""
    from submitit.core.utils import UncompletedJobError

    try:
        yield
    except UncompletedJobError as error:
        raise RationaleError(
            "The job reached Slurm's time limit four times, and was not requeued again. Resume it "
            "to go on from its last save, or start it with a longer --slurm timeout_min=N."
        ) from error
