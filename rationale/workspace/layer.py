"""The user's layer over a dataset: one list of edits to the evidence, and whose marks count.

The dataset's own files never change. An edit holds only what was changed, and a document's
evidence is found by replaying its edits in order.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any, Literal

import numpy as np

from rationale.data.dataset import Dataset, Split
from rationale.data.document import MAJORITY, UNION, Document, Marks, Span
from rationale.evaluation.spans import runs
from rationale.workspace.stored import Part, Stored

WordSpans = list[tuple[int, int]]  # each from its first word up to, and without, its last


class EvidenceEdit(Part):
    """One change to an annotator's marks on a document or, with no annotator, a correction.

    `mark` and `unmark` change the words of the spans. `set` replaces all marks: empty spans mean
    "no evidence", and None brings back what the dataset came with, which is how one skips.
    """

    split: str
    id: str
    words: str = ""  # a digest, so that it never lands on another text of the same id
    annotator: str | None = None
    action: Literal["mark", "unmark", "set"] = "set"
    spans: WordSpans | None
    query_spans: WordSpans | None = None
    reference: str | None = None  # whose evidence was on the screen when it was corrected
    client: str = ""  # the browser tab that made it
    version: int = 0  # the first version of the layer that held it


class Layer(Stored):
    reference: str = UNION
    edits: list[EvidenceEdit] = []  # oldest first
    annotator_names: dict[str, str] = {}  # by id
    applied: dict[str, int] = {}  # the number of each browser tab's latest change
    version: int = 0  # it rises each time the layer is stored

    @classmethod
    def upgrade(cls, content: dict[str, Any]) -> dict[str, Any]:
        """Join the two lists of formats 1 and 2, each of whose entries held all of its marks."""
        edits, latest = list(content.get("annotations", [])), dict[object, Any]()
        for each in content.get("corrections", []):
            document = (each["split"], each["id"], each["words"])
            edits.append(each | _as_one_gesture(latest.get(document), each))
            latest[document] = each
        kept = {name: content[name] for name in cls.model_fields if name in content}
        return kept | {"edits": edits}


def _as_one_gesture(before: dict[str, Any] | None, after: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a `mark` or `unmark` that leads from one to the other, if one does."""
    for field, other in (("spans", "query_spans"), ("query_spans", "spans")):
        old, new = (before or {}).get(field), after.get(field)
        if before is None or old is None or new is None or before.get(other) != after.get(other):
            continue
        edges = sorted(set(chain(*old)) ^ set(chain(*new)))
        changed = list(zip(edges[::2], edges[1::2], strict=False))
        if abs(growth := _size(new) - _size(old)) == _size(changed):
            return {"action": "mark" if growth > 0 else "unmark", field: changed, other: None}
    return {}


def _size(spans: WordSpans) -> int:
    return sum(span[1] - span[0] for span in spans)


def digest(document: Document) -> str:
    return hashlib.sha256(json.dumps(document.read_words()).encode()).hexdigest()[:12]


def spans_of(marks: Marks | None) -> WordSpans | None:
    return None if marks is None else [(start, stop) for start, stop in runs(marks).tolist()]


