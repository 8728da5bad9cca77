"""Offer training documents to an annotator, store their marks, and retrain on them."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from rationale.data.dataset import Dataset
from rationale.data.document import MAJORITY, UNION, Document, Marks
from rationale.data.sampling import shuffle_key
from rationale.errors import RationaleError
from rationale.evaluation.held_out import Estimate
from rationale.models.recipe import Recipe
from rationale.models.variants.self_setting import AUTO, GUIDED, IMITATING
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

SPLIT = "train"  # dev and test stay unseen, so that they can still judge a guided run


@dataclass(frozen=True, kw_only=True)
class Work:
    """The ids of the training documents that one annotator has dealt with, here or elsewhere."""

    annotated: set[str]
    skipped: set[str]

    @property
    def done(self) -> set[str]:
        return self.annotated | self.skipped


def annotated_by(dataset: Dataset, annotator: str) -> set[str]:
    return {id for id, theirs in dataset.split(SPLIT).annotators_of.items() if annotator in theirs}


def work_of(workspace: Workspace, dataset: Dataset, annotator: str) -> Work:
    edits = workspace.corrections.read(dataset).edits
    latest = {e.id: e for e in edits if (e.split, e.annotator) == (SPLIT, annotator)}
    annotated = annotated_by(dataset, annotator)
    skipped = {id for id, edit in latest.items() if edit.action == "set"} - annotated
    return Work(annotated=annotated, skipped=skipped)


def of_classes(dataset: Dataset, labels: Collection[int], *, again: bool = False) -> set[str]:
    """Return the training documents of these classes, and only `again` those that have marks."""
    split = dataset.split(SPLIT)
    marked = {id for id, annotators in split.annotators_of.items() if annotators}
    ids = {id for id, label in zip(split.ids, split.labels, strict=True) if label in labels}
    return ids if again else ids - marked - set(split.corrected)


def in_order(dataset: Dataset, ids: Collection[str]) -> list[str]:
    """Return these training documents in one random order, which is the same for everyone."""
    return sorted((id for id in dataset.split(SPLIT).ids if id in ids), key=shuffle_key)


def next_to_do(order: list[str], done: Collection[str], current: str | None = None) -> str | None:
    """Return the first document after the current one that is not done, going round the end."""
    start = order.index(current) + 1 if current in order else 0
    following = order[start:] + order[:start]
    return next((id for id in following if id not in done and id != current), None)


def marks_in(document: Document, annotator: str) -> list[Marks]:
    """Return an annotator's marks on a document's text, and on its query if it has one."""
    return [
        each.annotations.get(annotator, np.zeros(len(each), bool)) for each in document.segments
    ]


def leave_unmarked(
    workspace: Workspace, dataset: str, id: str, annotator: str, *, skipped: bool
) -> None:
    """Store that a document has no evidence, or was skipped. It never removes a mark."""
    with workspace.datasets.locked():
        marks = marks_in(workspace.datasets.open(dataset).split(SPLIT).find(id), annotator)
        if any(each.any() for each in marks):
            raise RationaleError(f"You have marked words in {id}. Unmark them first.")
        workspace.corrections.annotate(dataset, SPLIT, id, annotator, *[None] if skipped else marks)


def is_left_out(dataset: Dataset, annotator: str) -> bool:
    """Return whether the evidence is someone else's marks alone, so that these do not count."""
    return dataset.reference not in (UNION, MAJORITY, annotator)


def learning_runs(workspace: Workspace, dataset: Dataset) -> list[Run]:
    """Return the auto and guided runs that were trained here on this dataset, oldest first."""
    runs = [
        run
        for run in workspace.runs.of(dataset.id)
        if run.record.variant in (AUTO.name, GUIDED.name, IMITATING.name)
        and not (run.record.trained_on or run.shipped)
    ]
    return sorted(runs, key=lambda run: run.record.created)


def retraining(workspace: Workspace, dataset: Dataset) -> Recipe:
    """Return a guided recipe with room for every annotation, and else like the latest run's."""
    # Room for all documents, since more may be annotated before the job starts.
    size = {"annotated_size": len(dataset.split(SPLIT))}
    if not (runs := learning_runs(workspace, dataset)):
        return Recipe.make(dataset=dataset.id, variant=GUIDED.name, options=size)
    latest = runs[-1].record
    return Recipe.make(
        dataset=dataset.id,
        variant=GUIDED.name,
        encoder=latest.encoder,
        mode=latest.mode,
        seed=latest.seed,
        options=latest.options | size,
    )


def estimate_of(run: Run) -> Estimate | None:
    stored = run.record.learned.get("estimate")
    return None if stored is None else TypeAdapter(Estimate).validate_python(stored)
