"""The folder that holds a user's datasets, runs, notes, jobs and caches."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rationale import access, atomic, locations
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset
from rationale.errors import RationaleError
from rationale.progress import Progress, silent
from rationale.workspace.corrections import CorrectionStore
from rationale.workspace.datasets import DatasetStore
from rationale.workspace.notes import NoteStore
from rationale.workspace.runs import RunStore
from rationale.workspace.trash import Item, Trash

_USERS = ".in-use"


class Workspace:
    def __init__(self, home: str | Path | None = None) -> None:
        self.home = locations.default_home() if home is None else Path(home).expanduser().resolve()
        self.trash = Trash(self.home)
        self.corrections = CorrectionStore(self.home / "corrections")
        self.datasets = DatasetStore(
            self.home / "datasets", locations.SHIPPED_DATA, self.corrections
        )
        self.runs = RunStore(self.home / "runs", locations.SHIPPED_RUNS)
        self.notes = NoteStore(self.home / "notes.sqlite")
        self.uploads = self.home / "uploads"
        self.features = self.home / "features"
        self.downloads = self.home / "downloads"
        self.unfinished = self.home / "unfinished"
        self.jobs = self.home / "jobs"

    def dataset_names(self) -> list[str]:
        """The built-in datasets, whether fetched or not, then the user's own."""
        return list(dict.fromkeys([*CORPORA, *self.datasets.names()]))

    def about(self, name: str) -> About:
        if name in CORPORA:
            return CORPORA[name].about
        try:
            return self.datasets.about(name)
        except RationaleError:  # opening the dataset will say what is wrong with it
            return About(title=name)

    @contextmanager
    def using_caches(self) -> Iterator[None]:
        """While any process is in such a block, the caches are not cleared."""
        lock = FileLock(self.home / _USERS / f"{uuid.uuid4().hex}.lock")
        with atomic.explained(self.home):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)

    def is_in_use(self) -> bool:
        for path in (self.home / _USERS).glob("*.lock"):
            try:
                with FileLock(path, timeout=0):  # the system frees a dead process' lock
                    path.unlink(missing_ok=True)
            except Timeout:
                return True
        return False

    def restore(self, id: str) -> Item:
        """Undo a deletion."""
        item = self.trash.find(id)
        restore = {
            "dataset": self.datasets.restore,
            "run": self.runs.restore,
            "note": self.notes.restore,
        }
        restore[item.label.kind](item)
        return item

    def class_codes(self, name: str) -> tuple[str, ...]:
        """The labels 0 and 1 as the dataset's own files spell them."""
        return (CORPORA[name].class_codes if name in CORPORA else None) or self.about(name).classes

    def stored_dataset(self, name: str) -> Dataset | None:
        return self.datasets.open(name) if name in self.datasets else None

    def dataset(self, name: str, progress: Progress = silent) -> Dataset:
        """Open a dataset, first fetching it if it is a built-in corpus that is not here yet."""
        if name in self.datasets:
            return self.datasets.open(name)
        if name not in CORPORA:
            known = ", ".join(self.dataset_names())
            raise RationaleError(f"There is no dataset {name}. Choose one of {known}.")
        access.require_writing("Fetching a corpus")
        from rationale.data.corpora.fetch import fetch

        splits = fetch(CORPORA[name], self.downloads, progress)
        if name in self.datasets:  # another process was quicker
            return self.datasets.open(name)
        return self.datasets.add(name, CORPORA[name].about, splits)
