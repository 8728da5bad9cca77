"""Weights on disk are safetensors: they open on any device, and hold no code."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from rationale.errors import RationaleError

FORMAT = "1"


def write_weights(path: Path, weights: Mapping[str, Tensor], **metadata: str) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    try:
        save_file(tensors, path, {"format": FORMAT, **metadata})
    except SafetensorError as error:  # how it reports a full disk
        raise OSError(str(error)) from error


def read_weights(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except (SafetensorError, OSError) as error:
        raise RationaleError(
            f"{path} is damaged or not a safetensors file ({error}). Get the run again."
        ) from error
