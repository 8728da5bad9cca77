"""Move runs between workspaces: as a folder, an archive or a hub repository.

Only a run's own files are ever copied, by their plain names, and none of them holds code.
"""

import shutil
import tarfile
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from safetensors import SafetensorError, safe_open

from rationale import access, atomic
from rationale.data.document import SPLITS
from rationale.errors import RationaleError
from rationale.workspace.run import FAITHFULNESS, METRICS, OUTCOMES, RECORD, SCORES, WEIGHTS, Run
from rationale.workspace.run_record import RunRecord
from rationale.workspace.runs import RunStore
from rationale.workspace.stored import damaged

MAX_BYTES = 8 << 30
MAX_ENTRIES = 10_000
_FILES = (
    RECORD,
    METRICS,
    WEIGHTS,
    *(f.format(s) for f in (SCORES, OUTCOMES, FAITHFULNESS) for s in SPLITS),
)

# A path inside the source, its size, and how to open it.
Entry = tuple[PurePosixPath, int, Callable[[], IO[Any] | None]]


def pack(runs: RunStore, run: Run, target: Path) -> None:
    """Write a zip archive that holds all that another workspace needs."""
    files = [run.folder / name for name in _FILES if name != WEIGHTS] + [runs.weights(run)]
    with atomic.writing(target) as draft, zipfile.ZipFile(draft, "w") as archive:
        for file in files:
            if file is not None and file.is_file():
                archive.write(file, f"{run.id}/{file.name}")


def locate(source: str) -> Path:
    """The file or folder that a path or hub id stands for. Of a hub model, only its config."""
    access.require_writing("Loading")
    if not source.strip():
        raise RationaleError("Name a folder, an archive or a hub id to load.")
    if (path := Path(source).expanduser()).exists():
        return path
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(source, allow_patterns=[*_FILES, "config.json"]))
    except Exception as error:  # the hub's client passes on its HTTP library's own exceptions
        raise RationaleError(
            f"{source} is neither a path on this machine nor a hub repository that can be "
            "reached. Check its spelling and the network."
        ) from error


def is_model(path: Path) -> bool:
    """Whether it holds a Hugging Face model, and not a run."""
    return (path / "config.json").is_file() and not (path / RECORD).is_file()


def load(runs: RunStore, source: Path, shown_as: str | None = None) -> Run:
    """Check a run and copy it in. Loading the same run twice gives the first copy."""
    shown_as = shown_as or str(source)
    with runs.staging() as staged:
        _copy(source, staged, shown_as)
        try:
            record = RunRecord.read(staged / RECORD)
            _check(Run(staged, record))
        except RationaleError as error:
            raise RationaleError(str(error).replace(str(staged), shown_as)) from error
        for run in runs.scan().runs:
            if run.record.created == record.created and _as_made(run.record) == _as_made(record):
                return run
        if record.id in runs:
            record = record.model_copy(update={"id": f"{record.id[:100]}-{uuid.uuid4().hex[:6]}"})
            record.write(staged / RECORD)
        with runs.adding(record.id) as folder:
            staged.rename(folder)
    return runs.open(record.id)


def _as_made(record: RunRecord) -> dict[str, Any]:
    """Return the record without what a workspace may change: ids, names and filled-in fields."""
    return record.model_dump(exclude={"id", "name", "dataset", "dataset_id", "task", "spacing"})


def _copy(source: Path, target: Path, shown_as: str) -> None:
    try:
        with _entries(source) as entries:
            for path, _, opener in _run_files(entries, shown_as):
                if file := opener():
                    with file, (target / path.name).open("wb") as copy:
                        shutil.copyfileobj(file, copy)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, RuntimeError) as error:
        raise RationaleError(
            f"{shown_as} is not a whole zip or tar archive. Give a run's folder, or an archive "
            "from: rationale pack"
        ) from error
    except OSError as error:
        raise RationaleError(f"{shown_as} could not be copied: {error}.") from error


@contextmanager
def _entries(source: Path) -> Iterator[Iterator[Entry]]:
    if source.is_dir():
        files = (file for file in source.iterdir() if file.is_file())
        yield ((PurePosixPath(f.name), f.stat().st_size, partial(f.open, "rb")) for f in files)
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as zipped:
            yield (
                (PurePosixPath(each.filename), each.file_size, partial(zipped.open, each))
                for each in zipped.infolist()
            )
    else:
        with tarfile.open(source) as tar:
            yield (
                (PurePosixPath(each.name), each.size, partial(tar.extractfile, each))
                for each in tar
                if each.isfile()
            )


def _run_files(entries: Iterator[Entry], shown_as: str) -> list[Entry]:
    found, size = [], 0
    for count, entry in enumerate(entries, start=1):
        size += entry[1]
        if size > MAX_BYTES or count > MAX_ENTRIES:
            raise RationaleError(
                f"{shown_as} holds more than {MAX_BYTES >> 30} GB or {MAX_ENTRIES:,} files. "
                "Give one run alone."
            )
        if entry[0].name in _FILES:
            found.append(entry)
    homes = [path.parent for path, _, _ in found if path.name == RECORD]
    if len(homes) != 1:
        raise RationaleError(
            f"{shown_as} must hold one Rationale run, but has {len(homes)} files named {RECORD}. "
            "Give one run's folder or archive, or a Hugging Face classifier's folder."
        )
    return [entry for entry in found if entry[0].parent == homes[0]]


def _check(run: Run) -> None:
    """Read every file once, so that damage shows now and not in a meeting."""
    for split in run.record.fingerprints:
        run.metrics(split)
        words = {each.id: each.words for each in run.outcomes(split)}
        for each in run.predictions(split).values() if run.has_predictions(split) else ():
            if each.scores is not None and len(each.scores) != words.get(each.id):
                cause = f"the scores of {each.id} do not match its words in number"
                raise damaged(run.folder / SCORES.format(split), cause)
    if (run.folder / WEIGHTS).exists():
        try:
            with safe_open(run.folder / WEIGHTS, "numpy"):
                pass
        except SafetensorError as error:
            raise damaged(run.folder / WEIGHTS, f"not a whole safetensors file: {error}") from error
