"""What trainings show while they go on. These are kept apart from the runs, so no table has one.

A first look has the id that its run will have, so a link to it leads to the run afterwards.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

from filelock import FileLock, Timeout

from rationale import atomic
from rationale.errors import RationaleError
from rationale.workspace.run import RECORD, Run
from rationale.workspace.run_record import RunRecord


class FirstLooks:
    """A first look counts only while its training holds its lock, so a kill ends it too."""

    def __init__(self, home: Path) -> None:
        self._folder = home / ".first-looks"

    def all(self) -> list[Run]:
        found = []
        for lock in self._folder.glob("*.lock"):
            # It may be yet to be written, have just gone, or be another user's.
            with suppress(RationaleError, OSError):
                if is_held(lock):
                    found.append(_opened(lock.with_suffix("")))
        return found

    def of(self, dataset_id: str) -> list[Run]:
        return [run for run in self.all() if run.record.dataset_id == dataset_id]

    @contextmanager
    def keeping(self, id: str) -> Iterator[Path]:
        """Yield the path for a first look, which is gone after the block."""
        lock = FileLock(self._folder / f"{id}.lock")
        with atomic.explained(self._folder):
            lock.acquire()
        try:
            yield self._folder / id
        finally:
            lock.release()
            self.remove_abandoned()

    def remove_abandoned(self) -> None:
        for lock in filterfalse(is_held, self._folder.glob("*.lock")):
            shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
            lock.unlink(missing_ok=True)


def is_held(lock: Path) -> bool:
    """Return whether a process holds the lock. The system frees that of a dead one."""
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


@lru_cache(maxsize=64)
def _opened(folder: Path) -> Run:
    return Run(folder, RunRecord.read(folder / RECORD), is_first_look=True)
