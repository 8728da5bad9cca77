"""Writes that appear whole or not at all: write under a hidden name, sync, then rename."""

import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from rationale.errors import RationaleError

DRAFT = ".draft-"
_PAUSES = (0.002, 0.01, 0.05, 0.2, 0.5, 1.0)  # seconds

Result = TypeVar("Result")


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """Yield a path for a file or folder that becomes `target` if the block succeeds.

    A file replaces an older one. A folder never replaces a folder that holds anything.
    """
    with scratch(target.parent, target) as folder:
        yield folder / target.name
        publish(folder / target.name, target)


def publish(draft: Path, target: Path) -> None:
    """Rename a file or folder once all of it is on the disk, so a power cut cannot empty it."""
    for path in (*draft.rglob("*"), draft):
        _sync(path)
    try:
        patiently(lambda: draft.replace(target))
    except OSError as error:
        if draft.is_dir() and target.exists():
            raise RationaleError(f"{target} is there already. Choose another name.") from error
        raise
    _sync(target.parent)


def patiently(use: Callable[[], Result]) -> Result:
    """Try several times, since Windows refuses a file that another process reads or replaces."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return use()
        time.sleep(pause)
    return use()


def remove(path: Path) -> None:
    """Delete a file or folder. A folder gets a hidden name first, so it never shows half gone."""
    with explained(path):
        if path.is_dir():
            shutil.rmtree(path.rename(path.with_name(f"{DRAFT}{uuid.uuid4().hex[:12]}")))
        else:
            path.unlink()


def receipt(path: Path) -> Path:
    """Return the empty file whose presence shows that Rationale wrote `path`, and may clear it."""
    return path.with_name(f".{path.name}.rationale")


def _sync(path: Path) -> None:
    try:
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        if not path.is_dir():  # Windows and some network file systems cannot sync a folder
            raise


@contextmanager
def scratch(parent: Path, purpose: Path | None = None) -> Iterator[Path]:
    """Yield a hidden folder in `parent`, which is removed after the block."""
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
