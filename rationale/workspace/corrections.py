"""Change a dataset's evidence: correct it, annotate more documents, or choose the reference.

Each change reads the layer afresh under a lock, so that several tabs and processes merge. A
dataset is given as itself, by id or by name.
"""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import MAJORITY, UNION, Document, Marks
from rationale.errors import RationaleError
from rationale.workspace.datasets import DatasetStore
from rationale.workspace.layer import (
    Annotation,
    Correction,
    Layer,
    correction,
    digest,
    marks_of,
    spans_of,
)
from rationale.workspace.stored import tidy_name

__all__ = ["Change", "CorrectionStore", "correction"]

_CLIENTS_REMEMBERED = 500


@dataclass(frozen=True, kw_only=True)
class Change:
    """One gesture in a browser tab, which numbers its changes from 1 and may send one twice."""

    client: str
    number: int
    action: Literal["mark", "unmark", "undo", "reset"]
    words: Sequence[int] = ()  # positions, counted from 0
    in_query: bool = False


class CorrectionStore:
    def __init__(self, datasets: DatasetStore) -> None:
        self._datasets = datasets

    def read(self, dataset: Dataset | str) -> Layer:
        return self._datasets.layer(_key(dataset))

    def apply(self, dataset: Dataset | str, split: str, id: str, *changes: Change) -> None:
        """Apply the changes to one document in order, skipping any that were applied before."""
        with self._changing(dataset) as layer:
            document = self._datasets.open(_key(dataset)).split(split).find(id)
            for change in changes:
                if change.number <= layer.applied.get(change.client, 0):
                    continue
                _apply(layer.corrections, split, document, change)
                layer.applied.pop(change.client, None)  # the oldest client stays first
                layer.applied[change.client] = change.number
            for client in list(layer.applied)[:-_CLIENTS_REMEMBERED]:
                del layer.applied[client]

    def acknowledged(self, dataset: Dataset | str) -> dict[str, int]:
        """Return the number of the latest change that was applied, for each client."""
        return self.read(dataset).applied

    def add(self, dataset: Dataset | str, *new: Correction) -> None:
        """Set documents' evidence outright."""
        with self._changing(dataset) as layer:
            layer.corrections.extend(new)

    def undo(self, dataset: Dataset | str, split: str, id: str) -> None:
        """Take back the latest change to a document."""
        with self._changing(dataset) as layer:
            document = self._datasets.open(_key(dataset)).split(split).find(id)
            for position in _history(layer.corrections, split, document)[-1:]:
                del layer.corrections[position]

    def undoable(self, dataset: Dataset, split: str, id: str) -> int:
        """Return how many changes to a document can be taken back."""
        return len(_history(self.read(dataset).corrections, split, dataset.split(split).find(id)))

    def corrected(self, dataset: Dataset | str) -> list[tuple[str, str]]:
        """Return the split and id of each document whose evidence is corrected."""
        splits = self._datasets.open(_key(dataset)).splits
        return [(name, id) for name, split in splits.items() for id in split.corrected]

    def reset(self, dataset: Dataset | str, split: str | None = None, id: str | None = None) -> int:
        """Bring back the original evidence of a document, a split or all, and return how many.

        Undo on a document takes its reset back.
        """
        with self._changing(dataset) as layer:
            splits = self._datasets.open(_key(dataset)).splits
            chosen = [
                correction(in_split, splits[in_split].find(its_id), None)
                for in_split, its_id in self.corrected(dataset)
                if split in (None, in_split) and id in (None, its_id)
            ]
            layer.corrections.extend(chosen)
        return len(chosen)

    def choose_reference(self, dataset: Dataset, reference: str) -> None:
        """Choose whose marks are the evidence: `union`, `majority`, or an annotator."""
        found = _annotator(dataset, reference) or f"({reference.strip('()')})"
        if found not in (UNION, MAJORITY, *dataset.annotators):
            names = map(dataset.annotator_name, dataset.annotators)
            known = ", ".join(["union", "majority", *names])
            raise RationaleError(f"The reference of {dataset.name} must be one of {known}.")
        with self._locked(dataset):
            layer = self.read(dataset).model_copy(update={"reference": found})
            layer.write(self._datasets.layer_path(dataset.id))

    def add_annotator(self, dataset: Dataset | str, name: str) -> str:
        """Return the id of the annotator of this name, who is added if there is none."""
        name = _annotator_name(name)
        with self._changing(dataset) as layer:
            current = self._datasets.open(_key(dataset))
            ids = [*layer.annotator_names, *current.annotators]
            found = next((id for id in ids if current.annotator_name(id) == name), None)
            id = found or f"annotator-{uuid.uuid4().hex[:8]}"
            layer.annotator_names[id] = name
        return id

    def rename_annotator(self, dataset: Dataset | str, annotator: str, name: str) -> None:
        """Give an annotator, known by id or name, another name. The id stays."""
        name = _annotator_name(name)
        with self._changing(dataset) as layer:
            current = self._datasets.open(_key(dataset))
            if (id := _annotator(current, annotator)) is None:
                raise RationaleError(f"{current.name} has no annotator {annotator}.")
            others = {*current.annotators, *current.annotator_names} - {id}
            if name in map(current.annotator_name, others):
                raise RationaleError(
                    f"{current.name} has an annotator {name}. Choose another name."
                )
            layer.annotator_names[id] = name

    def annotate(
        self,
        dataset: Dataset | str,
        split: str,
        id: str,
        annotator: str,
        marks: Marks | None,
        query_marks: Marks | None = None,
    ) -> None:
        """Store an annotator's evidence for a document, in place of any that they gave before.

        Marks that are all false mean "no evidence". None skips the document.
        """
        with self._changing(dataset) as layer:
            document = self._datasets.open(_key(dataset)).split(split).find(id)
            if annotator not in layer.annotator_names:
                raise RationaleError(f"There is no annotator {annotator}. Give your name first.")
            for given, part in ((marks, document), (query_marks, document.query_part or ())):
                if given is not None and len(given) != len(part):
                    raise RationaleError(
                        f"Document {id}: {len(part)} words but {len(given)} marks. "
                        "Give one mark for each word."
                    )
            _withdraw(layer, split, id, annotator)
            spans = {"spans": spans_of(marks), "query_spans": spans_of(query_marks)}
            layer.annotations.append(Annotation(split=split, id=id, annotator=annotator, **spans))

    def withdraw(self, dataset: Dataset | str, split: str, id: str, annotator: str) -> None:
        """Take back what an annotator gave for a document, or their skip."""
        with self._changing(dataset) as layer:
            _withdraw(layer, split, id, annotator)

    @contextmanager
    def _locked(self, dataset: Dataset | str) -> Iterator[None]:
        access.require_writing("Changing evidence")
        with self._datasets.locked():
            yield

    @contextmanager
    def _changing(self, dataset: Dataset | str) -> Iterator[Layer]:
        """Yield the layer, to be changed in place. It is stored if the block succeeds."""
        with self._locked(dataset):
            layer = self.read(dataset).model_copy(deep=True)
            yield layer
            layer.write(self._datasets.layer_path(_key(dataset)))


