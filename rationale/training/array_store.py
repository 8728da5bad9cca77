"""Named arrays under keys, in a few large files that only grow, with an index in SQLite.

An array is on the disk before the index names it, and SQLite lets one process write at a time. So
whatever a killed process left is never read, and the next one writes over it.
"""

import os
import shutil
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from rationale import atomic
from rationale.errors import RationaleError

Arrays = Mapping[str, NDArray[Any]]

_FILE_BYTES = 2**30  # each file takes one memory map, which Linux refuses if it exceeds the memory
_ALIGNMENT = 8
_WAITING_SECONDS = 600  # for another process to finish with the index
_TABLES = """
CREATE TABLE IF NOT EXISTS files (number INTEGER PRIMARY KEY, size);
CREATE TABLE IF NOT EXISTS arrays (
    key, name, file, start, size, type, columns, PRIMARY KEY (key, name)
) WITHOUT ROWID;
"""


class ArrayStore:
    def __init__(self, folder: Path) -> None:
        self.folder, self._index = folder, folder / "index.sqlite"

    def lacking(self, keys: Sequence[bytes], names: Collection[str]) -> list[set[str]]:
        """Return for each key those of the names that it has no array of. It writes nothing."""
        if not self._index.exists():
            return [set(names) for _ in keys]
        with self._transaction() as index:
            held = (index.execute("SELECT name FROM arrays WHERE key = ?", [key]) for key in keys)
            return [set(names) - {name for (name,) in rows} for rows in held]

    def add(self, entries: Iterable[tuple[bytes, Arrays]]) -> None:
        """Store arrays of one or two dimensions, all or none. One that is there already stays."""
        with self._transaction("IMMEDIATE") as index:
            last = index.execute("SELECT * FROM files ORDER BY number DESC").fetchone()
            number, end = last or (0, 0)
            if end >= _FILE_BYTES:
                number, end = number + 1, 0
            with self._file(number).open("r+b" if end else "wb") as file:
                file.seek(end)
                for key, arrays in entries:
                    for name, array in arrays.items():
                        columns = array.shape[1] if array.ndim == 2 else None
                        row = key, name, number, file.tell(), array.nbytes, array.dtype.str, columns
                        insert = "INSERT OR IGNORE INTO arrays VALUES (?, ?, ?, ?, ?, ?, ?)"
                        if index.execute(insert, row).rowcount:
                            file.write(array.tobytes() + bytes(-array.nbytes % _ALIGNMENT))
                file.flush()
                os.fsync(file.fileno())
                index.execute("REPLACE INTO files VALUES (?, ?)", [number, file.tell()])

    def read(self, keys: Sequence[bytes], names: Collection[str]) -> list[Arrays]:
        """Return each key's arrays of these names, mapped into memory."""
        import torch  # NumPy's map keeps its file open, and macOS allows 256

        def arrays(key: bytes) -> Iterator[tuple[str, NDArray[Any]]]:
            rows = index.execute("SELECT * FROM arrays WHERE key = ?", [key])
            for _, name, number, start, size, type, columns in rows:
                if name in names:
                    values = files[number][start : start + size].view(type)
                    yield name, values.reshape(-1, columns) if columns else values

        with self._transaction() as index:
            files = {
                number: torch.from_file(
                    str(self._file(number)), shared=False, size=size, dtype=torch.uint8
                ).numpy()
                for number, size in index.execute("SELECT * FROM files")
            }
            return [dict(arrays(key)) for key in keys]

    def _file(self, number: int) -> Path:
        return self.folder / f"arrays-{number}.bin"

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        """Yield the index, having checked that the files hold all that it names."""
        try:
            with atomic.explained(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
                with closing(sqlite3.connect(self._index, _WAITING_SECONDS)) as index, index:
                    index.executescript(f"{_TABLES} BEGIN {kind};")
                    for number, size in index.execute("SELECT * FROM files").fetchall():
                        path = self._file(number)
                        if not path.exists() or path.stat().st_size < size:
                            raise sqlite3.DatabaseError(f"{path.name} is missing or cut short")
                    yield index
        except sqlite3.OperationalError as error:
            raise RationaleError(
                f"{self._index} could not be used: {error}. "
                "Check the free space and the folder's permissions."
            ) from error
        except sqlite3.DatabaseError as error:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise RationaleError(
                f"The cached features in {self.folder} were damaged ({error}) and have been "
                "removed. Start again to encode them anew."
            ) from error
