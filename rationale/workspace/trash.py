"""What has been deleted, until it is restored or the trash is emptied."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.workspace.stored import NAME, Stored, folders

Kind = Literal["dataset", "run", "note"]
_RECORD, _CONTENT = "deleted.json", "content"


class Label(Stored):
    kind: Kind
    name: str = Field(pattern=f"^{NAME}$")
    deleted: datetime


@dataclass(frozen=True)
class Item:
    folder: Path
    label: Label

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def content(self) -> Path:
        return self.folder / _CONTENT

    def __str__(self) -> str:
        return f"{self.label.kind} {self.label.name}"


class Trash:
    def __init__(self, home: Path) -> None:
        self.folder = home / "trash"

    @contextmanager
    def taking(self, kind: Kind, name: str) -> Iterator[Item]:
        """Yield an item whose `content` is yet to be moved in. Until then it is not listed."""
        access.require_writing("Deleting")
        label = Label(kind=kind, name=name, deleted=datetime.now(UTC))
        item = Item(self.folder / f"{time.time_ns():x}", label)
        label.write(item.folder / _RECORD)
        with atomic.explained(item.folder):
            yield item

    def take(self, kind: Kind, folder: Path) -> Item:
        """One rename, so that the folder is whole in one place or the other."""
        with self.taking(kind, folder.name) as item:
            folder.rename(item.content)
        return item

    def items(self) -> list[Item]:
        """Newest first."""
        return [each for each in self._read() if isinstance(each, Item)]

    def problems(self) -> list[str]:
        """Why each of the others cannot be restored."""
        return [str(each) for each in self._read() if not isinstance(each, Item)]

    def _read(self) -> Iterator[Item | RationaleError]:
        for folder in reversed(list(folders(self.folder))):
            if (folder / _CONTENT).exists() and (folder / _RECORD).exists():
                try:
                    yield Item(folder, Label.read(folder / _RECORD))
                except RationaleError as error:
                    yield error

    def find(self, id: str) -> Item:
        for item in self.items():
            if item.id == id:
                return item
        raise RationaleError(f"The trash holds no {id}. To list it: rationale trash")

    def put_back(self, item: Item, target: Path) -> None:
        access.require_writing("Restoring")
        if target.exists():
            raise RationaleError(f"There is a {item} again. Delete that one first.")
        with atomic.explained(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            item.content.rename(target)
        self.forget(item)

    def forget(self, item: Item) -> None:
        """For good. Without its label the item is unlisted, however far the rest gets."""
        access.require_writing("Emptying the trash")
        with atomic.explained(item.folder):
            (item.folder / _RECORD).unlink(missing_ok=True)
        shutil.rmtree(item.folder, ignore_errors=True)
