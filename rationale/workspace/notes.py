"""The store of notes: one SQLite file, which several people can write to at once."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.workspace.formats import trash as older
from rationale.workspace.stored import FORMAT as FILE_FORMAT
from rationale.workspace.stored import damaged, newer
from rationale.workspace.trash import Item, Trash

FORMAT = 1  # of the table; each scene has a format version of its own
TAGS = ("annotation looks wrong", "right for the wrong reason")
MAX_REMARK = 20_000

_TABLE = """
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    created TEXT NOT NULL,
    remark TEXT NOT NULL,
    tag TEXT NOT NULL,
    starred INTEGER NOT NULL,
    link TEXT NOT NULL,
    scene TEXT NOT NULL
)
"""


@dataclass(frozen=True)
class Note:
    id: int
    created: datetime
    remark: str
    tag: str
    starred: bool
    link: Mapping[str, str]  # the query of the view in Compare; empty for a typed text


class NoteStore:
    """Each note keeps its scene whole, so it outlives the runs and datasets that it shows."""

    def __init__(self, path: Path) -> None:
        self.path, self._trash = path, Trash(path.parent)

    def add(
        self, *, scene: str, link: Mapping[str, str], remark: str, tag: str, starred: bool
    ) -> int:
        _check(remark, tag)
        row = (datetime.now(UTC).isoformat(), remark, tag, starred, json.dumps(dict(link)), scene)
        with self._writing() as database:
            columns = "created, remark, tag, starred, link, scene"
            added = database.execute(f"INSERT INTO notes ({columns}) VALUES (?,?,?,?,?,?)", row)
            return added.lastrowid or 0

    def all(self) -> list[Note]:
        """Return the notes, oldest first."""
        if not self.path.exists():
            return []
        with self._open() as database:
            query = "SELECT id, created, remark, tag, starred, link FROM notes ORDER BY id"
            return [
                Note(id, datetime.fromisoformat(made), remark, tag, bool(starred), json.loads(link))
                for id, made, remark, tag, starred, link in database.execute(query)
            ]

    def shown(self) -> list[Note]:
        """Return the notes that the app's readers may see."""
        return [] if access.hides_notes() else self.all()

    def scene(self, id: int) -> str:
        with self._open() as database:
            *_, scene = _row(database, id)
        return str(scene)

    def star(self, id: int, starred: bool) -> None:
        with self._writing() as database:
            database.execute("UPDATE notes SET starred = ? WHERE id = ?", (starred, id))

    def edit(self, note: Note, *, remark: str, tag: str) -> None:
        """Change a note, unless someone else has changed it since it was read."""
        _check(remark, tag)
        with self._writing() as database:
            changed = database.execute(
                "UPDATE notes SET remark = ?, tag = ? WHERE id = ? AND remark = ? AND tag = ?",
                (remark, tag, note.id, note.remark, note.tag),
            )
        if not changed.rowcount:
            raise RationaleError(
                "Someone else has changed or deleted this note. Copy your words, and reload."
            )

    def delete(self, id: int) -> Item:
        """Move a note to the trash, which it reaches before it leaves the notes."""
        with self._writing() as database:
            row, item = _row(database, id), self._trash.new_item("note", str(id))
            atomic.write_text(item.content, json.dumps({"format": FILE_FORMAT, "row": row}))
            database.execute("DELETE FROM notes WHERE id = ?", (id,))
        return item

    def check(self) -> None:
        """Read the whole file, and raise an error if any of it is damaged."""
        if self.path.exists():
            with self._open() as database:
                (found,) = database.execute("PRAGMA quick_check(1)").fetchone()
                if found != "ok":
                    raise damaged(self.path, " ".join(found.split()))
                for (scene,) in database.execute("SELECT scene FROM notes"):
                    json.loads(scene)

    def restore(self, item: Item) -> None:
        try:
            content = older.upgrade_note(json.loads(item.content.read_bytes()))
            if content["format"] > FILE_FORMAT:
                raise newer(item.content, content["format"], FILE_FORMAT)
            id, *row = content["row"]
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise damaged(item.content, error) from error
        with self._writing() as database:
            query = "SELECT created FROM notes WHERE id = ?"
            holder = database.execute(query, (id,)).fetchone()
            if holder != (row[0],):
                database.execute(
                    "INSERT INTO notes VALUES (?,?,?,?,?,?,?)", [None if holder else id, *row]
                )
        self._trash.forget(item)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """Make the file whole before it has its name, so that an empty one always means damage."""
        access.require_writing("Writing notes")
        with atomic.explained(self.path), FileLock(self.path.with_name(".notes.lock")):
            if not self.path.exists():
                with atomic.writing(self.path) as draft, self._connect(draft, "rwc") as database:
                    database.executescript(f"{_TABLE}; PRAGMA user_version = {FORMAT}")
        with self._open() as database:
            yield database

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self._connect(self.path, "rw") as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise newer(self.path, version, FORMAT)
            if version == 0 and database.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise RationaleError(
                    f"{self.path} is another program's database. Move it, or set RATIONALE_HOME "
                    "to a folder of its own."
                )
            if version == 0:
                raise damaged(self.path, "it is empty")
            yield database

    @contextmanager
    def _connect(self, path: Path, mode: str) -> Iterator[sqlite3.Connection]:
        """Yield a transaction. SQLite opens a write-protected file for reading, in any mode."""
        address = f"{path.absolute().as_uri()}?mode={mode}"
        try:
            with closing(sqlite3.connect(address, timeout=15, uri=True)) as database, database:
                yield database
        except (sqlite3.OperationalError, OSError) as error:
            raise RationaleError(
                f"The notes in {self.path} could not be used ({error}). Check the free space "
                "and the file's permissions."
            ) from error
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise damaged(self.path, error) from error


def _row(database: sqlite3.Connection, id: int) -> tuple[object, ...]:
    row = database.execute("SELECT * FROM notes WHERE id = ?", (id,)).fetchone()
    if row is None:
        raise RationaleError("This note has been deleted. Reload the page.")
    return tuple(row)


def _check(remark: str, tag: str) -> None:
    if len(remark) + len(tag) > MAX_REMARK:
        raise RationaleError(f"A note holds at most {MAX_REMARK:,} characters. Shorten it.")
