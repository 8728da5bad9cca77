"""The store of runs: the shipped ones, which are never written to, and the user's."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from rationale import access, atomic
from rationale.data.dataset import Dataset
from rationale.errors import RationaleError
from rationale.workspace import ownership, shipped
from rationale.workspace.datasets import DatasetEntry, DatasetStore
from rationale.workspace.run import FAITHFULNESS, RECORD, WEIGHTS, Run
from rationale.workspace.run_checks import CHECKSUMS, check_run, write_checksums
from rationale.workspace.run_owner import with_its_dataset
from rationale.workspace.run_record import RunFaithfulness, RunRecord
from rationale.workspace.stored import (
    DamageError,
    Stored,
    damaged,
    file_version,
    id_of,
    is_name,
    tidy_name,
)
from rationale.workspace.trash import Item, Trash

_KEPT_SECONDS = 1  # a page asks for the listing several times
_CLOCK_STEP_SECONDS = 2  # on some file systems, changes within this time leave the same stamp


@dataclass(frozen=True)
class Listing:
    runs: list[Run]
    problems: list[str]  # why each of the other folders could not be opened


class RunStore:
    """Wherever it takes a run or a dataset, the id will do too."""

    def __init__(
        self,
        own: Path,
        shipped: Path,
        datasets: DatasetStore,
        open_dataset: Callable[[str], Dataset],
    ) -> None:
        self._own, self._shipped, self._trash = own, shipped, Trash(own.parent)
        self._datasets, self._open_dataset = datasets, open_dataset
        self._scanned: tuple[float, list[float], Listing] = (0, [], Listing([], []))

    def scan(self) -> Listing:
        """List every run. Reuse a new listing, unless anything changed just before it or since."""
        stamps = [f.stat().st_mtime for f in (self._own, self._datasets.folder) if f.is_dir()]
        when, before, listing = self._scanned
        was_settled = max(stamps, default=0) + _CLOCK_STEP_SECONDS < when
        if stamps != before or not was_settled or time.time() - when > _KEPT_SECONDS:
            listing, datasets = Listing([], []), self._datasets.entries()
            for id in self.ids():
                try:
                    listing.runs.append(self._read(id, datasets))
                except RationaleError as error:
                    listing.problems.append(str(error))
            self._scanned = (time.time(), stamps, listing)
        return listing

    def of(self, dataset: Dataset | str) -> list[Run]:
        """Return the runs of a dataset, even of one that is gone."""
        runs, wanted = self.scan().runs, id_of(dataset)
        if entry := self._datasets.find(dataset):
            return [run for run in runs if run.record.dataset_id == entry.id]
        return [run for run in runs if wanted in (run.record.dataset_id, run.record.dataset)]

    def own_datasets(self) -> dict[str, str]:
        """Return the names, by id, of the datasets of the user's runs, even if they are gone."""
        records = (run.record for run in self.scan().runs if not run.shipped)
        return dict(sorted((record.dataset_id, record.dataset) for record in records))

    def rename(self, id: Run | str, name: str) -> Run:
        """Give a run a name, or with an empty one its default title. Its id stays."""
        access.require_writing("Renaming")
        run = self.open(id)
        if run.shipped:
            raise RationaleError(f"The run {run.id} comes with Rationale, and cannot be renamed.")
        stored = RunRecord.read(run.folder / RECORD)  # `run.record` may name a replacement dataset
        self._amend(run, RECORD, stored.model_copy(update={"name": tidy_name(name)}))
        return self.open(id)

    def _amend(self, run: Run, name: str, content: Stored) -> None:
        """Write one file of a user's run, without ever making the run's folder again."""
        with atomic.scratch(self._own) as scratch:  # it also makes other processes list the runs
            content.write(scratch / name)
            try:
                atomic.publish(scratch / name, run.folder / name)
            except FileNotFoundError as error:
                raise RationaleError(
                    f"The run {run.id} was deleted meanwhile. Restore it, and try again."
                ) from error

    def __contains__(self, run: Run | str) -> bool:
        id = id_of(run)
        return self._is_shipped(id) or (is_name(id) and ownership.is_run(self._own / id))

    def _is_shipped(self, id: str) -> bool:
        return id in shipped.index(self._shipped).runs

    def open(self, id: Run | str) -> Run:
        if id not in self:
            raise RationaleError(f"There is no run {id_of(id)}. To list the runs: rationale runs")
        return self._read(id_of(id), self._datasets.entries())

    def check(self, id: Run | str) -> None:
        """Raise an error that names the run's first damaged file, if it has one."""
        run = self.open(id)
        if not run.shipped:
            check_run(run)
        elif empty := [path for path in run.folder.glob("*") if not path.stat().st_size]:
            raise damaged(empty[0], "it is empty")
        for split in run.record.fingerprints:
            self.faithfulness(run, split)

    def weights(self, run: Run) -> Path | None:
        """Return the run's weights, or those of the run that was applied to make it."""
        files = [run.folder / WEIGHTS]
        if source := run.record.weights_from:
            is_shipped = self._is_shipped(source)
            folder = shipped.open_run(self._shipped, source).folder if is_shipped else None
            files.append((folder or self._own / source) / WEIGHTS)
        return next((file for file in files if file.is_file()), None)

    def faithfulness(self, run: Run, split: str) -> RunFaithfulness | None:
        """Return the fuller of the user's measurement and the one that came with the run."""
        paths = (self._measured(run, split), run.folder / FAITHFULNESS.format(split))
        found = (RunFaithfulness.read(path) for path in dict.fromkeys(paths) if path.is_file())
        return max(found, key=lambda each: each.figures.documents, default=None)

    def keep_faithfulness(self, run: Run, split: str, found: RunFaithfulness) -> bool:
        """Store a measurement unless the run has one of more documents. Return whether it did."""
        access.require_writing("Measuring faithfulness")
        with self._datasets.locked():
            with suppress(DamageError):
                kept = self.faithfulness(run, split)
                if kept and kept.figures.documents > found.figures.documents:
                    return False
            if run.shipped:
                found.write(self._measured(run, split))
            else:
                self._amend(run, FAITHFULNESS.format(split), found)
        return True

    def _measured(self, run: Run, split: str) -> Path:
        folder = self._own.parent / "faithfulness" / run.id if run.shipped else run.folder
        return folder / FAITHFULNESS.format(split)

    def own_folder(self, run: Run | str) -> Path:
        """Return the folder of one of the user's runs, even a damaged one."""
        if self._is_shipped(id := id_of(run)):
            raise RationaleError(f"The run {id} comes with Rationale, and cannot be deleted.")
        return self._own / id if id in self else self.open(id).folder

    def delete(self, id: Run | str) -> Item:
        """Move a run to the trash."""
        return self._trash.take("run", self.own_folder(id))

    def delete_for_good(self, id: Run | str) -> None:
        access.require_writing("Deleting")
        atomic.remove(self.own_folder(id))

    def restore(self, item: Item) -> None:
        self._trash.put_back(item, self._own / item.label.name)

    def ids(self) -> list[str]:
        """Return the id of every listed run, even a damaged one."""
        listed = shipped.index(self._shipped).runs.items()
        ids = [id for id, (_, section) in listed if section != "retired"]
        return list(dict.fromkeys(ids + self.own_ids()))

    def own_ids(self) -> list[str]:
        return [folder.name for folder in ownership.runs(self._own)]

    @contextmanager
    def adding(self, id: str) -> Iterator[Path]:
        """Yield a path to fill. It becomes a run only if the block succeeds."""
        access.require_writing("Adding a run")
        if id in self:
            raise RationaleError(f"There is already a run {id}.")
        with atomic.writing(self._own / id) as draft:
            yield draft
            if not (draft / CHECKSUMS).exists():
                write_checksums(draft)
            self._trash.prepare()

    def staging(self) -> AbstractContextManager[Path]:
        """Yield a hidden folder beside the runs, which is gone after the block."""
        access.require_writing("Loading a run")
        return atomic.scratch(self._own)

    def _read(self, id: str, datasets: tuple[DatasetEntry, ...]) -> Run:
        if self._is_shipped(id):
            run = shipped.open_run(self._shipped, id)
        else:
            run = _own_run(self._own / id, file_version(self._own / id / RECORD))
            run = with_its_dataset(run, datasets)
        return replace(run, open_dataset=self._open_dataset, home=self._own.parent)


@lru_cache(maxsize=4096)
def _own_run(folder: Path, version: object) -> Run:
    record = RunRecord.read(folder / RECORD)
    if record.id != folder.name:
        raise damaged(folder / RECORD, f"it belongs in a folder named {record.id}")
    return Run(folder, record)
