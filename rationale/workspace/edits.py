"""The user's edits to a dataset's evidence, and whose marks count.

The dataset's own files never change. An edit holds only what was changed, and a document's
evidence is found by replaying its edits in order.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict

from rationale.data.dataset import Dataset, Split
from rationale.data.document import MAJORITY, UNION, Document, Marks, Span
from rationale.evaluation.spans import runs
from rationale.workspace.formats import edits as older
from rationale.workspace.stored import Part, Stored

WordSpans = list[tuple[int, int]]  # each from its first word up to, and without, its last
SPAN_FIELDS = ("spans", "query_spans")  # of an edit, one for each segment
ANNOTATION_WRONG, MODEL_WRONG = "annotation wrong", "model wrong"  # other tags are the user's own


class EvidenceEdit(Part):
    """One change to an annotator's marks on a document or, with no annotator, a correction.

    `mark` and `unmark` change the words of the spans. `set` replaces all marks: empty spans mean
    "no evidence", and None brings back what the dataset came with, which is how one skips.

    With a `tag` it is a decision on one span where runs disagree with the evidence. It says what
    the runs would change, and changes it only if the tag is ANNOTATION_WRONG.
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
    version: int = 0  # the first version of the file that held it
    tag: str | None = None
    runs: tuple[str, ...] = ()  # the ids of those that prompted a decision

    @property
    def changes_marks(self) -> bool:
        return self.tag in (None, ANNOTATION_WRONG)

    @property
    def place(self) -> tuple[object, ...]:
        return self.split, self.id, self.spans, self.query_spans

    def applied_to(self, before: Marks | None, spans: WordSpans, words: int) -> Marks:
        """Return a segment's marks after this edit's spans for that segment."""
        marks = np.zeros(words, bool) if before is None or self.action == "set" else before.copy()
        for start, stop in spans:
            marks[start:stop] = self.action != "unmark"
        return marks


class Edits(Stored):
    model_config = ConfigDict(frozen=False)

    reference: str = UNION
    edits: list[EvidenceEdit] = []  # oldest first
    annotator_names: dict[str, str] = {}  # by id
    applied: dict[str, int] = {}  # the number of each browser tab's latest change
    version: int = 0  # it rises each time the file is written

    @classmethod
    def upgrade(cls, content: dict[str, Any]) -> dict[str, Any]:
        return older.upgrade(content)

    def append(self, edit: EvidenceEdit, **changes: object) -> None:
        self.edits.append(edit.model_copy(update={**changes, "version": self.version}))

    def history(self, split: str, document: Document, annotator: str | None = None) -> list[int]:
        """Return the positions of a document's corrections, or of an annotator's edits to it."""
        wanted = (split, document.id, digest(document), annotator)
        return [
            position
            for position, each in enumerate(self.edits)
            if each.changes_marks and (each.split, each.id, each.words, each.annotator) == wanted
        ]

    @property
    def decisions(self) -> list[EvidenceEdit]:
        return [each for each in self.edits if each.tag is not None]

    def in_force(self, *, reviewed: bool) -> "Edits":
        """Return only what shapes the evidence.

        Corrections that runs prompted favour those runs, so unless `reviewed` they are left out
        of the splits on which runs are measured.
        """
        edits = [
            each
            for each in self.edits
            if each.changes_marks and (reviewed or each.tag is None or each.split == "train")
        ]
        return Edits(reference=self.reference, edits=edits, annotator_names=self.annotator_names)


def digest(document: Document) -> str:
    return hashlib.sha256(json.dumps(document.read_words()).encode()).hexdigest()[:12]


def spans_of(marks: Marks | None) -> WordSpans | None:
    return None if marks is None else [(start, stop) for start, stop in runs(marks).tolist()]


def _span_fields(marks: Iterable[Marks | None]) -> dict[str, Any]:
    return dict(zip_longest(SPAN_FIELDS, map(spans_of, marks)))


def correction(split: str, document: Document, *marks: Marks | None) -> EvidenceEdit:
    """Return the edit that sets each segment's evidence outright. No marks reset the document."""
    return EvidenceEdit(split=split, id=document.id, words=digest(document), **_span_fields(marks))


