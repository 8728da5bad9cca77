"""The store of datasets. Wherever it takes a dataset, its id or its name will do too."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from rationale import access, atomic
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset, Fingerprint
from rationale.data.document import SPLITS, UNION, Document
from rationale.errors import RationaleError
from rationale.workspace import dataset_files, ownership
from rationale.workspace.dataset_files import RECORD, DatasetRecord
from rationale.workspace.edits import Edits, correction, edited
from rationale.workspace.formats import datasets as older_datasets
from rationale.workspace.formats import edits as older_edits
from rationale.workspace.stored import damaged, file_version, id_of, is_name, read_bytes
from rationale.workspace.trash import Item, Trash


@dataclass(frozen=True, eq=False)
class DatasetEntry:
    """A dataset's folder and record, which are quick to read."""

    folder: Path
    id: str
    name: str
    record: DatasetRecord | None  # None if it is damaged

    @property
    def former_names(self) -> list[str]:
        return self.record.former_names if self.record else []

    def original(self) -> Dataset:
        """Return the dataset as it was stored, without the user's edits."""
        return _original(self)


@dataclass(frozen=True)
class _EditsFile:
    path: Path
    content: bytes  # changes come too quickly for the file's time to tell them apart
    made_on: DatasetEntry | None = None  # a deleted namesake, which the edits were made on


