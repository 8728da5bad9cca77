"""List the files behind the path that a user gave, and find the splits that they are named for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from rationale.data import archives
from rationale.errors import RationaleError

MAX_DOCUMENTS = 1_000_000
LIMIT = archives.Limit(bytes=1 << 30, files=250_000, advice="Import a part of it.")
_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_HELD_OUT = ("eval", "evaluation", "holdout", "heldout")  # each may be dev or test
_WORKBOOK = PurePosixPath("xl/workbook.xml")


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
        """Return the split, or a word such as "eval", that the file or its folder is named for."""
        return part_named(f"{self.path.parent.name} {self.path.stem}")


def split_named(name: str) -> str | None:
    return _SPLIT_NAMES.get(name.strip().lower())


def splits_in(name: str) -> list[str]:
    """Return the splits that a name's words stand for: "validation_matched" has dev."""
    return list(dict.fromkeys(filter(None, map(split_named, _words(name)))))


def part_named(name: str) -> str | None:
    """Return the last split, or word such as "eval", that a name has."""
    parts = (word if word in _HELD_OUT else split_named(word) for word in reversed(_words(name)))
    return next(filter(None, parts), None)


def _words(name: str) -> list[str]:
    return re.split(r"[^a-z]+", name.lower())


def list_files(path: Path, shown_as: str) -> list[File]:
    """Return the files in order of their paths, without hidden ones and those that macOS adds."""
    with archives.opened(path, shown_as, LIMIT) as listed:
        members = list(listed)  # so that too large a source is refused before any of it is read
        paths = [member.path for member in members]
        if path.is_dir():
            found = [File("folder" / m.path, f"{shown_as}/{m.path}", m.read) for m in members]
        elif _WORKBOOK in paths:  # an Excel file is a zip archive, but one table
            return [File(PurePosixPath(path.name), shown_as, path.read_bytes)]
        elif paths == [PurePosixPath(path.name.removesuffix(".gz"))]:
            return [File(paths[0], shown_as, partial(bytes, members[0].read()))]
        else:
            found = [
                File(path.name / m.path, f"{shown_as}, {m.path}", partial(bytes, m.read()))
                for m in members
            ]
    found = [f for f in found if not f.path.name.startswith(".") and "__MACOSX" not in f.path.parts]
    if not found:
        raise RationaleError(f"{shown_as} holds no files.")
    return sorted(found, key=lambda file: file.path)
