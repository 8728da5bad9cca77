"""Import a dataset from a script or a notebook."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rationale.data.dataset import Dataset
from rationale.data.importers.choices import Choices
from rationale.errors import RationaleError
from rationale.library.notices import AS_WARNINGS
from rationale.operations import dataset_import
from rationale.workspace.workspace import Workspace

_LISTS = ("evidence_labels", "evidence_classes", "negative", "split_of")


def import_dataset(
    workspace: Workspace,
    source: str | Path,
    *,
    name: str,
    replace: bool = False,
    trash_marks: bool = False,
    **choices: Any,
) -> Dataset:
    """The choices are those of `rationale data import`. What it reports comes as warnings."""
    if unknown := sorted(choices.keys() - vars(Choices()).keys()):
        raise RationaleError(
            f"There is no choice {unknown[0]}. Give any of {', '.join(vars(Choices()))}."
        )
    for key in _LISTS:
        if isinstance(given := choices.get(key), Mapping):
            choices[key] = tuple(f"{part}={split}" for part, split in given.items())
        elif given is not None:
            choices[key] = tuple(map(str, [given] if isinstance(given, str | int) else given))
    if choices.get("positive") is not None:
        choices["positive"] = str(choices["positive"])
    return dataset_import.import_dataset(
        workspace,
        source,
        name,
        Choices(**choices),
        AS_WARNINGS,
        replacing=replace,
        trash_marks=trash_marks,
    )