class DatasetStore:
    def __init__(self, own: Path, shipped: Path, *, reviewed: bool = False) -> None:
        self.folder, self._shipped, self._reviewed = own, shipped, reviewed
        self._edits, self._trash = own.parent / "corrections", Trash(own.parent)

    def entries(self) -> tuple[DatasetEntry, ...]:
        found = (*ownership.datasets(self._shipped), *ownership.datasets(self.folder))
        entries = tuple(_entry_in(folder, folder.name) for folder in found)
        if access.hides_restricted_text():
            return tuple(e for e in entries if e.record and not e.record.about.restricted)
        return entries

    def names(self) -> list[str]:
        return [entry.name for entry in self.entries()]

    def find(self, dataset: Dataset | str) -> DatasetEntry | None:
        """Return the dataset of this id, or else of this name, or else of this former name."""
        entries, wanted = self.entries(), id_of(dataset)
        found = [each for each in entries if each.id == wanted]
        found += [each for each in entries if each.name == wanted]
        if wanted not in CORPORA:
            found += [each for each in entries if wanted in each.former_names]
        return found[0] if found else None

    def __contains__(self, dataset: Dataset | str) -> bool:
        return self.find(dataset) is not None

    def entry(self, dataset: Dataset | str) -> DatasetEntry:
        if found := self.find(dataset):
            return found
        raise RationaleError(
            f"The dataset {id_of(dataset)} is not in this workspace, which has "
            f"{', '.join(self.names())}. Get a corpus on the Datasets page, or with: "
            "rationale data get NAME"
        )

    def is_shipped(self, dataset: Dataset | str) -> bool:
        return self.entry(dataset).folder.parent == self._shipped

    def open(self, dataset: Dataset | str) -> Dataset:
        """Return the dataset with the user's corrections, annotations and reference."""
        entry = self.entry(dataset)
        file = self._edits_file(entry)
        return _edited(entry, file, self._reviewed) if file else entry.original()

    def check(self, dataset: Dataset | str) -> None:
        """Read every file afresh, and raise an error that names the first damaged one."""
        entry = self.entry(dataset)
        record = _record(entry)
        for name, split in dataset_files.read_splits(entry.folder, record).items():
            if name not in record.checksums and Fingerprint.of(split) != record.fingerprints[name]:
                raise damaged(entry.folder / name, "its documents are not as they were written")
        self.open(dataset)

    def edits(self, dataset: Dataset | str) -> Edits:
        entry = self.entry(dataset)
        file = self._edits_file(entry)
        return _edits(entry, file) if file else Edits()

    def edits_path(self, dataset: Dataset | str) -> Path:
        """Return where the user's edits to a dataset are written."""
        return self._edits / f"{self.entry(dataset).id}.json"

    def _edits_file(self, entry: DatasetEntry) -> _EditsFile | None:
        """Find a dataset's edits. Those of a dataset with no id of its own are filed by name."""
        by_id, by_name = (self._edits / f"{stem}.json" for stem in (entry.id, entry.name))
        if by_id.exists():
            return _EditsFile(by_id, read_bytes(by_id))
        if entry.record is None or entry.record.id or not by_name.exists():
            return None
        namesakes = {
            item.content: item.label.deleted.timestamp()
            for item in self._trash.items("dataset")
            if item.label.name == entry.name and item.has_label_file
        }
        written, stored = (path.stat().st_mtime for path in (by_name, entry.folder / RECORD))
        folder = older_edits.made_on(written, stored, namesakes)
        made_on = _entry_in(folder, entry.name) if folder else None
        return _EditsFile(by_name, read_bytes(by_name), made_on)

    def _file_edits_by_id(self, entry: DatasetEntry) -> None:
        """Give a dataset a file of edits of its own, before its name or its namesakes change."""
        file = self._edits_file(entry)
        if file and file.path.stem != entry.id:
            _edits(entry, file).write(self.edits_path(entry.id))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads and processes from changing datasets and edits during the block."""
        lock = FileLock(self._edits / ".lock", is_singleton=True)  # a thread may take it again
        with atomic.explained(self._edits), lock:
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
        dataset_files.check_splits(name, about, splits)
        id = name if name in CORPORA else f"{name[:100]}-{uuid.uuid4().hex[:8]}"
        edits = Edits(reference=reference, annotator_names=dict(annotator_names or {}))
        for split, documents in splits.items():
            for document in documents:
                corrected = [segment.corrected for segment in document.segments]
                if any(marks is not None for marks in corrected):
                    edits.append(correction(split, document, *corrected))
        originals = {s: list(map(_uncorrected, splits[s])) for s in SPLITS if splits.get(s)}
        with atomic.scratch(self.folder, self.folder / name) as scratch:
            draft = scratch / name
            record = dataset_files.write(draft, id, about, originals)
            with self.locked():
                self.check_name(name, replacing=replacing)  # another import may have been quicker
                if edits != Edits():  # first, so that the dataset never appears without them
                    edits.write(self._edits / f"{id}.json")
                if old := next((each for each in self.entries() if each.name == name), None):
                    record = record.model_copy(update={"former_names": old.former_names})
                    record.write(draft / RECORD)
                    self.delete(old.id)
                self._trash.prepare()
                atomic.publish(draft, self.folder / name)
        return self.open(id)

    def rename(self, dataset: Dataset | str, name: str) -> Dataset:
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
            self._file_edits_by_id(entry)
            title = name if record.about.title == entry.name else record.about.title
            changes = {
                "id": entry.id,
                "about": replace(record.about, title=title),
                "former_names": list(dict.fromkeys([*record.former_names, entry.name])),
            }
            record.model_copy(update=changes).write(entry.folder / RECORD)
            atomic.publish(entry.folder, self.folder / name)
            if entry.name in CORPORA:  # it had this name before a built-in corpus took it as its id
                (self._edits / f"{entry.name}.json").unlink(missing_ok=True)
        return self.open(entry.id)

    def own_folder(self, dataset: Dataset | str) -> Path:
        """Return the folder of a dataset that can be deleted."""
        entry = self.entry(dataset)
        if self.is_shipped(dataset):
            raise RationaleError(f"{entry.name} comes with Rationale, and cannot be deleted.")
        if id_of(dataset) not in (entry.id, entry.name):
            raise RationaleError(f"{dataset} is now called {entry.name}. Give that name.")
        return entry.folder

    def delete(self, dataset: Dataset | str) -> Item:
        """Move a dataset to the trash. Its runs stay, and its corrections return with it."""
        folder = self.own_folder(dataset)
        access.require_writing("Deleting")
        self._settle_namesake(folder.name)
        return self._trash.take("dataset", folder)

    def forget(self, item: Item) -> None:
        """Delete a dataset in the trash for good, with its edits unless it is a built-in corpus."""
        access.require_writing("Emptying the trash")
        if item.path.exists():  # someone else may have been quicker
            self._erase(_entry_in(item.content, item.label.name), item.path)

    def delete_for_good(self, dataset: Dataset | str) -> None:
        """Delete a dataset and its edits without the trash."""
        access.require_writing("Deleting")
        self._erase(self.entry(dataset), self.own_folder(dataset))

    def _erase(self, entry: DatasetEntry, folder: Path) -> None:
        self._settle_namesake(entry.name)
        atomic.remove(folder)
        in_trash = (_entry_in(i.content, i.label.name) for i in self._trash.items("dataset"))
        if entry.id not in (entry.name, *(each.id for each in (*self.entries(), *in_trash))):
            (self._edits / f"{entry.id}.json").unlink(missing_ok=True)

    def _settle_namesake(self, name: str) -> None:
        with suppress(RationaleError):  # neither a full disk nor damage may stop a deletion
            self._file_edits_by_id(self.entry(name))

    def restore(self, item: Item) -> None:
        returning = _entry_in(item.content, item.label.name)
        for each in self.entries():
            if each.id == returning.id and each.name != returning.name:
                raise RationaleError(f"The {item} is here already, as {each.name}.")
        self._trash.put_back(item, self.folder / item.label.name)


def _entry_in(folder: Path, name: str) -> DatasetEntry:
    return _entry(folder, name, file_version(folder / RECORD))


@lru_cache(maxsize=1024)
def _entry(folder: Path, name: str, version: object) -> DatasetEntry:
    try:
        record = DatasetRecord.read(folder / RECORD)
    except RationaleError:  # it stays listed, and opening it says what is wrong
        return DatasetEntry(folder, name, name, None)
    id = record.id or older_datasets.dataset_id(name, (folder / RECORD).read_bytes())
    if id in CORPORA and CORPORA[id].about.classes == record.about.classes:
        # A built-in corpus is described by this release, which may know more of it.
        record = record.model_copy(update={"about": CORPORA[id].about})
    return DatasetEntry(folder, id, name, record)


def _record(entry: DatasetEntry) -> DatasetRecord:
    return entry.record or DatasetRecord.read(entry.folder / RECORD)


@lru_cache(maxsize=32)
def _original(entry: DatasetEntry) -> Dataset:
    record = _record(entry)
    return Dataset(
        id=entry.id,
        name=entry.name,
        about=record.about,
        splits=dataset_files.read_splits(entry.folder, record),
        fingerprints=record.fingerprints,
    )


@lru_cache(maxsize=4)
def _edits(entry: DatasetEntry, file: _EditsFile) -> Edits:
    found = Edits.parse(file.content, file.path)
    if file.made_on is not None:
        with suppress(RationaleError):  # a damaged namesake in the trash shows nothing either way
            both = file.made_on.original(), entry.original()
            found.edits = [e for e in found.edits if older_edits.carries_over(e.split, e.id, *both)]
    return found


@lru_cache(maxsize=8)
def _edited(entry: DatasetEntry, file: _EditsFile, reviewed: bool) -> Dataset:
    in_force = _edits(entry, file).in_force(reviewed=reviewed)
    return entry.original() if in_force == Edits() else _replayed(entry, in_force.model_dump_json())


@lru_cache(maxsize=8)
def _replayed(entry: DatasetEntry, edits: str) -> Dataset:
    """Return the same object for the same edits, so that what was measured on it stays cached."""
    found, unedited = Edits.model_validate_json(edits), entry.original()
    dataset = edited(unedited, found)
    if not found.edits:
        return dataset
    if dataset.reference != UNION:
        only_reference = found.model_copy(update={"edits": []})
        unedited = _replayed(entry, only_reference.model_dump_json())
    is_comparable = unedited.reference == dataset.reference  # not if only the edits name it
    return replace(dataset, unedited=unedited if is_comparable else None)


def _uncorrected(document: Document) -> Document:
    """Return the document as it is stored: without corrections, and with the union as evidence."""
    if all(each.corrected is None and each.reference == UNION for each in document.segments):
        return document
    segments = (replace(each, corrected=None, reference=UNION) for each in document.segments)
    return document.with_segments(segments)
