"""The store of runs: the shipped ones, which are never written to, and the user's."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from rationale import atomic
from rationale.errors import RationaleError
from rationale.workspace.run import RECORD, WEIGHTS, Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.stored import damaged, folders, is_name


@dataclass(frozen=True)
class Listing:
    runs: list[Run]
    problems: list[str]  # why each of the other folders could not be opened


class RunStore:
    def __init__(self, own: Path, shipped: Path) -> None:
        self._own, self._shipped = own, shipped

    def scan(self) -> Listing:
        return self._list([*folders(self._shipped), *folders(self._own)])

    def of(self, dataset: str) -> list[Run]:
        return [run for run in self.scan().runs if run.record.dataset == dataset]

    def own_datasets(self) -> list[str]:
        return sorted({run.record.dataset for run in self._list(folders(self._own)).runs})

    def _list(self, found: Iterable[Path]) -> Listing:
        listing = Listing([], [])
        for folder in found:
            try:
                listing.runs.append(self._read(folder))
            except RationaleError as error:
                listing.problems.append(str(error))
        return listing

    def __contains__(self, id: str) -> bool:
        return self._folder(id) is not None

    def open(self, id: str) -> Run:
        folder = self._folder(id)
        if folder is None:
            raise RationaleError(f"There is no run {id}. To list the runs: rationale runs")
        return self._read(folder)

    def weights(self, run: Run) -> Path | None:
        """The run's weights, or those of the run that was applied to make it."""
        owners = (run.folder, self._folder(run.record.weights_from or ""))
        files = (folder / WEIGHTS for folder in owners if folder is not None)
        return next((file for file in files if file.is_file()), None)

    @contextmanager
    def adding(self, id: str) -> Iterator[Path]:
        """Yield a path to fill. It becomes a run only if the block succeeds."""
        if id in self:
            raise RationaleError(f"There is already a run {id}.")
        with atomic.writing(self._own / id) as draft:
            yield draft

    def staging(self) -> AbstractContextManager[Path]:
        """A hidden folder beside the runs, which is gone after the block."""
        return atomic.scratch(self._own)

    def _folder(self, id: str) -> Path | None:
        candidates = (self._shipped / id, self._own / id) if is_name(id) else ()
        return next((folder for folder in candidates if folder.is_dir()), None)

    def _read(self, folder: Path) -> Run:
        record = folder / RECORD
        modified = record.stat().st_mtime_ns if record.is_file() else 0
        return _read(folder, folder.parent == self._shipped, modified)


@lru_cache(maxsize=4096)
def _read(folder: Path, shipped: bool, modified: int) -> Run:
    record = RunRecord.read(folder / RECORD)
    if record.id != folder.name:
        raise damaged(folder / RECORD, f"it belongs in a folder named {record.id}")
    return Run(folder, record, shipped)
