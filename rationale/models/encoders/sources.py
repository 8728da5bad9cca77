"""What is known of an encoder from its files on this machine, without loading it."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from rationale import locations
from rationale.errors import RationaleError
from rationale.models.encoders.reading import LONGFORMER_FROM

_MODEL_FILES = (".json", ".safetensors", ".bin", ".txt", ".model")


@dataclass(frozen=True)
class Shape:
    depth: int = 12
    width: int = 768


def _folder(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    source = name.removeprefix(LONGFORMER_FROM)
    if Path(source).is_dir():
        return Path(source)
    try:
        found = try_to_load_from_cache(source, "config.json")
    except ValueError:  # not a well-formed hub id; loading will say so
        return None
    return Path(found).parent if isinstance(found, str) else None


def absolute(name: str) -> str:
    """Return the name with any path made absolute, so that it holds in every directory."""
    source = name.removeprefix(LONGFORMER_FROM)
    folder = locations.typed(source)
    return name.removesuffix(source) + str(folder.resolve()) if folder.exists() else name


def revision(name: str) -> str | None:
    """Return the hub's commit, a digest of local files, or None if the model is not here yet."""
    if (file := Path(name)).is_file():
        return _digest(file, file.stat().st_mtime_ns).hex()[:40]
    folder = _folder(name)
    if folder is None:
        return None
    if not Path(name.removeprefix(LONGFORMER_FROM)).is_dir():
        return folder.name
    files = sorted(path for path in folder.iterdir() if path.suffix in _MODEL_FILES)
    digests = b"".join(_digest(path, path.stat().st_mtime_ns) for path in files)
    return hashlib.sha256(digests).hexdigest()[:40]


def has_weights(name: str) -> bool:
    folder = _folder(name)
    return folder is not None and any(
        each.suffix in (".safetensors", ".bin") for each in folder.iterdir()
    )


@lru_cache(maxsize=64)
def _digest(path: Path, modified: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def config(name: str) -> dict[str, Any]:
    """Return the model's configuration, which is empty if it is not here or cannot be read."""
    folder = _folder(name)
    try:
        return dict(json.loads((folder / "config.json").read_bytes())) if folder else {}
    except (OSError, ValueError):
        return {}


def shape(name: str) -> Shape | None:
    found = config(name)
    depth = found.get("num_hidden_layers") or found.get("n_layers")
    width = found.get("hidden_size") or found.get("dim")
    return Shape(depth, width) if depth and width else None


def layers(choice: str, depth: int) -> list[int]:
    """Read a choice such as `last`, `9`, `50%` or `6+9`. Layers count from 1."""
    chosen = set()
    for part in choice.replace("last", "100%").split("+"):
        match = re.fullmatch(r"\s*(\d{1,3})(%?)\s*", part)
        number = int(match[1]) if match else 0
        if match and match[2] and 0 < number <= 100:
            number = max(1, round(depth * number / 100))
        elif not 1 <= number <= depth:
            raise RationaleError(
                f"layer is {choice}, but the encoder has layers 1 to {depth}. Give a number, "
                "a share such as 50%, last, or several joined by +."
            )
        chosen.add(number)
    return sorted(chosen)
