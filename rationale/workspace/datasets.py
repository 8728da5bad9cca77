"""The store of datasets. Wherever it takes a dataset, an id or a name will do."""

import uuid
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from rationale import access, atomic
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset
from rationale.data.document import SPLITS, UNION, Document, Marks
from rationale.errors import RationaleError
from rationale.locations import SHIPPED_DATA
from rationale.workspace import dataset_files, format_one, ownership
from rationale.workspace.dataset_files import RECORD, DatasetRecord
from rationale.workspace.layer import Layer, correction, laid_over
from rationale.workspace.stored import file_version, is_name, read_bytes
from rationale.workspace.trash import Item, Trash


@dataclass(frozen=True, eq=False)
class DatasetEntry:
    """A dataset's folder and record, which are quick to read."""

    folder: Path
    id: str
    name: str
    record: DatasetRecord | None  # None if it is damaged

    @property
    def is_shipped(self) -> bool:
        return self.folder.parent == SHIPPED_DATA

    @property
    def former_names(self) -> list[str]:
        return self.record.former_names if self.record else []

    def original(self) -> Dataset:
        """Return the dataset as it was stored, without the user's layer."""
        return _original(self)

    def read_afresh(self) -> Dataset:
        """Return the same as `original`, checking the files again."""
        record = _record(self)
        return Dataset(
            id=self.id,
            name=self.name,
            about=record.about,
            splits=dataset_files.read_splits(self.folder, record),
            fingerprints=record.fingerprints,
        )


@dataclass(frozen=True)
class _LayerSource:
    path: Path
    content: bytes  # changes come too quickly for the file's time to tell them apart
    made_on: DatasetEntry | None = None  # a deleted namesake, which the corrections were made on


