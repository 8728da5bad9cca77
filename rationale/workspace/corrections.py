"""The user's layer over a dataset: corrected evidence, and whose marks are the reference.

The dataset's own files never change. Each correction is kept, so that any can be undone.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock

from rationale import access, atomic
from rationale.data.dataset import Dataset, Split
from rationale.data.document import MAJORITY, UNION, Document, Marks
from rationale.errors import RationaleError
from rationale.evaluation.spans import runs
from rationale.workspace.stored import Part, Stored


class Correction(Part):
    split: str
    id: str
    words: str  # a digest, so that it never lands on another text of the same id
    spans: list[tuple[int, int]] | None  # None brings the original back


class Layer(Stored):
    reference: str = UNION
    corrections: list[Correction] = []  # oldest first


def _digest(document: Document) -> str:
    return hashlib.sha256(json.dumps(document.read_words()).encode()).hexdigest()[:12]


def correction(split: str, document: Document, marks: Marks | None) -> Correction:
    spans = None if marks is None else runs(marks).tolist()
    return Correction(split=split, id=document.id, words=_digest(document), spans=spans)


class CorrectionStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, dataset: str) -> Path:
        return self._folder / f"{dataset}.json"

    def read(self, dataset: str) -> Layer:
        return Layer.read(self.path(dataset)) if self.path(dataset).exists() else Layer()

    def add(self, dataset: str, *new: Correction) -> None:
        self._change(dataset, lambda old: {"corrections": [*old.corrections, *new]})

    def undo(self, dataset: str, split: str, id: str) -> None:
        """Take back this document's latest correction."""

        def without(old: Layer) -> dict[str, object]:
            own = [each for each in old.corrections if (each.split, each.id) == (split, id)]
            return {
                "corrections": [each for each in old.corrections if not own or each is not own[-1]]
            }

        self._change(dataset, without)

    def choose_reference(self, dataset: Dataset, reference: str) -> None:
        """`union`, `majority`, or an annotator's name."""
        if reference not in dataset.annotators:
            reference = f"({reference.strip('()')})"
            if reference not in (UNION, MAJORITY):
                known = ", ".join(["union", "majority", *dataset.annotators])
                raise RationaleError(f"The reference of {dataset.name} must be one of {known}.")
        self._change(dataset.name, lambda old: {"reference": reference})

    def _change(self, dataset: str, changes: Callable[[Layer], Mapping[str, object]]) -> None:
        access.require_writing("Changing evidence")
        with atomic.explained(self.path(dataset)), FileLock(self._folder / f".{dataset}.lock"):
            old = self.read(dataset)
            old.model_copy(update=changes(old)).write(self.path(dataset))


def laid_over(dataset: Dataset, layer: Layer) -> Dataset:
    """The evidence's fingerprint follows the layer, so that runs' stored metrics go stale."""
    reference = layer.reference if layer.reference in (MAJORITY, *dataset.annotators) else UNION
    splits, prints = {}, dict(dataset.fingerprints)
    for name, split in dataset.splits.items():
        latest = {each.id: each for each in layer.corrections if each.split == name}
        valid = {
            id: each.spans
            for id, each in sorted(latest.items())
            if each.spans is not None
            and id in split.positions
            and _digest(split.find(id)) == each.words
        }
        if not valid and reference == UNION:
            splits[name] = split
            continue
        marks = {id: _marks(spans, len(split.find(id))) for id, spans in valid.items()}
        splits[name] = Split(split.table, reference, marks)
        changed = json.dumps([prints[name].evidence, reference, valid]).encode()
        prints[name] = replace(prints[name], evidence=hashlib.sha256(changed).hexdigest()[:20])
    return replace(dataset, splits=splits, fingerprints=prints, reference=reference)


def _marks(spans: list[tuple[int, int]], words: int) -> Marks:
    marks = np.zeros(words, bool)
    for start, stop in spans:
        marks[start:stop] = True
    return marks
