"""Offer training documents to an annotator, store their marks, and retrain on them."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from rationale.data.dataset import Dataset
from rationale.data.document import Document, Marks
from rationale.data.sampling import lot
from rationale.evaluation.held_out import Estimate
from rationale.models.recipe import Recipe
from rationale.models.variants.self_setting import AUTO, GUIDED, Guided
from rationale.workspace.layer import Annotation, Layer, marks_of
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

SPLIT = "train"  # dev and test stay unseen, so that they can still judge a guided run
UNNAMED = "Unnamed annotator"


def work_of(layer: Layer, annotator: str | None) -> dict[str, Annotation]:
    """Return what an annotator has marked or skipped, by document id, oldest first."""
    return {
        each.id: each
        for each in layer.annotations
        if (each.split, each.annotator) == (SPLIT, annotator)
    }


def offered(
    dataset: Dataset, own: Collection[str], labels: Collection[int], *, again: bool = False
) -> list[str]:
    """Return the annotator's `own` documents and those left to do, in one fixed random order.

    Documents that already have evidence are left out, unless they are wanted `again`.
    """
    split = dataset.split(SPLIT)
    rows = zip(split.ids, split.labels, split.sizes(), strict=True)
    ids = [
        id
        for id, label, (_, evidence_words) in rows
        if id in own or (label in labels and (again or evidence_words is None))
    ]
    return sorted(ids, key=lot)


def next_to_do(order: list[str], done: Collection[str], current: str | None = None) -> str | None:
    """Return the first document after the current one that is not done, going round the end."""
    start = order.index(current) + 1 if current in order else 0
    following = order[start:] + order[:start]
    return next((id for id in following if id not in done and id != current), None)


def marks_in(document: Document, annotation: Annotation | None) -> tuple[Marks, Marks | None]:
    """Return the marks on a document's text, and on its query if it has one."""
    text, query = (annotation.spans, annotation.query_spans) if annotation else (None, None)
    part = document.query_part
    of_query = None if part is None else marks_of(query or [], len(part))
    return marks_of(text or [], len(document)), of_query


def change_marks(
    workspace: Workspace,
    dataset: str,
    id: str,
    annotator: str,
    words: range,
    *,
    marked: bool,
    in_query: bool = False,
) -> None:
    """Mark or unmark words. With no mark left, the document is no longer annotated."""
    with workspace.datasets.locked():
        document = workspace.datasets.open(dataset).split(SPLIT).find(id)
        before = work_of(workspace.corrections.read(dataset), annotator).get(id)
        text, query = marks_in(document, before)
        (query if in_query and query is not None else text)[words.start : words.stop] = marked
        if text.any() or (query is not None and query.any()):
            workspace.corrections.annotate(dataset, SPLIT, id, annotator, text, query)
        else:
            workspace.corrections.withdraw(dataset, SPLIT, id, annotator)


def learning_runs(workspace: Workspace, dataset: Dataset) -> list[Run]:
    """Return the auto and guided runs that were trained here on this dataset, oldest first."""
    runs = [
        run
        for run in workspace.runs.of(dataset.id)
        if run.record.variant in (AUTO.name, GUIDED.name)
        and not (run.record.trained_on or run.shipped)
    ]
    return sorted(runs, key=lambda run: run.record.created)


def retraining(workspace: Workspace, dataset: Dataset) -> Recipe:
    """Return a guided recipe with room for every annotation, and else like the latest run's."""
    marked = workspace.corrections.read(dataset).annotations
    count = len({each.id for each in marked if each.split == SPLIT and each.spans is not None})
    size = {"annotated_size": max(count, Guided.annotated_size)}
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
    learned = run.record.details.get("learned")
    stored = learned.get("estimate") if isinstance(learned, dict) else None
    return None if stored is None else TypeAdapter(Estimate).validate_python(stored)


@dataclass(frozen=True, kw_only=True)
class Difference:
    """How two runs' rationales differ on dev, each under its own threshold."""

    kept: int
    added: int
    dropped: int
    most_changed: str | None  # a document's id


def difference(before: Run, after: Run, dataset: Dataset) -> Difference | None:
    """Return what changed, or None unless both runs hold scores for these dev documents."""
    if not all(run.has_predictions("dev") and run.fits(dataset, "dev") for run in (before, after)):
        return None
    old, new = before.predictions("dev"), after.predictions("dev")
    counts: dict[str, list[int]] = {}
    for id in new:
        if id in old:
            was, now = before.record.rule.mark(old[id]), after.record.rule.mark(new[id])
            counts[id] = [int(each.sum()) for each in (was & now, now & ~was, was & ~now)]
    kept, added, dropped = np.sum([[0, 0, 0], *counts.values()], axis=0).tolist()
    most = max(counts, key=lambda id: sum(counts[id][1:])) if added or dropped else None
    return Difference(kept=kept, added=added, dropped=dropped, most_changed=most)