class DatasetStore:
    def __init__(self, own: Path, shipped: Path) -> None:
        self.folder, self._shipped = own, shipped
        self._layers, self._trash = own.parent / "corrections", Trash(own.parent)

    def entries(self) -> tuple[DatasetEntry, ...]:
        found = (*ownership.datasets(self._shipped), *ownership.datasets(self.folder))
        entries = tuple(read_entry(folder, folder.name) for folder in found)
        if access.hides_restricted_text():
            return tuple(e for e in entries if e.record and not e.record.about.restricted)
        return entries

    def names(self) -> list[str]:
        return [entry.name for entry in self.entries()]

    def find(self, dataset: str) -> DatasetEntry | None:
        """Return the dataset of this id, or else of this name, or else of this former name."""
        entries = self.entries()
        found = [each for each in entries if each.id == dataset]
        found += [each for each in entries if each.name == dataset]
        if dataset not in CORPORA:
            found += [each for each in entries if dataset in each.former_names]
        return found[0] if found else None

    def __contains__(self, dataset: str) -> bool:
        return self.find(dataset) is not None

    def entry(self, dataset: str) -> DatasetEntry:
        if found := self.find(dataset):
            return found
        raise RationaleError(
            f"The dataset {dataset} is not in this workspace, which has "
            f"{', '.join(self.names())}. Get a corpus on the Datasets page, or with: "
            "rationale data get NAME"
        )

    def about(self, dataset: str) -> About:
        return _record(self.entry(dataset)).about

    def is_shipped(self, dataset: str) -> bool:
        return (self._shipped / dataset).is_dir()

    def open(self, dataset: str) -> Dataset:
        """Return the dataset with the user's corrections, annotations and reference over it."""
        entry = self.entry(dataset)
        source = self._layer_source(entry)
        return _with_layer(entry, source) if source else entry.original()

    def layer(self, dataset: str) -> Layer:
        entry = self.entry(dataset)
        source = self._layer_source(entry)
        return _layer(entry, source) if source else Layer()

    def layer_path(self, dataset: str) -> Path:
        """Return where the user's layer over a dataset is written."""
        return self._layers / f"{self.entry(dataset).id}.json"

    def _layer_source(self, entry: DatasetEntry) -> _LayerSource | None:
        """Find a dataset's layer. Format 1 filed it by name, so namesakes shared one."""
        by_id, by_name = (self._layers / f"{stem}.json" for stem in (entry.id, entry.name))
        if by_id.exists():
            return _LayerSource(by_id, read_bytes(by_id))
        if entry.record is None or entry.record.id or not by_name.exists():
            return None
        written = by_name.stat().st_mtime
        earlier = [
            read_entry(item.content, entry.name)
            for item in self._trash.items()
            if item.is_format_one
            and (item.label.kind, item.label.name) == ("dataset", entry.name)
            and written < min(item.label.deleted.timestamp(), _stored_at(entry))
        ]
        return _LayerSource(by_name, read_bytes(by_name), earlier[-1] if earlier else None)

    def _file_layer_by_id(self, entry: DatasetEntry) -> None:
        """Give a dataset in format 1 its own layer, before its name or its namesakes change."""
        source = self._layer_source(entry)
        if source and source.path.stem != entry.id:
            _layer(entry, source).write(self._layers / f"{entry.id}.json")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads and processes from changing datasets and layers during the block."""
        lock = FileLock(self._layers / ".lock", is_singleton=True)  # a thread may take it again
        with atomic.explained(self._layers), lock:
            yield

    def check_name(self, name: str, *, replacing: bool = False) -> None:
        access.require_writing("Adding a dataset")
        if not is_name(name):
            raise RationaleError(f"{name} cannot name a dataset. Use letters, digits, - and _.")
        for each in self.entries():
            if name in (each.id, each.name) and not (replacing and name == each.name):
                raise RationaleError(
                    f"There is already a dataset {name}. Choose another name, or ask to replace it."
                )
        if (folder := self.folder / name).exists() and not ownership.is_dataset(folder):
            raise RationaleError(
                f"{folder} is in the way, and Rationale did not write it. Move it, choose another "
                "name, or set RATIONALE_HOME to a folder of its own."
            )

    def add(
        self,
        name: str,
        about: About,
        splits: Mapping[str, Sequence[Document]],
        *,
        replacing: bool = False,
        reference: str = UNION,
        annotator_names: Mapping[str, str] | None = None,
    ) -> Dataset:
        """Store a dataset under a new id, with its documents' corrections, all or nothing.

        A dataset that it replaces goes to the trash with its own corrections and reference.
        """
        self.check_name(name, replacing=replacing)
        _check_splits(name, about, splits)
        id = name if name in CORPORA else _new_id(name)
        layer = Layer(
            reference=reference,
            annotator_names=dict(annotator_names or {}),
            edits=[
                correction(split, each, each.corrected, _query_correction(each))
                for split, documents in splits.items()
                for each in documents
                if each.corrected is not None or _query_correction(each) is not None
            ],
        )
        originals = {s: list(map(_uncorrected, splits[s])) for s in SPLITS if splits.get(s)}
        with atomic.scratch(self.folder, self.folder / name) as scratch:
            draft = scratch / name
            record = dataset_files.write(draft, id, about, originals)
            with self.locked():
                self.check_name(name, replacing=replacing)  # another import may have been quicker
                if layer != Layer():  # first, so that the dataset never appears without it
                    layer.write(self._layers / f"{id}.json")
                if old := next((each for each in self.entries() if each.name == name), None):
                    record = record.model_copy(update={"former_names": old.former_names})
                    record.write(draft / RECORD)
                    self.delete(old.id)
                self._trash.prepare()
                atomic.publish(draft, self.folder / name)
        return self.open(id)

    def rename(self, dataset: str, name: str) -> Dataset:
        """Give one of the user's datasets another name. Its id stays, and all that holds it."""
        access.require_writing("Renaming")
        with self.locked():
            entry = self.entry(dataset)
            if entry.id == entry.name and entry.id in CORPORA:
                raise RationaleError(f"{entry.name} is built in, and cannot be renamed.")
            if name == entry.name:
                return self.open(entry.id)
            if name in CORPORA or any(name in (each.id, each.name) for each in self.entries()):
                raise RationaleError(f"There is already a dataset {name}. Choose another name.")
            self.check_name(name)
            record = _record(entry)
            self._file_layer_by_id(entry)
            title = name if record.about.title == entry.name else record.about.title
            changes = {
                "id": entry.id,
                "about": replace(record.about, title=title),
                "former_names": list(dict.fromkeys([*record.former_names, entry.name])),
            }
            record.model_copy(update=changes).write(entry.folder / RECORD)
            atomic.publish(entry.folder, self.folder / name)
            if entry.name in CORPORA:  # it had this name before a built-in corpus took it as its id
                (self._layers / f"{entry.name}.json").unlink(missing_ok=True)
        return self.open(entry.id)

    def own_folder(self, dataset: str) -> Path:
        """Return the folder of a dataset that can be deleted."""
        entry = self.entry(dataset)
        if entry.folder.parent == self._shipped:
            raise RationaleError(f"{entry.name} comes with Rationale, and cannot be deleted.")
        if dataset not in (entry.id, entry.name):
            raise RationaleError(f"{dataset} is now called {entry.name}. Give that name.")
        return entry.folder

    def delete(self, dataset: str) -> Item:
        """Move a dataset to the trash. Its runs stay, and its corrections return with it."""
        folder = self.own_folder(dataset)
        access.require_writing("Deleting")
        self._settle_namesake(folder.name)
        return self._trash.take("dataset", folder)

    def forget(self, item: Item) -> None:
        """Delete a dataset in the trash for good, with its layer unless it is a built-in corpus."""
        access.require_writing("Emptying the trash")
        if item.path.exists():  # someone else may have been quicker
            self._erase(read_entry(item.content, item.label.name), item.path)

    def delete_for_good(self, dataset: str) -> None:
        """Delete a dataset and its layer without the trash."""
        access.require_writing("Deleting")
        self._erase(self.entry(dataset), self.own_folder(dataset))

    def _erase(self, entry: DatasetEntry, folder: Path) -> None:
        self._settle_namesake(entry.name)
        atomic.remove(folder)
        in_trash = (each for each in self._trash.items() if each.label.kind == "dataset")
        holders = [*self.entries(), *(read_entry(i.content, i.label.name) for i in in_trash)]
        if entry.id not in (entry.name, *(each.id for each in holders)):
            (self._layers / f"{entry.id}.json").unlink(missing_ok=True)

    def _settle_namesake(self, name: str) -> None:
        with suppress(RationaleError):  # neither a full disk nor damage may stop a deletion
            entry = self.entry(name)
            if (source := self._layer_source(entry)) and source.made_on:
                self._file_layer_by_id(entry)

    def restore(self, item: Item) -> None:
        returning = read_entry(item.content, item.label.name)
        for each in self.entries():
            if each.id == returning.id and each.name != returning.name:
                raise RationaleError(f"The {item} is here already, as {each.name}.")
        self._trash.put_back(item, self.folder / item.label.name)


