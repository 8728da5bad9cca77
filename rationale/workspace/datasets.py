"""The store of datasets. Each is a folder that `datasets.load_from_disk` opens too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from rationale import access, atomic
from rationale.data.dataset import About, Dataset, Fingerprint, Split
from rationale.data.document import SPLITS, Document
from rationale.errors import RationaleError
from rationale.workspace.corrections import CorrectionStore, Layer, laid_over
from rationale.workspace.stored import Stored, damaged, folders, is_name
from rationale.workspace.trash import Item, Trash

_RECORD = "rationale.json"


class DatasetRecord(Stored):
    about: About
    fingerprints: dict[str, Fingerprint]  # of each split that has documents


class DatasetStore:
    def __init__(self, own: Path, shipped: Path, corrections: CorrectionStore) -> None:
        self._own, self._shipped, self._corrections = own, shipped, corrections
        self._trash = Trash(own.parent)

    def names(self) -> list[str]:
        return [folder.name for root in (self._shipped, self._own) for folder in folders(root)]

    def __contains__(self, name: str) -> bool:
        return name in self.names()

    def about(self, name: str) -> About:
        return DatasetRecord.read(self._folder(name) / _RECORD).about

    def open(self, name: str) -> Dataset:
        """With the user's corrections and reference laid over it."""
        folder, layer = self._folder(name), self._corrections.path(name)
        stored = _open(folder, _version(folder))
        return _with_layer(stored, layer, _version(layer)) if layer.exists() else stored

    def _folder(self, name: str) -> Path:
        if name not in self:
            raise RationaleError(
                f"The dataset {name} is not in this workspace, which has "
                f"{', '.join(self.names())}. Get a corpus on the Datasets page, or with: "
                "rationale data get NAME"
            )
        return self._shipped / name if self.is_shipped(name) else self._own / name

    def is_shipped(self, name: str) -> bool:
        return (self._shipped / name).is_dir()

    def delete(self, name: str) -> Item:
        """Its runs and corrections stay."""
        if self._folder(name).parent == self._shipped:
            raise RationaleError(f"{name} comes with Rationale, and cannot be deleted.")
        return self._trash.take("dataset", self._own / name)

    def restore(self, item: Item) -> None:
        self._trash.put_back(item, self._own / item.label.name)

    def check_name(self, name: str, *, replacing: bool = False) -> None:
        access.require_writing("Adding a dataset")
        if not is_name(name):
            raise RationaleError(f"{name} cannot name a dataset. Use letters, digits, - and _.")
        if name in self and not replacing:
            raise RationaleError(
                f"There is already a dataset {name}. Choose another name, or ask to replace it."
            )

    def add(
        self,
        name: str,
        about: About,
        splits: Mapping[str, Sequence[Document]],
        *,
        replacing: bool = False,
    ) -> Dataset:
        self.check_name(name, replacing=replacing)
        if unknown := sorted(splits.keys() - set(SPLITS)):
            raise RationaleError(f"{name} has a split {unknown[0]}. Use train, dev and test.")
        for split, documents in splits.items():
            for id, count in Counter(document.id for document in documents).most_common(1):
                if count > 1:
                    raise RationaleError(
                        f"{name}, {split}: {count} documents have the id {id}. Make ids unique."
                    )
        with atomic.writing(self._own / name) as draft:
            _write(draft, about, {s: splits[s] for s in SPLITS if splits.get(s)})
            if replacing and name in self:
                self.delete(name)
        return self.open(name)


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_ino


@lru_cache(maxsize=4)
def _with_layer(dataset: Dataset, layer: Path, version: object) -> Dataset:
    return laid_over(dataset, Layer.read(layer))


def _write(folder: Path, about: About, splits: Mapping[str, Sequence[Document]]) -> None:
    import datasets  # slow to import, so reading goes straight to the Arrow files

    datasets.disable_progress_bars()
    prints = {name: Fingerprint.of(documents) for name, documents in splits.items()}
    tables = {
        name: datasets.Dataset(Split.of(documents).table, fingerprint=prints[name].words)
        for name, documents in splits.items()
    }
    datasets.DatasetDict(tables).save_to_disk(folder)
    DatasetRecord(about=about, fingerprints=prints).write(folder / _RECORD)


@lru_cache(maxsize=32)
def _open(folder: Path, version: object) -> Dataset:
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
