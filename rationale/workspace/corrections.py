"""Change a dataset's evidence: correct it, annotate more documents, or choose the reference.

Each change reads the edits afresh under a lock, so that several tabs and processes merge.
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
from rationale.workspace.edits import SPAN_FIELDS, Edits, EvidenceEdit, correction
from rationale.workspace.stored import tidy_name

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
    seen: int = 0  # the version of the edits that the tab was showing
    # With runs, it decides on the change that they prompt. No tag takes the decision back.
    runs: tuple[str, ...] = ()
    tag: str = ""


class CorrectionStore:
    def __init__(self, datasets: DatasetStore) -> None:
        self._datasets = datasets

    def read(self, dataset: Dataset | str) -> Edits:
        return self._datasets.edits(dataset)

    def apply(self, dataset: Dataset | str, split: str, id: str, change: Change) -> None:
        """Apply a change to one document, unless it was applied before."""
        with self._changing(dataset) as (edits, current):
            if change.number > edits.applied.get(change.client, 0):
                _apply(edits, current, split, current.split(split).find(id), change)
                others = [each for each in edits.applied.items() if each[0] != change.client]
                edits.applied = dict(others[-_CLIENTS_REMEMBERED:]) | {change.client: change.number}

    def add(self, dataset: Dataset | str, edit: EvidenceEdit) -> None:
        """Set a document's evidence outright."""
        with self._changing(dataset) as (edits, _):
            edits.append(edit)

    def undoable(self, dataset: Dataset, split: str, id: str) -> int:
        """Return how many corrections of a document can be taken back."""
        return len(self.read(dataset).history(split, dataset.split(split).find(id)))

    def corrected(self, dataset: Dataset | str) -> list[tuple[str, str]]:
        """Return the split and id of each document whose evidence is corrected."""
        splits = self._datasets.open(dataset).splits
        return [(name, id) for name, split in splits.items() for id in split.corrected]

    def annotated(self, dataset: Dataset | str) -> set[tuple[str, str]]:
        """Return the split and id of each document that someone has annotated in the app."""
        splits = self._datasets.open(dataset).splits
        return {
            (each.split, each.id)
            for each in self.read(dataset).edits
            if each.annotator is not None
            and each.split in splits
            and each.annotator in splits[each.split].annotators_of.get(each.id, ())
        }

    def reset(
        self, dataset: Dataset | str, split: str | None = None, id: str | None = None
    ) -> None:
        """Bring back the original evidence of a document, a split or all. Undo takes it back."""
        with self._changing(dataset) as (edits, current):
            for its_split, its_id in self.corrected(dataset):
                if split in (None, its_split) and id in (None, its_id):
                    edits.append(correction(its_split, current.split(its_split).find(its_id)))

    def choose_reference(self, dataset: Dataset | str, reference: str) -> None:
        """Choose whose marks are the evidence: `union`, `majority`, or an annotator."""
        with self._changing(dataset) as (edits, current):
            edits.reference = _annotator(current, reference) or f"({reference.strip('()')})"
            if edits.reference not in (UNION, MAJORITY, *current.annotators):
                names = map(current.annotator_name, current.annotators)
                known = ", ".join(["union", "majority", *names])
                raise RationaleError(f"The reference of {current.name} must be one of {known}.")

    def add_annotator(self, dataset: Dataset | str, name: str) -> str:
        """Return the id of the annotator of this name, who is added if there is none."""
        name = _annotator_name(name)
        with self._changing(dataset) as (edits, current):
            if (id := current.annotator_named(name)) is None:
                id = f"annotator-{uuid.uuid4().hex[:8]}"
                edits.annotator_names[id] = name
        return id

    def rename_annotator(self, dataset: Dataset | str, annotator: str, name: str) -> None:
        """Give an annotator, known by id or name, another name. The id stays."""
        name = _annotator_name(name)
        with self._changing(dataset) as (edits, current):
            if (id := _annotator(current, annotator)) is None:
                raise RationaleError(f"{current.name} has no annotator {annotator}.")
            if current.annotator_named(name) not in (None, id):
                raise RationaleError(
                    f"{current.name} has an annotator {name}. Choose another name."
                )
            edits.annotator_names[id] = name

    def annotate(
        self, dataset: Dataset | str, split: str, id: str, annotator: str, *marks: Marks | None
    ) -> None:
        """Store an annotator's marks on each segment, in place of any that they gave before.

        Marks that are all false mean "no evidence". Giving none skips the document.
        """
        with self._changing(dataset) as (edits, current):
            _check_annotator(current, annotator)
            document = current.split(split).find(id)
            edits.append(correction(split, document, *marks), annotator=annotator)

    @contextmanager
    def _changing(self, dataset: Dataset | str) -> Iterator[tuple[Edits, Dataset]]:
        """Yield the edits, to be changed in place, and the dataset. They are stored afterwards."""
        access.require_writing("Changing evidence")
        with self._datasets.locked():
            edits = Edits(**dict(self.read(dataset)))  # a copy, since readers share the original
            edits.version += 1
            yield edits, self._datasets.open(dataset)
            edits.write(self._datasets.edits_path(dataset))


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


def _apply(edits: Edits, dataset: Dataset, split: str, document: Document, change: Change) -> None:
    """Add or remove one edit. Every gesture is one, even if another tab made it first."""
    if change.annotator is not None:
        _check_annotator(dataset, change.annotator)
    if change.action == "undo":
        for position in reversed(edits.history(split, document, change.annotator)):
            edit = edits.edits[position]
            if edit.client == change.client or edit.version <= change.seen:
                del edits.edits[position]
                break
        return
    fields: dict[str, object] = {"annotator": change.annotator, "client": change.client}
    if change.action != "reset":
        segment, words = int(change.in_query), change.words
        lengths = [len(each) for each in document.segments]
        if segment >= len(lengths) or not 0 <= words.start <= words.stop <= lengths[segment]:
            raise RationaleError(f"Document {document.id} has no such words. Reload the page.")
        fields |= {
            "action": change.action,
            SPAN_FIELDS[segment]: [(words.start, words.stop)],
            "reference": dataset.reference if change.annotator is None else None,
        }
    edit = correction(split, document).model_copy(update=fields)
    if change.runs:
        _decide(edits, edit, change)
    else:
        edits.append(edit)


def _decide(edits: Edits, edit: EvidenceEdit, change: Change) -> None:
    """Replace any earlier decision on the same span. Tags that differ only in capitals are one."""
    edits.edits = [each for each in edits.edits if each.tag is None or each.place != edit.place]
    if tag := tidy_name(change.tag).lower():
        edits.append(edit, tag=tag, runs=change.runs)
