"""What this machine can do, found out without importing torch into the caller."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rationale.errors import RationaleError
from rationale.models.settings import Mode


class _Build(NamedTuple):
    cuda: int
    name: str
    oldest_driver: int
    # Its cards, by compute capability: 7.0 is a V100, and 10.0 the first Blackwell.
    oldest: float
    newest: float


# From the CUDA support matrix in PyTorch's RELEASE.md, for 2.12 to 2.14.
_BUILDS = (_Build(13, "cu130", 580, 7.5, math.inf), _Build(12, "cu126", 525, 5.0, 9.0))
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
        return f"{'CPU' if self.device == 'cpu' else 'GPU'}: {self.hardware}"

    @cached_property
    def advice(self) -> str:
        """Why a GPU that is there goes unused, and what to install. Empty if all is well."""
        drivers = _ask_nvidia("driver_version") if self.device == "cpu" and gpus() else []
        if not drivers:
            return ""
        cause = _mismatch(self.cuda_build, drivers[0], "".join(_ask_nvidia("compute_cap")[:1]))
        return f"This machine has an NVIDIA GPU, but PyTorch uses the CPU. {cause}"


def _mismatch(cuda_build: str | None, driver: str, capability: str) -> str:
    """Say why PyTorch does not run on a card, and what to do."""
    card, suited = "the card", list(_BUILDS)
    if re.fullmatch(r"\d+\.\d", capability):  # an old driver does not tell
        card = f"the card (compute capability {capability})"
        suited = [each for each in suited if each.oldest <= float(capability) <= each.newest]
    usable = [each for each in suited if int(driver.partition(".")[0]) >= each.oldest_driver]
    if not suited:
        return f"No build of PyTorch supports {card}."
    if not usable:
        return (
            f"The driver ({driver}) is too old for CUDA {suited[-1].cuda}, which {card} "
            f"needs. Update the driver to {suited[-1].oldest_driver} or later."
        )
    if cuda_build and int(cuda_build.partition(".")[0]) in (each.cuda for each in usable):
        return f"Its build suits the driver ({driver}) and {card}. Check nvidia-smi."
    built = f"CUDA {cuda_build}" if cuda_build else "the CPU alone"
    return (
        f"It was built for {built}, and the driver ({driver}) runs CUDA {usable[0].cuda} on "
        f"{card}. Run: pip install --force-reinstall torch --index-url {_BUILDS_AT}{usable[0].name}"
    )


def default_mode(device: object = None, has_gpu: bool | None = None) -> Mode:
    """Return the mode of a training that names none: fine-tuned on CUDA, and else frozen.

    `device` is the training's option of that name. `has_gpu` describes another machine that will
    run it, such as a cluster's node. This one is measured only if it may have a GPU.
    """
    if device not in (None, "auto"):
        has_gpu = device == "cuda"
    elif has_gpu is None:
        has_gpu = bool(gpus()) and measure().device == "cuda"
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
