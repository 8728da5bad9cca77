"""What this machine can do, found out without importing torch into the caller."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from rationale.errors import RationaleError
from rationale.models.settings import Mode

# For each major version of CUDA: the oldest driver that runs it, and PyTorch's build for it.
_CUDA_BUILDS = {13: (580, "cu130"), 12: (525, "cu126")}
_BUILDS_AT = "https://download.pytorch.org/whl/"


@dataclass(frozen=True, kw_only=True)
class Machine:
    device: str
    precision: str
    hardware: str
    flops: float  # of a matrix product of an encoder's size, for the doctor's report
    cuda_build: str | None = None  # the CUDA version that PyTorch was built for

    @property
    def description(self) -> str:
        return f"{'CPU' if self.device == 'cpu' else 'GPU'}: {self.hardware}, in {self.precision}"

    @cached_property
    def advice(self) -> str:
        """Why a GPU that is there goes unused, and what to install. Empty if all is well."""
        driver = next(iter(_ask_nvidia("driver_version")), "") if self.device == "cpu" else ""
        if not driver or not gpus():
            return ""
        version = int(driver.partition(".")[0])
        runs = next((cuda for cuda, (least, _) in _CUDA_BUILDS.items() if version >= least), None)
        unused = "This machine has an NVIDIA GPU, but PyTorch uses the CPU"
        if runs is None:
            return f"{unused}: the driver ({driver}) is too old for CUDA 12. Update the driver."
        if self.cuda_build and int(self.cuda_build.partition(".")[0]) <= runs:
            return f"{unused}, though its build suits the driver ({driver}). Check nvidia-smi."
        built = f"CUDA {self.cuda_build}" if self.cuda_build else "the CPU alone"
        return (
            f"{unused}: it was built for {built}, and the driver ({driver}) runs CUDA {runs}. Run: "
            f"pip install --force-reinstall torch --index-url {_BUILDS_AT}{_CUDA_BUILDS[runs][1]}"
        )


def default_mode(device: object = None, has_gpu: bool | None = None) -> Mode:
    """Return the mode of a training that names none: fine-tuned on a GPU, and else frozen.

    `device` is the training's option of that name. `has_gpu` describes another machine that will
    run it, such as a cluster's node. This one is measured only if it may have a GPU.
    """
    if device not in (None, "auto"):
        has_gpu = device != "cpu"
    elif has_gpu is None:
        has_gpu = (sys.platform == "darwin" or bool(gpus())) and measure().device != "cpu"
    return "finetune" if has_gpu else "frozen"


def measure() -> Machine:
    """Return the device and its speed. The first call in a process takes a few seconds."""
    measurement = measuring()
    if measurement.exception():
        measuring.cache_clear()
    return measurement.result()


@cache
def measuring() -> Future[Machine]:
    return ThreadPoolExecutor(1).submit(_probe)


def _probe() -> Machine:
    failure = "PyTorch does not run here, so install it again"
    return Machine(**ask_child("rationale.training.probe", failure))


def ask_child(module: str, failure: str, request: bytes = b"") -> Any:
    """Run a module in a process that downloads nothing, and return the JSON that it prints last."""
    child = subprocess.run(
        [sys.executable, "-m", module],
        input=request,
        capture_output=True,
        env={**os.environ, **import_path(), "HF_HUB_OFFLINE": "1"},
        check=False,
    )
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RationaleError(f"{failure} ({cause}).")
    return json.loads(child.stdout.splitlines()[-1])


def gpus() -> list[str]:
    """Return the CUDA devices that this process may use."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in visible.split(",") if gpu not in ("", "-1")]
    return _ask_nvidia("uuid")


def _ask_nvidia(field: str) -> list[str]:
    """Return one of nvidia-smi's fields for each GPU."""
    if shutil.which("nvidia-smi") is None:
        return []
    query = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    found = subprocess.run(query, capture_output=True, text=True, check=False)
    return [] if found.returncode else found.stdout.split()


def import_path() -> dict[str, str]:
    """Return the environment in which a child process imports this very package."""
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
