"""Read the publishers' files, and name them when they are damaged."""

import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from rationale.errors import RationaleError


def lines(path: Path) -> list[tuple[int, str]]:
    """The lines that hold anything, with their numbers."""
    try:
        every = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise RationaleError(
            f"{path}, byte {error.start}: not UTF-8. Use the publisher's file as it is."
        ) from error
    return [(number, line) for number, line in enumerate(every, start=1) if line.strip()]


def members(archive: Path, pattern: str) -> Iterator[tuple[re.Match[str], bytes]]:
    """The files of a tar archive whose whole path matches. The others are passed over."""
    try:
        with tarfile.open(archive) as opened:
            for entry in opened:
                match = re.fullmatch(pattern, entry.name.removeprefix("./"))
                if match and entry.isfile() and (file := opened.extractfile(entry)):
                    yield match, file.read()
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        raise RationaleError(
            f"{archive} is damaged or not a tar archive. Delete it and fetch it again."
        ) from error
