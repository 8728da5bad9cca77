"""A dataset's folder: Arrow files that `datasets.load_from_disk` opens too, and its record."""

import hashlib
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from pydantic import Field

from rationale.data.dataset import About, Fingerprint, Split
from rationale.data.document import SPLITS, Document
from rationale.errors import RationaleError
from rationale.workspace.stored import NAME, Stored, damaged

RECORD = "rationale.json"


class DatasetRecord(Stored):
    id: str = Field(default="", pattern=f"^({NAME})?$")  # if it is empty, `formats` derives one
    former_names: list[str] = []  # so that runs and links which hold one still find it
    about: About
    fingerprints: dict[str, Fingerprint]  # of each split that has documents
    checksums: dict[str, str] = {}  # of each split's Arrow files, where they were recorded


def check_splits(name: str, about: About, splits: Mapping[str, Sequence[Document]]) -> None:
    """Refuse documents that cannot be stored as one dataset."""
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


def write(
    folder: Path, id: str, about: About, splits: Mapping[str, Sequence[Document]]
) -> DatasetRecord:
    import datasets  # slow to import, so reading goes straight to the Arrow files

    datasets.disable_progress_bars()
    fingerprints = {name: Fingerprint.of(documents) for name, documents in splits.items()}
    tables = {
        name: datasets.Dataset(Split.of(documents).table, fingerprint=fingerprints[name].words)
        for name, documents in splits.items()
    }
    datasets.DatasetDict(tables).save_to_disk(folder)
    checksums = {name: _checksum(folder / name) for name in splits}
    record = DatasetRecord(id=id, about=about, fingerprints=fingerprints, checksums=checksums)
    record.write(folder / RECORD)
    return record


def read_splits(folder: Path, record: DatasetRecord) -> dict[str, Split]:
    """Return the splits, refusing any whose files are not as they were written."""
    splits = {}
    for name in record.fingerprints:
        try:
            if name in record.checksums and _checksum(folder / name) != record.checksums[name]:
                raise damaged(folder / name, "its Arrow files are not as they were written")
            splits[name] = Split(pa.concat_tables(map(_read_table, _arrow_files(folder / name))))
        except (OSError, pa.ArrowException) as error:
            raise damaged(folder / name, error) from error
    return splits


def _arrow_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("data-*.arrow"))  # `datasets` keeps its own caches beside them


def _checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in _arrow_files(folder):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:20]


def _read_table(path: Path) -> pa.Table:
    # Windows cannot rename or delete a folder while one of its files is mapped.
    file = pa.BufferReader(path.read_bytes()) if os.name == "nt" else pa.memory_map(str(path))
    table = pa.ipc.open_stream(file).read_all()
    # Arrow takes zeros, or the end of the file, for the marker that ends a stream.
    ended_at, marker = file.tell(), b"\xff\xff\xff\xff\0\0\0\0"
    if ended_at != file.size() or file.read_at(len(marker), ended_at - len(marker)) != marker:
        raise damaged(path, "it is cut short or partly zeroed")
    table.validate(full=True)
    return table
