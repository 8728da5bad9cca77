"""The folder that holds a user's datasets, runs, notes, jobs and caches."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

from filelock import FileLock

from rationale import access, atomic, locations
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset
from rationale.errors import RationaleError
from rationale.progress import Progress, silent
from rationale.wording import plural
from rationale.workspace.corrections import CorrectionStore
from rationale.workspace.datasets import DatasetStore
from rationale.workspace.first_looks import FirstLooks, is_held
from rationale.workspace.notes import NoteStore
from rationale.workspace.runs import RunStore
from rationale.workspace.stored import id_of
from rationale.workspace.trash import Item, Trash

_USERS = ".in-use"


class Workspace:
    """The folder of a user's datasets, runs and notes: by default, RATIONALE_HOME.

    With `reviewed`, dev and test include the corrections made in Analyse's review queue.
    """

    def __init__(self, home: str | Path | None = None, *, reviewed: bool = False) -> None:
        self.home = locations.default_home() if home is None else locations.typed(home).resolve()
        self.trash = Trash(self.home)
        store = partial(DatasetStore, self.home / "datasets", locations.SHIPPED_DATA)
        self.datasets = store(reviewed=reviewed)
        self.corrections = CorrectionStore(store(reviewed=True))
        self.runs = RunStore(
            self.home / "runs", locations.SHIPPED_RUNS, self.datasets, self.dataset
        )
        self.first_looks = FirstLooks(self.home)
        self.notes = NoteStore(self.home / "notes.sqlite")
        self.uploads = self.home / "uploads"
        self.features = self.home / "features"
        self.downloads = self.home / "downloads"
        self.unfinished = self.home / "unfinished"
        self.answers = self.home / "answers"
        self.damaged = self.home / "damaged"
        self.jobs = self.home / "jobs"

    def __repr__(self) -> str:
        return f"Workspace({str(self.home)!r})"

    @cached_property
    def reviewed(self) -> "Workspace":
        """The same folder, with the corrections that runs prompted in every split."""
        return Workspace(self.home, reviewed=True)

    def dataset_names(self) -> list[str]:
        """Return the built-in datasets' names, whether fetched or not, then the user's own."""
        return list(dict.fromkeys([*CORPORA, *self.datasets.names()]))

    def dataset_ids(self) -> list[str]:
        """Return the built-in datasets' ids, whether fetched or not, then the user's own."""
        return list(dict.fromkeys([*CORPORA, *(each.id for each in self.datasets.entries())]))

    def about(self, given: Dataset | str) -> About:
        """Describe a dataset, even one that is absent or damaged."""
        dataset, entry = id_of(given), self.datasets.find(given)
        if dataset in CORPORA and (entry is None or entry.id == dataset):
            return CORPORA[dataset].about
        if entry is None or entry.record is None:
            return About(title=self.runs.own_datasets().get(dataset, dataset))
        return entry.record.about

    @contextmanager
    def using_caches(self) -> Iterator[None]:
        """Keep every process from clearing the caches during the block."""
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
            if is_held(path):
                return True
            path.unlink(missing_ok=True)  # only now, since Windows cannot delete an open file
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

    def forget(self, item: Item) -> None:
        """Delete an item in the trash for good."""
        (self.datasets if item.label.kind == "dataset" else self.trash).forget(item)

    def own_marks(self, dataset: Dataset | str) -> str:
        """Name the user's work on a dataset, such as "corrections to 2 documents", or return ""."""
        try:
            corrected = len(self.corrections.corrected(dataset))
            annotated = len(self.corrections.annotated(dataset))
            decided = len({(e.split, e.id) for e in self.corrections.read(dataset).decisions})
        except RationaleError:  # a damaged dataset can be deleted too
            return ""
        counts = {"corrections to": corrected, "annotations of": annotated, "tags on": decided}
        return " and ".join(f"{what} {plural(n, 'document')}" for what, n in counts.items() if n)

    def class_codes(self, name: str) -> tuple[str, ...]:
        """Return the labels as the dataset's own files spell them."""
        return (CORPORA[name].class_codes if name in CORPORA else None) or self.about(name).classes

    def stored_dataset(self, name: Dataset | str) -> Dataset | None:
        return self.datasets.open(name) if name in self.datasets else None

    def dataset(self, name: Dataset | str, progress: Progress = silent) -> Dataset:
        """Open a dataset by name or id. A built-in corpus that is not here yet is fetched."""
        name = id_of(name)
        if name in self.datasets:
            return self.datasets.open(name)
        if name not in CORPORA:
            known = ", ".join(self.dataset_names())
            raise RationaleError(f"There is no dataset {name}. Choose one of {known}.")
        access.require_writing("Fetching a corpus")
        from rationale.data.corpora.fetch import fetch

        with self.using_caches():
            splits = fetch(CORPORA[name], self.downloads, progress)
        if name in self.datasets:  # another process was quicker
            return self.datasets.open(name)
        return self.datasets.add(name, CORPORA[name].about, splits)
