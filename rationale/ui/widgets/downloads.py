"""Hand over a file that the core writes to a path."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory


def content(write: Callable[[Path], None]) -> bytes:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, "download"))
        return path.read_bytes()
