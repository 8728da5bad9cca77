"""Versioned JSON records: how they are written, checked and refused."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from rationale import atomic
from rationale.errors import RationaleError

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,119}"
FORMAT = 3
LONGEST_NAME = 80
WAY_OUT = "Put back a sound copy, or see: rationale doctor"
_MAX_BYTES = 16 << 20


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Stored(Part):
    FORMAT: ClassVar[int] = FORMAT
    format: int = FORMAT

    @classmethod
    def upgrade(cls, content: dict[str, Any]) -> dict[str, Any]:
        """Return an older file's content in today's format. `content["format"]` is its own."""
        return content

    def write(self, path: Path) -> None:
        try:
            text = self.model_dump_json() + "\n"
        except ValueError as error:
            raise RationaleError(
                f"Nothing was stored ({error}). Check that the names of your files are in UTF-8."
            ) from error
        if len(text.encode()) > _MAX_BYTES:
            raise RationaleError(f"{path} would grow past 16 MB, so it was left as it is.")
        atomic.write_text(path, text)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_bytes(path), path)

    @classmethod
    def parse(cls, text: str | bytes, path: Path | str) -> Self:
        """Return the record in a JSON text, which messages call `path`."""
        try:
            text = text.decode("utf-8-sig") if isinstance(text, bytes) else text
            if not text.strip("\0 \n"):
                raise ValueError("it is empty")
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise damaged(path, error) from error
        version = content.get("format") if isinstance(content, dict) else None
        if not isinstance(version, int):
            raise damaged(path, "it has no format version, so Rationale did not write it")
        if version > cls.FORMAT:
            raise newer(path, version, cls.FORMAT)
        try:
            if version < cls.FORMAT:
                text = json.dumps({**cls.upgrade(content), "format": cls.FORMAT})
            return cls.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            raise damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
        except (RationaleError, LookupError, TypeError) as error:
            raise damaged(path, error) from error


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise damaged(path, "it is larger than 16 MB")
        return atomic.patiently(path.read_bytes)
    except FileNotFoundError as error:
        raise damaged(path, "it is missing") from error
    except OSError as error:
        raise damaged(path, error) from error


class DamageError(RationaleError):
    """A stored file that is not as it was written, as opposed to one from a newer release."""

    def __init__(self, message: str, path: Path | str = "") -> None:
        super().__init__(message)
        self.path = Path(path)


def damaged(path: Path | str, cause: object) -> DamageError:
    return DamageError(f"{path} is damaged ({cause}). {WAY_OUT}", path)


def newer(path: Path | str, version: object, known: object) -> RationaleError:
    return RationaleError(
        f"{path} is in format {version}, but this release reads up to format {known}. "
        "Upgrade Rationale to open it."
    )


class Identified(Protocol):
    @property
    def id(self) -> str: ...


def id_of(given: Identified | str) -> str:
    """Return the id of a run or a dataset, which may be given as itself or by that id."""
    return given if isinstance(given, str) else given.id


def is_name(name: str) -> bool:
    """Return whether a name is safe as a folder's name on every system, and in a URL."""
    return re.fullmatch(NAME, name) is not None


def tidy_name(name: str) -> str:
    """Return a run's or an annotator's name on one line, or refuse one that is too long."""
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise RationaleError(f"A name holds at most {LONGEST_NAME} characters. Shorten it.")
    return name


def file_version(path: Path) -> tuple[int, ...]:
    """Return a key that changes whenever the file is written, or () if it is missing."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size


def folders(root: Path) -> Iterator[Path]:
    """Yield the finished entries of a store. The names of drafts keep them out."""
    if root.is_dir():
        with os.scandir(root) as entries:
            names = [each.name for each in entries if is_name(each.name) and each.is_dir()]
        yield from (root / name for name in sorted(names))
