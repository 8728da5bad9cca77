"""Read the publishers' files, and name them when they are damaged."""

import csv
import gzip
import io
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from rationale.errors import RationaleError


def plain_or_gzipped(path: Path) -> Path:
    """Return the path, or that of a gzipped copy if only the copy is there."""
    gzipped = path.with_name(f"{path.name}.gz")
    return gzipped if gzipped.is_file() and not path.is_file() else path


def text(path: Path) -> str:
    """Return a file's text, with its line ends as they are."""
    path = plain_or_gzipped(path)
    try:
        content = path.read_bytes()
        return (gzip.decompress(content) if path.suffix == ".gz" else content).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RationaleError(
            f"{path}, byte {error.start}: not UTF-8. Use the publisher's file as it is."
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RationaleError(f"{path} is damaged. Delete it and fetch it again.") from error


def lines(path: Path) -> list[tuple[int, str]]:
    """Return the lines that hold anything, with their numbers."""
    every = io.StringIO(text(path), newline=None)
    return [(number, line.rstrip("\n")) for number, line in enumerate(every, 1) if line.strip()]


def rows(path: Path, *columns: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row of a CSV file that must have these columns, after its place for messages."""
    reader = csv.DictReader(io.StringIO(text(path), newline=""), strict=True)
    try:
        for row in reader:
            if any(row.get(column) is None for column in columns):
                raise csv.Error(f"it needs the columns {', '.join(columns)}")
            yield f"{path}, line {reader.line_num}", row
    except csv.Error as error:
        raise RationaleError(f"{path}, line {reader.line_num}: {error}. Fetch it again.") from error


def members(archive: Path, pattern: str) -> Iterator[tuple[re.Match[str], bytes]]:
    """Yield the files of a tar archive whose whole path matches. The others are passed over."""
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
