"""Edits in formats 1 and 2, which kept corrections and annotations in two lists.

Format 1 also filed them by the dataset's name, so a dataset inherited those of one it replaced.
"""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from rationale.data.dataset import Dataset, Fingerprint


def upgrade(content: dict[str, Any]) -> dict[str, Any]:
    """Join the two lists. Each correction held all of a document's marks, not only its change."""
    edits, latest = list(content.get("annotations", [])), dict[object, Any]()
    for each in content.get("corrections", []):
        document = (each["split"], each["id"], each["words"])
        edits.append(each | _as_one_gesture(latest.get(document, {}), each))
        latest[document] = each
    return content | {"edits": edits}


def _as_one_gesture(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a `mark` or `unmark` that leads from one to the other, if one does."""
    for field, other in (("spans", "query_spans"), ("query_spans", "spans")):
        old, new = before.get(field), after.get(field)
        if old is None or new is None or before.get(other) != after.get(other):
            continue
        edges = sorted(set(chain(*old)) ^ set(chain(*new)))
        changed = list(zip(edges[::2], edges[1::2], strict=False))
        if abs(growth := _size(new) - _size(old)) == _size(changed):
            return {"action": "mark" if growth > 0 else "unmark", field: changed, other: None}
    return {}


def _size(spans: list[tuple[int, int]]) -> int:
    return sum(span[1] - span[0] for span in spans)


def made_on(written: float, stored: float, deleted: Mapping[Path, float]) -> Path | None:
    """Return the deleted namesake that a file of edits was written for, going by their times."""
    later = [folder for folder, time in deleted.items() if written < min(time, stored)]
    return min(later, key=deleted.__getitem__, default=None)


def carries_over(split: str, id: str, made_on: Dataset, replacement: Dataset) -> bool:
    """Return whether an inherited edit holds: its document came again with the same evidence."""

    def fingerprint(dataset: Dataset) -> Fingerprint | None:
        found = dataset.splits.get(split)
        return Fingerprint.of([found.find(id)]) if found and id in found.positions else None

    return fingerprint(made_on) == fingerprint(replacement)
