"""Move runs between workspaces: as a folder, an archive or a hub repository.

Only a run's own files are ever copied, by their plain names, and none of them holds code.
"""

import uuid
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from rationale import access, atomic, hub_errors, locations
from rationale.data import archives
from rationale.data.document import SPLITS
from rationale.errors import RationaleError
from rationale.workspace.run import FAITHFULNESS, RECORD, WEIGHTS, Run
from rationale.workspace.run_checks import CHECKSUMS, FIXED_FILES, check_run, check_weights
from rationale.workspace.run_record import RunRecord
from rationale.workspace.runs import RunStore
from rationale.workspace.stored import WAY_OUT

LIMIT = archives.Limit(bytes=8 << 30, files=10_000, advice="Give one run alone.")
_FILES = (RECORD, CHECKSUMS, *FIXED_FILES, *map(FAITHFULNESS.format, SPLITS))


def pack(runs: RunStore, run: Run, target: Path) -> None:
    """Write a zip archive that holds all that another workspace needs. Damage is refused."""
    runs.check(run)
    if weights := runs.weights(run):
        check_weights(weights)
    with run.files() as folder, atomic.writing(target) as draft, ZipFile(draft, "w") as archive:
        archive.writestr(f"{run.id}/{RECORD}", run.record.model_dump_json() + "\n")
        for split in run.record.fingerprints:
            if found := runs.faithfulness(run, split):
                archive.writestr(f"{run.id}/{FAITHFULNESS.format(split)}", found.model_dump_json())
        for name in (CHECKSUMS, *FIXED_FILES):
            file = weights if name == WEIGHTS else folder / name
            if file and file.is_file():
                archive.write(file, f"{run.id}/{name}")


def locate(source: str) -> Path:
    """Return the file or folder that a path or hub id names. Of a hub model, only its config."""
    access.require_writing("Loading")
    if not source.strip():
        raise RationaleError("Name a folder, an archive or a hub id to load.")
    if (path := locations.typed(source)).exists():
        return path
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(source, allow_patterns=[*_FILES, "config.json"]))
    except Exception as error:  # the hub's client passes on its HTTP library's own exceptions
        unknown = f"{source} could not be fetched ({error}). Check its spelling and the network."
        raise hub_errors.explained(error, source) or RationaleError(unknown) from error


def is_model(path: Path) -> bool:
    """Return whether a folder holds a Hugging Face model, and not a run."""
    return (path / "config.json").is_file() and not (path / RECORD).is_file()


def load(runs: RunStore, source: Path, shown_as: str | None = None) -> Run:
    """Check a run and copy it in. A run that is here already gains what the archive adds to it."""
    shown_as = shown_as or str(source)
    with runs.staging() as staged:
        _copy(source, staged, shown_as)
        try:
            record = RunRecord.read(staged / RECORD)
            check_run(Run(staged, record))
        except RationaleError as error:
            said = str(error).replace(str(staged), shown_as).replace(WAY_OUT, "Get it again.")
            raise RationaleError(said) from error
        for run in runs.scan().runs:
            if run.record.created == record.created and _as_made(run.record) == _as_made(record):
                return _updated(runs, run, Run(staged, record))
        if record.id in runs:
            record = record.model_copy(update={"id": f"{record.id[:100]}-{uuid.uuid4().hex[:6]}"})
            record.write(staged / RECORD)
        with runs.adding(record.id) as folder:
            staged.rename(folder)
    return runs.open(record.id)


def _updated(runs: RunStore, run: Run, loaded: Run) -> Run:
    """Return the run with another copy's faithfulness, and with its name if it has none."""
    for split in run.record.fingerprints:
        if found := runs.faithfulness(loaded, split):
            runs.keep_faithfulness(run, split, found)
    if loaded.record.name and not run.record.name and not run.shipped:
        return runs.rename(run.id, loaded.record.name)
    return run


def _as_made(record: RunRecord) -> dict[str, Any]:
    """Return the record without what a workspace may change: ids, names and filled-in fields."""
    names = dict.fromkeys(("id", "name", "dataset", "dataset_id", "task"), True)
    return record.model_dump(exclude={**names, "adaptation": {"spacing"}})


def _copy(source: Path, target: Path, shown_as: str) -> None:
    with archives.opened(source, shown_as, LIMIT) as members:
        found = [each for each in members if each.path.name in _FILES]
        homes = [each.path.parent for each in found if each.path.name == RECORD]
        if len(homes) != 1:
            raise RationaleError(
                f"{shown_as} must hold one Rationale run, but has {len(homes)} files named "
                f"{RECORD}. Give one run's folder, an archive from `rationale pack`, or a Hugging "
                "Face classifier's folder."
            )
        for member in found:
            if member.path.parent == homes[0]:
                with (target / member.path.name).open("wb") as copy:
                    copy.writelines(member.chunks())
