"""The store of datasets. Each is a folder that `datasets.load_from_disk` opens too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from rationale import atomic
from rationale.data.dataset import About, Dataset, Fingerprint, Split
from rationale.data.document import SPLITS, Document
from rationale.errors import RationaleError
from rationale.workspace.stored import Stored, damaged, folders, is_name

_RECORD = "rationale.json"


class DatasetRecord(Stored):
    about: About
    fingerprints: dict[str, Fingerprint]  # of each split that has documents


class DatasetStore:
    def __init__(self, own: Path, shipped: Path) -> None:
        self._own, self._shipped = own, shipped

    def names(self) -> list[str]:
        return [folder.name for root in (self._shipped, self._own) for folder in folders(root)]

    def __contains__(self, name: str) -> bool:
        return name in self.names()

    def open(self, name: str) -> Dataset:
        if name not in self:
            raise RationaleError(
                f"The dataset {name} is not in this workspace, which has "
                f"{', '.join(self.names())}. Get a corpus on the Datasets page, or with: "
                "rationale data get NAME"
            )
        folder = self._shipped / name if (self._shipped / name).is_dir() else self._own / name
        return _open(folder, folder.stat().st_mtime_ns)

    def add(self, name: str, about: About, splits: Mapping[str, Sequence[Document]]) -> Dataset:
        if not is_name(name):
            raise RationaleError(f"{name} cannot name a dataset. Use letters, digits, - and _.")
        if name in self:
            raise RationaleError(f"There is already a dataset {name}. Choose another name.")
        if unknown := sorted(splits.keys() - set(SPLITS)):
            raise RationaleError(f"{name} has a split {unknown[0]}. Use train, dev and test.")
        for split, documents in splits.items():
            for id, count in Counter(document.id for document in documents).most_common(1):
                if count > 1:
                    raise RationaleError(
                        f"{name}, {split}: {count} documents have the id {id}. Make ids unique."
                    )
        _write(self._own / name, about, {s: splits[s] for s in SPLITS if splits.get(s)})
        return self.open(name)


def _write(folder: Path, about: About, splits: Mapping[str, Sequence[Document]]) -> None:
    import datasets  # slow to import, so reading goes straight to the Arrow files

    datasets.disable_progress_bars()
    prints = {name: Fingerprint.of(documents) for name, documents in splits.items()}
    tables = {
        name: datasets.Dataset(Split.of(documents).table, fingerprint=prints[name].words)
        for name, documents in splits.items()
    }
    with atomic.writing(folder) as draft:
        datasets.DatasetDict(tables).save_to_disk(draft)
        DatasetRecord(about=about, fingerprints=prints).write(draft / _RECORD)


@lru_cache(maxsize=32)
def _open(folder: Path, modified: int) -> Dataset:
    record = DatasetRecord.read(folder / _RECORD)
    splits = {name: _read_split(folder / name) for name in record.fingerprints}
    return Dataset(
        name=folder.name, about=record.about, splits=splits, fingerprints=record.fingerprints
    )


def _read_split(folder: Path) -> Split:
    try:
        shards = [pa.memory_map(str(path)) for path in sorted(folder.glob("*.arrow"))]
        return Split(pa.concat_tables([pa.ipc.open_stream(shard).read_all() for shard in shards]))
    except (OSError, pa.ArrowException) as error:
        raise damaged(folder, error) from error
