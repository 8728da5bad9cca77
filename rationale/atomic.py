"""Writes that appear whole or not at all: write under a hidden name, then rename."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rationale.errors import RationaleError


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """Yield a path for a file or folder that becomes `target` if the block succeeds.

    A file replaces an older one. A folder never replaces a folder that holds anything.
    """
    with scratch(target.parent, target) as folder:
        yield folder / target.name
        (folder / target.name).replace(target)


@contextmanager
def scratch(parent: Path, purpose: Path | None = None) -> Iterator[Path]:
    """A hidden folder in `parent`, removed after the block."""
    folder = parent / f".draft-{uuid.uuid4().hex[:12]}"
    try:
        folder.mkdir(parents=True)
        yield folder
    except OSError as error:
        raise RationaleError(
            f"{purpose or parent} could not be written: {error.strerror or error}. "
            "Check the free space and the folder's permissions."
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_text(target: Path, text: str) -> None:
    with writing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