def edited(dataset: Dataset, edits: Edits) -> Dataset:
    """Return the dataset as the user sees it, with fingerprints that show changed evidence."""
    known = (MAJORITY, *dataset.annotators, *edits.annotator_names)
    reference = edits.reference if edits.reference in known else UNION
    grouped: dict[str, dict[str, list[EvidenceEdit]]] = defaultdict(lambda: defaultdict(list))
    for each in edits.edits:
        grouped[each.split][each.id].append(each)
    splits, fingerprints = dict(dataset.splits), dict(dataset.fingerprints)
    for name, split in dataset.splits.items():
        unedited = Split(split.table, reference)
        ids = sorted(id for id in grouped[name] if id in split.positions)
        documents = {id: replayed(unedited.find(id), grouped[name][id]) for id in ids}
        changes = _differences(name, unedited, documents)
        if any(changes) or reference != UNION:
            splits[name] = Split(split.table, reference, documents)
            described = json.dumps([fingerprints[name].evidence, reference, *changes])
            evidence = hashlib.sha256(described.encode()).hexdigest()[:20]
            fingerprints[name] = replace(fingerprints[name], evidence=evidence)
    changed = replace(dataset, splits=splits, fingerprints=fingerprints, reference=reference)
    return replace(changed, annotator_names={**dataset.annotator_names, **edits.annotator_names})


def replayed(original: Document, edits: Iterable[EvidenceEdit]) -> Document:
    """Return the document after those of the edits that were made on its words."""
    segments: Sequence[Document] = original.segments
    words = digest(original)
    for edit in (each for each in edits if each.words in ("", words)):
        if edit.annotator is None:
            pairs = zip(segments, (edit.spans, edit.query_spans), strict=False)
            segments = [_corrected(segment, edit, spans) for segment, spans in pairs]
        else:
            segments = _annotated(segments, original, edit, edit.annotator)
    return original.with_segments(map(_with_matching_spans, segments, original.segments))


def _corrected(segment: Document, edit: EvidenceEdit, spans: WordSpans | None) -> Document:
    if spans is None:
        return replace(segment, corrected=None) if edit.action == "set" else segment
    shown = None
    if edit.reference is not None:
        shown = replace(segment, corrected=None, reference=edit.reference).evidence
    before = shown if segment.corrected is None else segment.corrected
    marks = edit.applied_to(before, spans, len(segment))
    is_as_shown = shown is not None and np.array_equal(marks, shown)
    return replace(segment, corrected=None if is_as_shown else marks)


def _annotated(
    segments: Sequence[Document], original: Document, edit: EvidenceEdit, who: str
) -> list[Document]:
    found = [
        as_it_came.annotations.get(who)
        if edit.action == "set" and spans is None
        else edit.applied_to(segment.annotations.get(who), spans or [], len(segment))
        for segment, as_it_came, spans in zip(
            segments, original.segments, (edit.spans, edit.query_spans), strict=False
        )
    ]
    # Taking back one's last mark does not say "no evidence": the document is to do again.
    emptied = edit.action == "unmark" and not any(each is not None and each.any() for each in found)
    if emptied and who not in original.annotations:
        found = [None for _ in segments]

    def having(segment: Document, marks: Marks | None) -> Document:
        everyone = {**segment.annotations, who: marks}
        return replace(segment, annotations={id: m for id, m in everyone.items() if m is not None})

    return list(map(having, segments, found))


def _with_matching_spans(segment: Document, original: Document) -> Document:
    """Return the segment with the spans that it came with made to agree with its edited marks."""
    spans = list(segment.spans)
    for who in dict.fromkeys(span.annotator for span in segment.spans):
        marks = segment.annotations.get(who)
        if marks is None or np.array_equal(marks, original.annotations.get(who, [])):
            continue
        spans = [s for s in spans if s.annotator != who or marks[segment.words_of(s)].all()]
        outside = marks.copy()
        for span in spans:
            outside[segment.words_of(span)] &= span.annotator != who
        starts, ends = segment.word_starts.tolist(), segment.word_ends.tolist()
        spans += [Span(start=starts[a], end=ends[b - 1], annotator=who) for a, b in runs(outside)]
    return replace(segment, spans=tuple(spans))


def _differences(name: str, unedited: Split, documents: Mapping[str, Document]) -> list[object]:
    """Return how a split's marks differ from the original. Runs store a hash of exactly this."""
    corrected, with_query, annotated, uncounted = {}, [], [], []
    for id, document in documents.items():
        where, original = {"split": name, "id": id}, unedited.find(id)
        corrections = _span_fields(segment.corrected for segment in document.segments)
        if any(each is not None for each in corrections.values()):
            corrected[id] = corrections["spans"]
        if corrections["query_spans"] is not None:
            with_query.append(where | {"words": digest(document)} | corrections)
        for who in document.annotations:
            now = _span_fields(segment.annotations.get(who) for segment in document.segments)
            if now != _span_fields(segment.annotations.get(who) for segment in original.segments):
                entry = where | {"annotator": who} | now
                annotated.append(json.dumps(entry, separators=(",", ":"), ensure_ascii=False))
        if document.evidence is None and document.annotations and not original.annotations:
            uncounted.append(id)
    return [corrected, *with_query, *sorted(annotated), *uncounted]