def read_entry(folder: Path, name: str) -> DatasetEntry:
    return _entry(folder, name, file_version(folder / RECORD))


@lru_cache(maxsize=1024)
def _entry(folder: Path, name: str, version: object) -> DatasetEntry:
    try:
        record = DatasetRecord.read(folder / RECORD)
    except RationaleError:  # it stays listed, and opening it says what is wrong
        return DatasetEntry(folder, name, name, None)
    id = record.id or format_one.dataset_id(name, (folder / RECORD).read_bytes())
    if id in CORPORA and CORPORA[id].about.classes == record.about.classes:
        # A built-in corpus is described by this release, which may know more of it.
        record = record.model_copy(update={"about": CORPORA[id].about})
    return DatasetEntry(folder, id, name, record)


def _record(entry: DatasetEntry) -> DatasetRecord:
    return entry.record or DatasetRecord.read(entry.folder / RECORD)


@lru_cache(maxsize=32)
def _original(entry: DatasetEntry) -> Dataset:
    return entry.read_afresh()


def _stored_at(entry: DatasetEntry) -> float:
    return (entry.folder / RECORD).stat().st_mtime


@lru_cache(maxsize=4)
def _layer(entry: DatasetEntry, source: _LayerSource) -> Layer:
    layer = Layer.parse(source.content, source.path)
    if source.made_on is None:
        return layer
    try:
        return format_one.without_outdated(layer, source.made_on.original(), entry.original())
    except RationaleError:  # a damaged namesake in the trash shows nothing either way
        return layer


@lru_cache(maxsize=4)
def _with_layer(entry: DatasetEntry, source: _LayerSource) -> Dataset:
    return laid_over(entry.original(), _layer(entry, source))


def _new_id(name: str) -> str:
    return f"{name[:100]}-{uuid.uuid4().hex[:8]}"


def _query_correction(document: Document) -> Marks | None:
    return None if document.query_part is None else document.query_part.corrected


def _uncorrected(document: Document) -> Document:
    """Return the document as it is stored: without corrections, and with the union as evidence."""
    parts = filter(None, (document, document.query_part))
    if all(part.corrected is None and part.reference == UNION for part in parts):
        return document
    query = document.query_part and _uncorrected(document.query_part)
    return replace(document, corrected=None, reference=UNION, query_part=query)


def _check_splits(name: str, about: About, splits: Mapping[str, Sequence[Document]]) -> None:
    if unknown := sorted(splits.keys() - set(SPLITS)):
        raise RationaleError(f"{name} has a split {unknown[0]}. Use train, dev and test.")
    for split, documents in splits.items():
        for id, count in Counter(document.id for document in documents).most_common(1):
            if count > 1:
                raise RationaleError(
                    f"{name}, {split}: {count} documents have the id {id}. Make ids unique."
                )
        for each in documents:
            if each.label is not None and not 0 <= each.label < len(about.classes):
                raise RationaleError(
                    f"{name}, {split}: document {each.id} has the label {each.label}, but there "
                    f"are {len(about.classes)} classes. Count the labels from 0."
                )
