"""The folder that holds a user's datasets, runs, notes, jobs and caches."""

from pathlib import Path

from rationale import locations
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset
from rationale.errors import RationaleError
from rationale.progress import Progress, silent
from rationale.workspace.datasets import DatasetStore
from rationale.workspace.notes import NoteStore
from rationale.workspace.runs import RunStore


class Workspace:
    def __init__(self, home: str | Path | None = None) -> None:
        self.home = locations.default_home() if home is None else Path(home).expanduser().resolve()
        self.datasets = DatasetStore(self.home / "datasets", locations.SHIPPED_DATA)
        self.runs = RunStore(self.home / "runs", locations.SHIPPED_RUNS)
        self.notes = NoteStore(self.home / "notes.sqlite")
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
        return self.datasets.open(name).about if name in self.datasets else About(title=name)

    def stored_dataset(self, name: str) -> Dataset | None:
        return self.datasets.open(name) if name in self.datasets else None

    def dataset(self, name: str, progress: Progress = silent) -> Dataset:
        """Open a dataset, first fetching it if it is a built-in corpus that is not here yet."""
        if name in self.datasets:
            return self.datasets.open(name)
        if name not in CORPORA:
            known = ", ".join(self.dataset_names())
            raise RationaleError(f"There is no dataset {name}. Choose one of {known}.")
        from rationale.data.corpora.fetch import fetch

        splits = fetch(CORPORA[name], self.downloads, progress)
        if name in self.datasets:  # another process was quicker
            return self.datasets.open(name)
        return self.datasets.add(name, CORPORA[name].about, splits)