def _key(dataset: Dataset | str) -> str:
    return dataset if isinstance(dataset, str) else dataset.id


def _annotator(dataset: Dataset, id_or_name: str) -> str | None:
    ids = [*dataset.annotators, *dataset.annotator_names]
    named = (id for id in ids if dataset.annotator_name(id) == id_or_name)
    return id_or_name if id_or_name in ids else next(named, None)


def _annotator_name(name: str) -> str:
    if not name.strip():
        raise RationaleError("An annotator needs a name. Type one.")
    return tidy_name(name)


def _withdraw(layer: Layer, *key: str) -> None:
    layer.annotations[:] = [a for a in layer.annotations if (a.split, a.id, a.annotator) != key]


def _history(corrections: list[Correction], split: str, document: Document) -> list[int]:
    """Return the positions of a document's corrections, oldest first."""
    key = (split, document.id, digest(document))
    return [at for at, each in enumerate(corrections) if (each.split, each.id, each.words) == key]


def _apply(corrections: list[Correction], split: str, document: Document, change: Change) -> None:
    """Add or remove one correction. Every gesture is one, even if another tab made it first."""
    history = _history(corrections, split, document)
    if change.action == "undo":
        for position in history[-1:]:
            del corrections[position]
        return
    after = original = correction(split, document, None)
    before = corrections[history[-1]] if history else original
    if change.action != "reset":
        part = document.query_part if change.in_query else document
        if part is None or not all(0 <= word < len(part) for word in change.words):
            raise RationaleError(f"Document {document.id} has no such words. Reload the page.")
        field = "query_spans" if change.in_query else "spans"
        spans, evidence = getattr(before, field), replace(part, corrected=None).evidence
        new = marks_of(spans_of(evidence) or [] if spans is None else spans, len(part))
        new[list(change.words)] = change.action == "mark"
        is_original = evidence is not None and np.array_equal(new, evidence)
        after = before.model_copy(update={field: None if is_original else spans_of(new)})
    corrections.append(after)
