"""Bring a stored run's system back to life."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from rationale.operations import storing
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

if TYPE_CHECKING:
    from rationale.training.encoder_runner import EncoderRunner
    from rationale.training.vector_runner import VectorRunner


def load_runner(
    run: Run, weights: Path, cache_root: Path, precision: str = "auto"
) -> EncoderRunner | VectorRunner:
    """On this machine's device, whichever it was trained on. Every device has fp32, if asked."""
    from rationale.training.device import Device
    from rationale.training.runners import make_runner
    from rationale.training.weights import read_weights

    recipe = storing.recipe_of(run.record)
    asked = run.record.options.get("precision") == "fp32"
    device = Device.choose(precision="fp32" if asked else precision)
    runner = make_runner(recipe, device, cache_root, run.record.encoder_revision)
    runner.load(read_weights(weights))
    runner.network.eval()
    return runner


_frozen_runner = lru_cache(maxsize=32)(load_runner)
_finetuned_runner = lru_cache(maxsize=2)(load_runner)  # each holds an encoder of its own


def kept_runner(
    workspace: Workspace, run: Run, precision: str = "auto"
) -> EncoderRunner | VectorRunner:
    """Loaded once, and shared by everything in this process."""
    keep = _frozen_runner if run.record.mode == "frozen" else _finetuned_runner
    return keep(run, storing.weights_of(workspace, run), workspace.features, precision)
