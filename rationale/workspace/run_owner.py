"""Which of the workspace's datasets a run belongs to.

A run follows its dataset's id. If that dataset is gone (it was replaced, or the run comes from
another workspace), one that has or had its name takes the run, given the same words and classes.
A record without a dataset's id also lacks the task and the spacing, which are then filled in.
"""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from rationale.data.spacing import Spacing
from rationale.errors import RationaleError
from rationale.workspace.datasets import DatasetEntry
from rationale.workspace.formats import runs as older
from rationale.workspace.run import Run
from rationale.workspace.spec import Adaptation, Trained


def with_its_dataset(run: Run, datasets: tuple[DatasetEntry, ...]) -> Run:
    """Return the run with its dataset's present id and name in its record."""
    record = run.record
    owner = next((each for each in datasets if each.id == record.dataset_id), None)
    if owner is None:
        namesakes = [each for each in datasets if each.name == record.dataset]
        namesakes += [each for each in datasets if record.dataset in each.former_names]
        owner = next((each for each in namesakes if _fits(run, each)), None)
    trained_on = next((each for each in datasets if each.name == record.trained_on), None)
    return _updated(run, owner, trained_on if record.trained_on else owner)


@lru_cache(maxsize=4096)
def _fits(run: Run, dataset: DatasetEntry) -> bool:
    if dataset.record is None:
        return False
    ours, theirs = run.record.fingerprints, dataset.record.fingerprints
    if any(split not in theirs or theirs[split].words != ours[split].words for split in ours):
        return False
    if run.record.dataset_id:
        return run.record.task.classes == dataset.record.about.classes
    return all(ours[s] == theirs[s] or _labels_agree(run, dataset, s) for s in ours)


def _labels_agree(run: Run, dataset: DatasetEntry, split: str) -> bool:
    try:
        documents = dataset.original().split(split)
        labels = dict(zip(documents.ids, documents.labels, strict=True))
        return older.has_same_classes((e.label, labels.get(e.id)) for e in run.outcomes(split))
    except RationaleError:  # opening the damaged file for its own sake will report it
        return True


@lru_cache(maxsize=4096)
def _updated(run: Run, owner: DatasetEntry | None, trained_on: DatasetEntry | None) -> Run:
    record = run.record
    changes: dict[str, Any] = {"dataset_id": owner.id, "dataset": owner.name} if owner else {}
    if not record.dataset_id:
        changes.setdefault("dataset_id", older.lost_dataset_id(record.dataset, record.fingerprints))
        if owner is not None and owner.record is not None:
            changes["task"] = owner.record.about.task
        if isinstance(record.spec, Trained) and trained_on and trained_on.id != trained_on.name:
            changes["adaptation"] = Adaptation(spacing=_spacing(trained_on))
    if all(getattr(record, name) == value for name, value in changes.items()):
        return run
    return replace(run, record=record.model_copy(update=changes))


@lru_cache(maxsize=32)
def _spacing(dataset: DatasetEntry) -> Spacing | None:
    with suppress(RationaleError):
        return Spacing.of(dataset.original().split("train"))
    return None
