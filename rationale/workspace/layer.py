"""The user's layer over a dataset: corrections, added annotations, and whose marks count.

The dataset's own files never change. Every correction is kept, so that each can be undone.
"""

import hashlib
import json
from dataclasses import replace

import numpy as np

from rationale.data.dataset import Dataset, Split, UserMarks
from rationale.data.document import MAJORITY, UNION, Document, Marks
from rationale.evaluation.spans import runs
from rationale.workspace.stored import Part, Stored

WordSpans = list[tuple[int, int]]  # each from its first word up to, and without, its last


class Correction(Part):
    """A document's evidence after one change."""

    split: str
    id: str
    words: str  # a digest, so that it never lands on another text of the same id
    spans: WordSpans | None  # None brings the original back
    query_spans: WordSpans | None = None


class Annotation(Part):
    """What one of the user's annotators made of a document."""

    split: str
    id: str
    annotator: str
    spans: WordSpans | None  # None if they skipped it; empty for "no evidence"
    query_spans: WordSpans | None = None


class Layer(Stored):
    reference: str = UNION
    corrections: list[Correction] = []  # oldest first
    annotations: list[Annotation] = []  # oldest first
    annotator_names: dict[str, str] = {}  # by id
    applied: dict[str, int] = {}  # the number of each browser tab's latest change


def digest(document: Document) -> str:
    return hashlib.sha256(json.dumps(document.read_words()).encode()).hexdigest()[:12]


def spans_of(marks: Marks | None) -> WordSpans | None:
    return None if marks is None else [(start, stop) for start, stop in runs(marks).tolist()]


def marks_of(spans: WordSpans, words: int) -> Marks:
    marks = np.zeros(words, bool)
    for start, stop in spans:
        marks[start:stop] = True
    return marks


def correction(
    split: str, document: Document, marks: Marks | None, query_marks: Marks | None = None
) -> Correction:
    return Correction(
        split=split,
        id=document.id,
        words=digest(document),
        spans=spans_of(marks),
        query_spans=spans_of(query_marks),
    )


def laid_over(dataset: Dataset, layer: Layer) -> Dataset:
    """Return the dataset as the user sees it, with fingerprints that show changed evidence."""
    known = (MAJORITY, *dataset.annotators, *layer.annotator_names)
    reference = layer.reference if layer.reference in known else UNION
    splits, fingerprints = dict(dataset.splits), dict(dataset.fingerprints)
    for name, split in dataset.splits.items():
        latest = {
            each.id: each
            for each in layer.corrections
            if each.split == name and each.id in split.positions
        }
        corrections = [
            each
            for _, each in sorted(latest.items())
            if (each.spans, each.query_spans) != (None, None)
            and digest(split.find(each.id)) == each.words
        ]
        annotations = [
            each
            for each in layer.annotations
            if each.split == name and each.id in split.positions and each.spans is not None
        ]
        if not corrections and not annotations and reference == UNION:
            continue
        splits[name] = Split(split.table, reference, *_user_marks(split, corrections, annotations))
        changes = [fingerprints[name].evidence, reference, {c.id: c.spans for c in corrections}]
        changes += [c.model_dump() for c in corrections if c.query_spans is not None]
        changes += sorted(each.model_dump_json() for each in annotations)
        evidence = hashlib.sha256(json.dumps(changes).encode()).hexdigest()[:20]
        fingerprints[name] = replace(fingerprints[name], evidence=evidence)
    return replace(
        dataset,
        splits=splits,
        fingerprints=fingerprints,
        reference=reference,
        annotator_names={**dataset.annotator_names, **layer.annotator_names},
    )


def _user_marks(
    split: Split, corrections: list[Correction], annotations: list[Annotation]
) -> tuple[UserMarks, UserMarks]:
    """Return the marks over the split's texts, and those over its queries."""
    corrected: tuple[dict[str, Marks], ...] = ({}, {})
    added: tuple[dict[str, dict[str, Marks]], ...] = ({}, {})
    entries: list[Correction | Annotation] = [*corrections, *annotations]
    for entry in entries:
        document = split.find(entry.id)
        parts = ((document, entry.spans), (document.query_part, entry.query_spans))
        for index, (part, spans) in enumerate(parts):
            if part is None or spans is None:
                continue
            if isinstance(entry, Correction):
                corrected[index][entry.id] = marks_of(spans, len(part))
            else:
                added[index].setdefault(entry.id, {})[entry.annotator] = marks_of(spans, len(part))
    return UserMarks(corrected[0], added[0]), UserMarks(corrected[1], added[1])
