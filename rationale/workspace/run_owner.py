"""Which of the workspace's datasets a run belongs to.

A run follows its dataset's id. If that dataset is gone (it was replaced, or the run comes from
another workspace), one that has or had its name takes the run, given the same words and classes.
"""

from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any

from rationale.data.spacing import Spacing
from rationale.errors import RationaleError
from rationale.workspace.datasets import DatasetEntry
from rationale.workspace.run import Run


def with_its_dataset(run: Run, datasets: tuple[DatasetEntry, ...]) -> Run:
    """Return the run with its dataset's present id and name in its record."""
    record = run.record
    owner = next((each for each in datasets if each.id == record.dataset_id), None)
    if owner is None:
        namesakes = [each for each in datasets if each.name == record.dataset]
        namesakes += [each for each in datasets if record.dataset in each.former_names]
        owner = next((each for each in namesakes if _fits(run, each)), None)
    trained_on = None
    if not record.dataset_id and record.system == "trained":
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
    # Format 1 did not record the classes, so the labels must show that they are not swapped.
    return all(ours[s] == theirs[s] or _labels_agree(run, dataset, s) for s in ours)


def _labels_agree(run: Run, dataset: DatasetEntry, split: str) -> bool:
    try:
        documents = dataset.original().split(split)
        labels = dict(zip(documents.ids, documents.labels, strict=True))
        pairs = [(each.label, labels.get(each.id)) for each in run.outcomes(split)]
    except RationaleError:  # opening the damaged file for its own sake will report it
        return True
    same = [ours == theirs for ours, theirs in pairs if None not in (ours, theirs)]
    return not same or fmean(same) > 1 / 2


@lru_cache(maxsize=4096)
def _updated(run: Run, owner: DatasetEntry | None, trained_on: DatasetEntry | None) -> Run:
    record = run.record
    changes: dict[str, Any] = {}
    if owner is not None:
        changes = {"dataset_id": owner.id, "dataset": owner.name}
    if not record.dataset_id:
        words = min(each.words for each in record.fingerprints.values())
        changes.setdefault("dataset_id", f"{record.dataset[:100]}-{words[:8]}")
        if owner is not None and owner.record is not None:
            changes["task"] = owner.record.about.task
        if record.system == "trained" and trained_on and trained_on.id != trained_on.name:
            changes["spacing"] = _spacing(trained_on)
    if all(getattr(record, name) == value for name, value in changes.items()):
        return run
    return replace(run, record=record.model_copy(update=changes))


@lru_cache(maxsize=32)
def _spacing(dataset: DatasetEntry) -> Spacing | None:
    try:
        return Spacing.of(dataset.original().split("train"))
    except RationaleError:
        return None
