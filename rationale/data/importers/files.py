"""The files behind a path. An archive is read in memory, so it can write nowhere."""

import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

from rationale.errors import RationaleError

T = TypeVar("T")

MAX_BYTES = 1 << 30  # of all files together, unpacked
MAX_FILES = 250_000
_SPLIT_NAMES = {
    "train": "train",
    "training": "train",
    "dev": "dev",
    "development": "dev",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
    "test": "test",
    "testing": "test",
}
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    RuntimeError,  # a zip with a password
)


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # within what the user named
    name: str  # for messages
    read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def split(self) -> str | None:
        """The split that its name or its folder's name stands for."""
        parts = re.split(r"[^a-z]+", f"{self.path.parent.name} {self.path.stem}".lower())
        return next(filter(None, map(split_named, reversed(parts))), None)


def split_named(name: str) -> str | None:
    return _SPLIT_NAMES.get(name.strip().lower())


def list_files(path: Path, shown_as: str) -> list[File]:
    """Hidden files, links and the leavings of macOS are passed over."""
    try:
        found = [file for file in _files(path, shown_as) if not _is_hidden(file.path)]
    except _DAMAGE as error:
        raise RationaleError(
            f"{shown_as} is a damaged, locked or cut-off archive ({error}). Get it again."
        ) from error
    except OSError as error:
        raise RationaleError(f"{shown_as} could not be read: {error.strerror or error}.") from error
    if not found:
        raise RationaleError(f"{shown_as} holds no files.")
    return sorted(found, key=lambda file: file.path)


def check_size(sizes: Iterable[int], name: str) -> None:
    for _ in _limited(((size, None) for size in sizes), name):
        pass


def _is_hidden(path: PurePosixPath) -> bool:
    return len(path.parts) > 1 and (path.name.startswith(".") or "__MACOSX" in path.parts)


def _files(path: Path, shown_as: str) -> Iterator[File]:
    def member(inner: str, content: bytes) -> File:
        return File(
            PurePosixPath(path.name, inner.lstrip("/")), f"{shown_as}, {inner}", lambda: content
        )

    if path.is_dir():
        inside = [each for each in islice(path.rglob("*"), MAX_FILES + 1) if each.is_file()]
        inside = [each for each in inside if ".git" not in each.relative_to(path).parts]
        check_size((each.stat().st_size for each in inside), shown_as)
        for each in inside:
            inner = each.relative_to(path).as_posix()
            name = f"{shown_as}/{inner}"
            yield File(PurePosixPath("folder", inner), name, partial(_read, each, name))
        return
    check_size([path.stat().st_size], shown_as)
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"PK\x03\x04" and path.suffix.lower() not in (".xlsx", ".xlsm"):
        with zipfile.ZipFile(path) as zipped:
            check_size((each.file_size for each in zipped.infolist()), shown_as)
            if "xl/workbook.xml" not in zipped.namelist():
                yield from (
                    member(e.filename, zipped.read(e)) for e in zipped.infolist() if not e.is_dir()
                )
                return
    elif start and tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            for entry in _limited(((each.size, each) for each in tar), shown_as):
                if entry.isfile() and (opened := tar.extractfile(entry)):
                    yield member(entry.name, opened.read())
        return
    elif start[:2] == b"\x1f\x8b":
        with gzip.open(path) as packed:
            content = _unpacked(packed, shown_as)
        yield File(PurePosixPath(path.name.removesuffix(".gz")), shown_as, lambda: content)
        return
    yield File(PurePosixPath(path.name), shown_as, partial(_read, path, shown_as))


def _read(path: Path, name: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise RationaleError(f"{name} could not be read: {error.strerror or error}.") from error


def _unpacked(packed: IO[bytes] | gzip.GzipFile, name: str) -> bytes:
    # Measuring first keeps a bomb out of memory.
    check_size(map(len, iter(partial(packed.read, 1 << 24), b"")), name)
    packed.seek(0)
    return packed.read()


def _limited(entries: Iterable[tuple[int, T]], name: str) -> Iterator[T]:
    total = 0
    for count, (size, entry) in enumerate(entries, start=1):
        total += size
        if total > MAX_BYTES or count > MAX_FILES:
            raise RationaleError(
                f"{name} holds more than {MAX_BYTES >> 30} GB, unpacked, or more than "
                f"{MAX_FILES:,} files. Import a part of it."
            )
        yield entry
