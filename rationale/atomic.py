"""Writes that appear whole or not at all: write under a hidden name, then rename."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rationale.errors import RationaleError

DRAFT = ".draft-"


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
    folder = parent / f"{DRAFT}{uuid.uuid4().hex[:12]}"
    try:
        with explained(purpose or parent):
            folder.mkdir(parents=True)
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def explained(target: Path) -> Iterator[None]:
    """Turn a full disk or a missing permission into a message."""
    try:
        yield
    except OSError as error:
        raise RationaleError(
            f"{target} could not be written: {error.strerror or error}. "
            "Check the free space and the folder's permissions."
        ) from error


def write_text(target: Path, text: str) -> None:
    with writing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
