"""What this machine can do, found out without importing torch into the caller."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rationale.errors import RationaleError
from rationale.models.settings import Mode


@dataclass(frozen=True, kw_only=True)
class Machine:
    device: str
    precision: str
    hardware: str
    flops: float  # measured on a matrix product of an encoder's size


def default_mode(device: str) -> Mode:
    return "frozen" if device == "cpu" else "finetune"


def usual_mode() -> Mode:
    """Waits for the measurement only where there may be a GPU."""
    return default_mode(measure().device if sys.platform == "darwin" or gpus() else "cpu")


def measure() -> Machine:
    """Takes a few seconds, once in a process."""
    measurement = measuring()
    if measurement.exception():
        measuring.cache_clear()
    return measurement.result()


@cache
def measuring() -> Future[Machine]:
    return ThreadPoolExecutor(1).submit(_probe)


def _probe() -> Machine:
    probe = subprocess.run(
        [sys.executable, "-m", "rationale.training.probe"],
        capture_output=True,
        text=True,
        env={**os.environ, **import_path()},
        check=False,
    )
    if probe.returncode:
        cause = probe.stderr.strip().rpartition("\n")[2]
        raise RationaleError(f"PyTorch does not run here ({cause}). Install it again.")
    return Machine(**json.loads(probe.stdout))


def gpus() -> list[str]:
    """The CUDA devices that this process may use."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in visible.split(",") if gpu not in ("", "-1")]
    if shutil.which("nvidia-smi") is None:
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    found = subprocess.run(query, capture_output=True, text=True, check=False)
    return [] if found.returncode else found.stdout.split()


def import_path() -> dict[str, str]:
    """Lets a child process import this very package, whether or not it is installed."""
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
