"""Versioned JSON records: how they are written, checked and refused."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from rationale import atomic
from rationale.errors import RationaleError

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,119}"
_MAX_BYTES = 16 << 20


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Stored(Part):
    FORMAT: ClassVar[int] = 1
    format: int = 1

    def write(self, path: Path) -> None:
        text = self.model_dump_json() + "\n"
        if len(text.encode()) > _MAX_BYTES:
            raise RationaleError(f"{path} would grow past 16 MB, so it was left as it is.")
        atomic.write_text(path, text)

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > _MAX_BYTES:
                raise ValueError("it is larger than 16 MB")
            text = path.read_text(encoding="utf-8-sig")
        except FileNotFoundError as error:
            raise RationaleError(f"{path} is missing. Restore it, or make it again.") from error
        except (OSError, ValueError) as error:
            raise damaged(path, error) from error
        return cls.parse(text, path)

    @classmethod
    def parse(cls, text: str, path: Path | str) -> Self:
        """`path` names the text in messages."""
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise damaged(path, error) from error
        version = content.get("format") if isinstance(content, dict) else None
        if not isinstance(version, int):
            raise RationaleError(f"{path} has no format version, so Rationale did not write it.")
        if version > cls.FORMAT:
            raise newer(path, version, cls.FORMAT)
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            raise damaged(path, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error
        except RationaleError as error:
            raise damaged(path, error) from error


def damaged(path: Path | str, cause: object) -> RationaleError:
    return RationaleError(f"{path} is damaged ({cause}). Restore it, or make it again.")


def newer(path: Path | str, version: object, known: object) -> RationaleError:
    return RationaleError(
        f"{path} is in format {version}, but this release reads up to format {known}. "
        "Upgrade Rationale to open it."
    )


def is_name(name: str) -> bool:
    """Whether a name is safe as a folder's name on every system, and in a URL."""
    return re.fullmatch(NAME, name) is not None


def folders(root: Path) -> Iterator[Path]:
    """The finished entries of a store. Drafts are hidden by their names."""
    if root.is_dir():
        with os.scandir(root) as entries:
            names = [each.name for each in entries if is_name(each.name) and each.is_dir()]
        yield from (root / name for name in sorted(names))
