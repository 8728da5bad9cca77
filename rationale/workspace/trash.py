"""What has been deleted, until it is restored or the trash is emptied.

An item is named `ID.KIND.NAME`, and its id is the time of deletion. So deleting is one rename,
which needs no free space.
"""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import Field

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.workspace.formats import trash as older
from rationale.workspace.stored import NAME, Stored

Kind = Literal["dataset", "run", "note"]
_ITEM = re.compile(rf"([0-9a-f]{{16}})\.(dataset|run|note)\.({NAME})")


class Label(Stored):
    kind: Kind
    name: str = Field(pattern=f"^{NAME}$")
    deleted: datetime


@dataclass(frozen=True)
class Item:
    id: str
    label: Label
    path: Path  # its entry in the trash
    content: Path  # what was deleted

    @property
    def has_label_file(self) -> bool:
        return self.path != self.content

    def __str__(self) -> str:
        return f"{self.label.kind} {self.label.name}"


class Trash:
    def __init__(self, home: Path) -> None:
        self.folder = home / "trash"

    def prepare(self) -> None:
        """Make the trash's folder while there is room for it."""
        with atomic.explained(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)

    def new_item(self, kind: Kind, name: str) -> Item:
        """Return an item that is listed once its `content` exists."""
        access.require_writing("Deleting")
        self.prepare()
        stamp = time.time_ns()
        while any(self.folder.glob(f"{stamp:016x}*")):  # Windows' clock moves in long steps
            stamp += 1
        return _item(self.folder / f"{stamp:016x}.{kind}.{name}")

    def take(self, kind: Kind, folder: Path) -> Item:
        item = self.new_item(kind, folder.name)
        with atomic.explained(item.path):
            folder.rename(item.content)
        return item

    def items(self, kind: Kind | None = None) -> list[Item]:
        """Return the items, or those of one kind, newest first."""
        found = (each for each in self._read() if isinstance(each, Item))
        return [each for each in found if kind in (None, each.label.kind)]

    def problems(self) -> list[RationaleError]:
        """Return why each of the other entries cannot be restored."""
        return [each for each in self._read() if not isinstance(each, Item)]

    def _read(self) -> Iterator[Item | RationaleError]:
        for path in sorted(self.folder.glob("[!.]*"), reverse=True):
            label, content = older.label_and_content(path)
            if _ITEM.fullmatch(path.name):
                yield _item(path)
            elif content.exists() and label.exists():
                try:
                    yield Item(path.name, Label.read(label), path, content)
                except RationaleError as error:
                    yield error

    def find(self, id: str) -> Item:
        if item := next((each for each in self.items() if each.id == id), None):
            return item
        raise RationaleError(f"The trash holds no {id}. To list it: rationale trash")

    def put_back(self, item: Item, target: Path) -> None:
        access.require_writing("Restoring")
        if target.exists():
            way_out = "Rename or delete" if item.label.kind == "dataset" else "Delete"
            raise RationaleError(f"There is a {item} again. {way_out} that one first.")
        with atomic.explained(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            item.content.rename(target)
        self.forget(item)

    def forget(self, item: Item) -> None:
        """Delete an item for good."""
        access.require_writing("Emptying the trash")
        if item.path.exists():
            atomic.remove(item.path)


def _item(path: Path) -> Item:
    id, kind, name = path.name.split(".", 2)
    deleted = datetime.fromtimestamp(int(id, 16) / 1e9, UTC)
    label = Label.model_validate({"kind": kind, "name": name, "deleted": deleted})
    return Item(id, label, path, path)