def correction(
    split: str, document: Document, marks: Marks | None, query_marks: Marks | None = None
) -> EvidenceEdit:
    """Return the edit that sets a document's evidence outright."""
    return EvidenceEdit(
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
    edits: dict[str, dict[str, list[EvidenceEdit]]] = defaultdict(lambda: defaultdict(list))
    for each in layer.edits:
        edits[each.split][each.id].append(each)
    splits, fingerprints = dict(dataset.splits), dict(dataset.fingerprints)
    for name, split in dataset.splits.items():
        unedited, edited = Split(split.table, reference), {}
        for id in sorted(id for id in edits[name] if id in split.positions):
            edited[id] = replayed(unedited.find(id), edits[name][id])
        changes = _differences(name, unedited, edited)
        if any(changes) or reference != UNION:
            splits[name] = Split(split.table, reference, edited)
            described = json.dumps([fingerprints[name].evidence, reference, *changes])
            evidence = hashlib.sha256(described.encode()).hexdigest()[:20]
            fingerprints[name] = replace(fingerprints[name], evidence=evidence)
    return replace(
        dataset,
        splits=splits,
        fingerprints=fingerprints,
        reference=reference,
        annotator_names={**dataset.annotator_names, **layer.annotator_names},
    )


def replayed(original: Document, edits: Iterable[EvidenceEdit]) -> Document:
    """Return the document after those of the edits that were made on its words."""
    originals = parts = original.parts
    words = digest(original)
    for edit in edits:
        if edit.words not in ("", words):
            continue
        if edit.annotator is None:
            parts = _corrected(parts, edit)
        else:
            parts = _annotated(parts, originals, edit, edit.annotator)
    text, *query = map(_with_matching_spans, parts, originals)
    return replace(text, query_part=query[0] if query else None)


def _corrected(parts: Sequence[Document], edit: EvidenceEdit) -> list[Document]:
    def corrected(part: Document, spans: WordSpans | None) -> Marks | None:
        if spans is None:
            return None if edit.action == "set" else part.corrected
        shown = None
        if edit.reference is not None:
            shown = replace(part, corrected=None, reference=edit.reference).evidence
        marks = _changed(shown if part.corrected is None else part.corrected, part, edit, spans)
        return None if shown is not None and np.array_equal(marks, shown) else marks

    pairs = zip(parts, (edit.spans, edit.query_spans), strict=False)
    return [replace(part, corrected=corrected(part, spans)) for part, spans in pairs]


def _annotated(
    parts: Sequence[Document], originals: Sequence[Document], edit: EvidenceEdit, who: str
) -> list[Document]:
    found = [
        original.annotations.get(who)
        if edit.action == "set" and spans is None
        else _changed(part.annotations.get(who), part, edit, spans or [])
        for part, original, spans in zip(
            parts, originals, (edit.spans, edit.query_spans), strict=False
        )
    ]
    # Taking back one's last mark does not say "no evidence": the document is to do again.
    emptied = edit.action == "unmark" and not any(each is not None and each.any() for each in found)
    if emptied and who not in originals[0].annotations:
        found = [None] * len(parts)

    def having(part: Document, marks: Marks | None) -> Document:
        everyone = {**part.annotations, who: marks}
        return replace(part, annotations={id: m for id, m in everyone.items() if m is not None})

    return list(map(having, parts, found))


def _changed(before: Marks | None, part: Document, edit: EvidenceEdit, spans: WordSpans) -> Marks:
    marks = np.zeros(len(part), bool) if before is None or edit.action == "set" else before.copy()
    for start, stop in spans:
        marks[start:stop] = edit.action != "unmark"
    return marks


def _with_matching_spans(part: Document, original: Document) -> Document:
    """Return the text with the spans that it came with made to agree with its edited marks."""
    spans = list(part.spans)
    for who in dict.fromkeys(span.annotator for span in part.spans):
        marks = part.annotations.get(who)
        if marks is None or np.array_equal(marks, original.annotations.get(who, [])):
            continue
        spans = [s for s in spans if s.annotator != who or marks[part.words_of(s)].all()]
        outside = marks.copy()
        for span in spans:
            outside[part.words_of(span)] &= span.annotator != who
        starts, ends = part.word_starts.tolist(), part.word_ends.tolist()
        spans += [Span(start=starts[a], end=ends[b - 1], annotator=who) for a, b in runs(outside)]
    return replace(part, spans=tuple(spans))


def _differences(name: str, unedited: Split, edited: Mapping[str, Document]) -> list[object]:
    """Return how a split's marks differ from the original. Runs store a hash of exactly this."""

    def spans(marks: Iterable[Marks | None]) -> dict[str, WordSpans | None]:
        return dict(zip_longest(("spans", "query_spans"), map(spans_of, marks)))

    corrected, with_query, annotated, uncounted = {}, [], [], []
    for id, document in edited.items():
        where, original = {"split": name, "id": id}, unedited.find(id)
        corrections = spans(part.corrected for part in document.parts)
        if any(each is not None for each in corrections.values()):
            corrected[id] = corrections["spans"]
        if corrections["query_spans"] is not None:
            with_query.append(where | {"words": digest(document)} | corrections)
        for who in document.annotations:
            now, before = (
                spans(part.annotations.get(who) for part in each.parts)
                for each in (document, original)
            )
            if now != before:
                entry = where | {"annotator": who} | now
                annotated.append(json.dumps(entry, separators=(",", ":"), ensure_ascii=False))
        if document.evidence is None and document.annotations and not original.annotations:
            uncounted.append(id)
    return [corrected, *with_query, *sorted(annotated), *uncounted]
