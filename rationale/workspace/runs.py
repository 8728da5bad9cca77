"""The store of runs: the shipped ones, which are never written to, and the user's."""

import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.workspace import ownership
from rationale.workspace.datasets import DatasetEntry, DatasetStore
from rationale.workspace.run import FAITHFULNESS, RECORD, WEIGHTS, Run
from rationale.workspace.run_checks import CHECKSUMS, write_checksums
from rationale.workspace.run_owner import with_its_dataset
from rationale.workspace.run_record import RunFaithfulness, RunRecord
from rationale.workspace.stored import (
    DamageError,
    Stored,
    damaged,
    file_version,
    folders,
    is_name,
    tidy_name,
)
from rationale.workspace.trash import Item, Trash

_SETTLED, _KEPT = 2 * 10**9, 10**9  # nanoseconds


@dataclass(frozen=True)
class Listing:
    runs: list[Run]
    problems: list[str]  # why each of the other folders could not be opened


class RunStore:
    def __init__(self, own: Path, shipped: Path, datasets: DatasetStore) -> None:
        self._own, self._shipped, self._trash = own, shipped, Trash(own.parent)
        self._datasets = datasets
        self._scanned: tuple[int, list[int], Listing] = (0, [], Listing([], []))

    def scan(self) -> Listing:
        """List every run. A page asks several times, so an unchanged listing is kept a second."""
        roots = (self._shipped, self._own, self._datasets.folder)
        changed = [root.stat().st_mtime_ns for root in roots if root.is_dir()]
        when, before, listing = self._scanned
        # A folder's time is coarse, so only a listing of a folder that had come to rest is safe.
        if (
            before != changed
            or not max(changed, default=0) + _SETTLED < when > time.time_ns() - _KEPT
        ):
            listing = self._list([*folders(self._shipped), *folders(self._own)])
            self._scanned = (time.time_ns(), changed, listing)
        return listing

    def of(self, dataset: str) -> list[Run]:
        """Return the runs of a dataset, given by id or name."""
        runs = self.scan().runs
        if entry := self._datasets.find(dataset):
            return [run for run in runs if run.record.dataset_id == entry.id]
        return [run for run in runs if dataset in (run.record.dataset_id, run.record.dataset)]

    def own_datasets(self) -> dict[str, str]:
        """Return the names, by id, of the datasets of the user's runs, even if they are gone."""
        records = (run.record for run in self.scan().runs if not run.shipped)
        return dict(sorted((record.dataset_id, record.dataset) for record in records))

    def rename(self, id: str, name: str) -> Run:
        """Give a run a name, or with an empty one its default title. Its id stays."""
        access.require_writing("Renaming")
        run = self.open(id)
        if run.shipped:
            raise RationaleError(f"The run {id} comes with Rationale, and cannot be renamed.")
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

    def _list(self, found: Iterable[Path]) -> Listing:
        listing, datasets = Listing([], []), self._datasets.entries()
        for folder in found:
            try:
                listing.runs.append(self._read(folder, datasets))
            except RationaleError as error:
                if ownership.is_run(folder):
                    listing.problems.append(str(error))
        return listing

    def __contains__(self, id: str) -> bool:
        return self._folder(id) is not None

    def open(self, id: str) -> Run:
        folder = self._folder(id)
        if folder is None:
            raise RationaleError(f"There is no run {id}. To list the runs: rationale runs")
        return self._read(folder, self._datasets.entries())

    def weights(self, run: Run) -> Path | None:
        """Return the run's weights, or those of the run that was applied to make it."""
        owners = (run.folder, self._folder(run.record.weights_from or ""))
        files = (folder / WEIGHTS for folder in owners if folder is not None)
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

    def own_folder(self, id: str) -> Path:
        """Return the folder of one of the user's runs, even a damaged one."""
        folder = self._folder(id) or self.open(id).folder
        if folder.parent == self._shipped:
            raise RationaleError(f"The run {id} comes with Rationale, and cannot be deleted.")
        return folder

    def delete(self, id: str) -> Item:
        """Move a run to the trash."""
        return self._trash.take("run", self.own_folder(id))

    def delete_for_good(self, id: str) -> None:
        access.require_writing("Deleting")
        atomic.remove(self.own_folder(id))

    def restore(self, item: Item) -> None:
        self._trash.put_back(item, self._own / item.label.name)

    def ids(self) -> list[str]:
        """Return the id of every run, even a damaged one."""
        return [*(folder.name for folder in folders(self._shipped)), *self.own_ids()]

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

    def _folder(self, id: str) -> Path | None:
        candidates = (self._shipped / id, self._own / id) if is_name(id) else ()
        return next(filter(ownership.is_run, candidates), None)

    def _read(self, folder: Path, datasets: tuple[DatasetEntry, ...]) -> Run:
        run = _read(folder, folder.parent == self._shipped, file_version(folder / RECORD))
        return run if run.shipped else with_its_dataset(run, datasets)


@lru_cache(maxsize=4096)
def _read(folder: Path, shipped: bool, version: object) -> Run:
    record = RunRecord.read(folder / RECORD)
    if record.id != folder.name:
        raise damaged(folder / RECORD, f"it belongs in a folder named {record.id}")
    return Run(folder, record, shipped)
