"""List and read the files of a folder, a zip or tar archive, or a gzip file.

Nothing is unpacked to disk and links are passed over, so an archive can write nowhere.
"""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from rationale.errors import RationaleError

_CHUNK = 1 << 22
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    RuntimeError,  # a zip with a password
)


@dataclass(frozen=True, kw_only=True)
class Limit:
    bytes: int  # of all files together, unpacked
    files: int
    advice: str  # what to do about a source that holds more

    def check(self, name: str, size: int, count: int = 1) -> None:
        if size > self.bytes or count > self.files:
            raise RationaleError(
                f"{name} holds more than {self.bytes >> 30} GB, unpacked, or more than "
                f"{self.files:,} files. {self.advice}"
            )


@dataclass(frozen=True)
class Member:
    path: PurePosixPath  # within the source
    size: int
    source: str  # its name in messages
    opener: Callable[[], Any]

    def chunks(self) -> Iterator[bytes]:
        with _explained(self.source), self.opener() as file:
            yield from iter(partial(file.read, _CHUNK), b"")

    def read(self) -> bytes:
        with _explained(self.source), self.opener() as file:
            return bytes(file.read())


@contextmanager
def opened(source: Path, name: str, limit: Limit) -> Iterator[Iterator[Member]]:
    """Give the source's files in their stored order. They can be read until the block ends.

    A file that is no archive is its own only member. Damage, or passing the limit, raises a
    RationaleError that calls the source `name`.
    """

    def within_limit(members: Iterable[Member]) -> Iterator[Member]:
        size = 0
        with _explained(name):
            for count, member in enumerate(members, start=1):
                limit.check(name, size := size + member.size, count)
                yield member

    with ExitStack() as stack:
        yield within_limit(_members(source, name, limit, stack))


def _members(source: Path, name: str, limit: Limit, stack: ExitStack) -> Iterator[Member]:
    def member(path: str | Path, size: int, opener: Callable[[], Any]) -> Member:
        return Member(PurePosixPath(str(path).lstrip("/")), size, name, opener)

    if source.is_dir():
        for file in source.rglob("*"):
            if ".git" not in (inner := file.relative_to(source)).parts and file.is_file():
                yield member(inner.as_posix(), file.stat().st_size, partial(file.open, "rb"))
        return
    with source.open("rb") as raw:
        start = raw.read(4)
    if start == b"PK\x03\x04":
        zipped = stack.enter_context(zipfile.ZipFile(source))
        for entry in zipped.infolist():
            if not entry.is_dir():
                yield member(entry.filename, entry.file_size, partial(zipped.open, entry))
    elif start.strip(b"\0") and tarfile.is_tarfile(source):
        tar = stack.enter_context(tarfile.open(source))  # noqa: SIM115
        for count, each in enumerate(tar):
            limit.check(name, 0, count // 2)  # folders and links take memory too
            if each.isfile():
                yield member(each.name, each.size, partial(tar.extractfile, each))
    elif start.startswith(b"\x1f\x8b"):
        size = 0  # gzip does not state it truly, so it is measured
        for chunk in member("", 0, partial(gzip.open, source)).chunks():
            limit.check(name, size := size + len(chunk))
        yield member(source.name.removesuffix(".gz"), size, partial(gzip.open, source))
    else:
        yield member(source.name, source.stat().st_size, partial(source.open, "rb"))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise RationaleError(
            f"{name} is a damaged, locked or cut-off archive ({error}). Get it again."
        ) from error
    except OSError as error:
        raise RationaleError(f"{name} could not be read: {error.strerror or error}.") from error
