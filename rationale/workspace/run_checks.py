"""Find out whether a run's files are still as they were written."""

import hashlib
from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

from rationale.data.document import SPLITS
from rationale.workspace import tables
from rationale.workspace.run import FAITHFULNESS, METRICS, OUTCOMES, REMARKS, SCORES, WEIGHTS, Run
from rationale.workspace.run_record import RunFaithfulness
from rationale.workspace.stored import Stored, damaged, file_version

CHECKSUMS = "checksums.json"
# The files that never change once the run is made.
FIXED_FILES = (METRICS, WEIGHTS, *(name.format(s) for name in (SCORES, OUTCOMES) for s in SPLITS))


class Checksums(Stored):
    files: dict[str, str]  # the SHA-256 of each, by name


def write_checksums(folder: Path) -> None:
    present = [name for name in FIXED_FILES if (folder / name).is_file()]
    Checksums(files={name: _checksum(folder / name) for name in present}).write(folder / CHECKSUMS)


def check_run(run: Run) -> None:
    """Read every file afresh, and raise an error that names the first damaged one."""
    folder = run.folder
    run.read_metrics()
    for split in run.record.fingerprints:
        scores = folder / SCORES.format(split)
        if run.has_outcomes(split) or scores.exists():
            words = {each.id: each.words for each in run.read_outcomes(split)}
        if scores.exists():
            for each in tables.Predictions(scores, folder / REMARKS.format(split)).values():
                if each.scores is not None and len(each.scores) != words.get(each.id):
                    cause = f"the scores of {each.id} do not match its words in number"
                    raise damaged(scores, cause)
        if (folder / FAITHFULNESS.format(split)).exists():
            RunFaithfulness.read(folder / FAITHFULNESS.format(split))
    if (folder / WEIGHTS).exists():
        check_weights(folder / WEIGHTS)
    for name in FIXED_FILES:
        _compare(folder / name)


def check_weights(path: Path) -> None:
    """Refuse weights that are cut or zeroed. Their format has no checksum of its own."""
    try:
        with safe_open(path, "numpy"):
            pass
    except (SafetensorError, OSError) as error:
        raise damaged(path, f"not a whole safetensors file: {error}") from error
    _compare(path)


def _compare(path: Path) -> None:
    listed = path.with_name(CHECKSUMS)  # not every run has them
    expected = Checksums.read(listed).files.get(path.name) if listed.exists() else None
    if expected is not None and not path.is_file():
        raise damaged(path, "it is missing")
    if expected is not None and _checksum(path) != expected:
        raise damaged(path, "it is not as it was written")


def _checksum(path: Path) -> str:
    return _checksum_of_version(path, file_version(path))


@lru_cache(maxsize=256)
def _checksum_of_version(path: Path, version: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
