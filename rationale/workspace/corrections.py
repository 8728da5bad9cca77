"""Change a dataset's evidence: correct it, annotate more documents, or choose the reference.

Each change reads the layer afresh under a lock, so that several tabs and processes merge. A
dataset is given as itself, by id or by name.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import MAJORITY, UNION, Document, Marks
from rationale.errors import RationaleError
from rationale.workspace.datasets import DatasetStore
from rationale.workspace.layer import EvidenceEdit, Layer, correction, digest
from rationale.workspace.stored import tidy_name

__all__ = ["Change", "CorrectionStore", "correction"]

_CLIENTS_REMEMBERED = 500


@dataclass(frozen=True, kw_only=True)
class Change:
    """One gesture in a browser tab, which numbers its changes from 1 and may send one twice."""

    client: str
    number: int
    action: Literal["mark", "unmark", "undo", "reset"]
    words: range = range(0)  # positions, counted from 0
    in_query: bool = False
    annotator: str | None = None  # whose marks it changes; None corrects the evidence itself
    seen: int = 0  # the version of the layer that the tab was showing


class CorrectionStore:
    def __init__(self, datasets: DatasetStore) -> None:
        self._datasets = datasets

    def read(self, dataset: Dataset | str) -> Layer:
        return self._datasets.layer(_key(dataset))

    def apply(self, dataset: Dataset | str, split: str, id: str, *changes: Change) -> None:
        """Apply the changes to one document in order, skipping any that were applied before."""
        with self._changing(dataset) as layer:
            current = self._datasets.open(_key(dataset))
            document = current.split(split).find(id)
            for change in changes:
                if change.number <= layer.applied.get(change.client, 0):
                    continue
                _apply(layer, current, split, document, change)
                layer.applied.pop(change.client, None)  # the oldest client stays first
                layer.applied[change.client] = change.number
            for client in list(layer.applied)[:-_CLIENTS_REMEMBERED]:
                del layer.applied[client]

    def acknowledged(self, dataset: Dataset | str) -> dict[str, int]:
        """Return the number of the latest change that was applied, for each client."""
        return self.read(dataset).applied

    def add(self, dataset: Dataset | str, *new: EvidenceEdit) -> None:
        """Set documents' evidence outright."""
        with self._changing(dataset) as layer:
            _append(layer, *new)

    def undo(self, dataset: Dataset | str, split: str, id: str) -> None:
        """Take back a document's latest correction."""
        with self._changing(dataset) as layer:
            document = self._datasets.open(_key(dataset)).split(split).find(id)
            for position in _history(layer, split, document)[-1:]:
                del layer.edits[position]

    def undoable(self, dataset: Dataset, split: str, id: str) -> int:
        """Return how many corrections of a document can be taken back."""
        return len(_history(self.read(dataset), split, dataset.split(split).find(id)))

    def corrected(self, dataset: Dataset | str) -> list[tuple[str, str]]:
        """Return the split and id of each document whose evidence is corrected."""
        splits = self._datasets.open(_key(dataset)).splits
        return [(name, id) for name, split in splits.items() for id in split.corrected]

    def annotated(self, dataset: Dataset | str) -> list[tuple[str, str]]:
        """Return the split and id of each document that someone has annotated in the app."""
        splits = self._datasets.open(_key(dataset)).splits
        found = (
            (each.split, each.id)
            for each in self.read(dataset).edits
            if each.annotator is not None
            and each.split in splits
            and each.annotator in splits[each.split].annotators_of.get(each.id, ())
        )
        return list(dict.fromkeys(found))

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
            _append(layer, *chosen)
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
            if (id := current.annotator_named(name)) is None:
                id = f"annotator-{uuid.uuid4().hex[:8]}"
                layer.annotator_names[id] = name
        return id

    def rename_annotator(self, dataset: Dataset | str, annotator: str, name: str) -> None:
        """Give an annotator, known by id or name, another name. The id stays."""
        name = _annotator_name(name)
        with self._changing(dataset) as layer:
            current = self._datasets.open(_key(dataset))
            if (id := _annotator(current, annotator)) is None:
                raise RationaleError(f"{current.name} has no annotator {annotator}.")
            if current.annotator_named(name) not in (None, id):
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
            current = self._datasets.open(_key(dataset))
            document = current.split(split).find(id)
            _check_annotator(current, annotator)
            for given, part in ((marks, document), (query_marks, document.query_part or ())):
                if given is not None and len(given) != len(part):
                    raise RationaleError(
                        f"Document {id}: {len(part)} words but {len(given)} marks. "
                        "Give one mark for each word."
                    )
            edit = correction(split, document, marks, query_marks)
            _append(layer, edit.model_copy(update={"annotator": annotator}))

    @contextmanager
    def _locked(self, dataset: Dataset | str) -> Iterator[None]:
        access.require_writing("Changing evidence")
        with self._datasets.locked():
            yield

    @contextmanager
    def _changing(self, dataset: Dataset | str) -> Iterator[Layer]:
        """Yield the layer, to be changed in place. It is stored if the block succeeds."""
        with self._locked(dataset):
            stored = self.read(dataset)  # it is cached, and shared with other readers
            layer = stored.model_copy(
                update={
                    "edits": list(stored.edits),
                    "annotator_names": dict(stored.annotator_names),
                    "applied": dict(stored.applied),
                    "version": stored.version + 1,
                }
            )
            yield layer
            layer.write(self._datasets.layer_path(_key(dataset)))


def _key(dataset: Dataset | str) -> str:
    return dataset if isinstance(dataset, str) else dataset.id


def _annotator(dataset: Dataset, id_or_name: str) -> str | None:
    is_id = id_or_name in dataset.known_annotators
    return id_or_name if is_id else dataset.annotator_named(id_or_name)


def _check_annotator(dataset: Dataset, id: str) -> None:
    if id not in dataset.known_annotators:
        raise RationaleError(f"{dataset.name} has no such annotator. Give your name first.")


def _annotator_name(name: str) -> str:
    if not name.strip():
        raise RationaleError("An annotator needs a name. Type one.")
    return tidy_name(name)


def _append(layer: Layer, *edits: EvidenceEdit) -> None:
    layer.edits.extend(each.model_copy(update={"version": layer.version}) for each in edits)


def _history(
    layer: Layer, split: str, document: Document, annotator: str | None = None
) -> list[int]:
    """Return the positions of a document's corrections, or an annotator's edits, oldest first."""
    key = (split, document.id, digest(document), annotator)
    return [at for at, e in enumerate(layer.edits) if (e.split, e.id, e.words, e.annotator) == key]


def _apply(layer: Layer, dataset: Dataset, split: str, document: Document, change: Change) -> None:
    """Add or remove one edit. Every gesture is one, even if another tab made it first."""
    if change.annotator is not None:
        _check_annotator(dataset, change.annotator)
    if change.action == "undo":
        for position in reversed(_history(layer, split, document, change.annotator)):
            edit = layer.edits[position]
            if edit.client == change.client or edit.version <= change.seen:
                del layer.edits[position]
                break
        return
    fields: dict[str, object] = {"annotator": change.annotator, "client": change.client}
    if change.action != "reset":
        part, words = document.query_part if change.in_query else document, change.words
        if part is None or not 0 <= words.start <= words.stop <= len(part):
            raise RationaleError(f"Document {document.id} has no such words. Reload the page.")
        fields |= {
            "action": change.action,
            "query_spans" if change.in_query else "spans": [(words.start, words.stop)],
            "reference": dataset.reference if change.annotator is None else None,
        }
    _append(layer, correction(split, document, None).model_copy(update=fields))
