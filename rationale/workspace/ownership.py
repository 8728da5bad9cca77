"""Tell what Rationale wrote from what else lies in the workspace, which may be a project's folder.

A folder's name proves nothing. Whatever is not proved ours is never listed, moved or deleted.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from rationale import atomic
from rationale.data.document import SPLITS
from rationale.workspace import dataset_files
from rationale.workspace.run import FAITHFULNESS, METRICS, OUTCOMES, RECORD
from rationale.workspace.stored import folders

_RECORD_START = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"id":.*"fingerprints":', re.DOTALL)
_FEATURES = re.compile(r"v\d+-[0-9a-f]{20}-.+")
_SAVED_EPOCH = re.compile(r"[0-9a-f]{20}\.safetensors")
_DRAFT = re.compile(rf"{re.escape(atomic.DRAFT)}[0-9a-f]{{12}}")
_DRAFT_DEPTHS = ("", "*/", "*/*/")


def is_dataset(folder: Path) -> bool:
    return (folder / dataset_files.RECORD).is_file()


def is_run(folder: Path) -> bool:
    """Return whether a folder is a run, even a damaged one. Other tools write a run.json too."""
    try:
        names = {path.name for path in folder.iterdir()}
        if names & {RECORD, METRICS} and names & set(map(OUTCOMES.format, SPLITS)):
            return True
        if RECORD in names:
            return _RECORD_START.match((folder / RECORD).read_bytes()) is not None
    except OSError:
        return False
    return bool(names) and names <= set(map(FAITHFULNESS.format, SPLITS))


def datasets(root: Path) -> Iterator[Path]:
    return filter(is_dataset, folders(root))


def runs(root: Path) -> Iterator[Path]:
    return filter(is_run, folders(root))


def features(root: Path) -> list[Path]:
    return [path for path in root.glob("*") if _FEATURES.fullmatch(path.name)]


def saved_epochs(root: Path) -> list[Path]:
    return [path for path in root.glob("*") if _SAVED_EPOCH.fullmatch(path.name)]


def with_receipts(root: Path) -> list[Path]:
    """Return the downloads or uploads in a folder. Their names are not ours to choose."""
    return [path for path in root.rglob("*") if atomic.receipt(path).is_file()]


def drafts(home: Path) -> list[Path]:
    found = (path for depth in _DRAFT_DEPTHS for path in home.glob(f"{depth}{atomic.DRAFT}*"))
    return [path for path in found if _DRAFT.fullmatch(path.name)]
