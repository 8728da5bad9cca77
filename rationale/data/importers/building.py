"""Build a dataset's splits from a source, or from its first documents for a preview."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from rationale.data.class_matching import plain
from rationale.data.document import Document
from rationale.data.importers import checks, documents, evidence_classes, labels, splits
from rationale.data.importers.choices import (
    EMPTY_CELLS,
    NO_COLUMN,
    REPEATED,
    ChoiceNeededError,
    Choices,
)
from rationale.data.importers.evidence.forms import FORMS
from rationale.data.importers.files import MAX_DOCUMENTS, split_named
from rationale.data.importers.merging import Entries, Entry
from rationale.data.importers.reading import records
from rationale.data.importers.record import Reading, Record
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.progress import Progress, silent

PREVIEWED = 1000  # records; a preview also takes each later one that brings a new label or part
_FIRST = 50  # records, which are checked before any is made into a document
_FROM_EVIDENCE = "The file has no labels, so each of {} documents is positive if it has evidence."


@dataclass(frozen=True, kw_only=True)
class Built:
    splits: dict[str, list[Document]]
    task: Task
    reading: Reading
    is_whole: bool = True  # False if a preview left documents out

    @property
    def classes(self) -> tuple[str, ...]:
        return self.task.classes


def build(
    source: str | Path, choices: Choices, progress: Progress = silent, shown_as: str | None = None
) -> Built:
    reading = Reading(choices)
    name = shown_as or str(source)
    entries = _entries(records(source, reading, shown_as), name, reading, progress)
    if len(entries) != reading.header.get("count", len(entries)):
        raise RationaleError(
            f"{name} holds {len(entries):,} of its {reading.header['count']:,} documents, so it is "
            "cut off. Export it again."
        )
    return _built(entries, name, reading)


def preview(source: str | Path, reading: Reading, shown_as: str | None = None) -> Built:
    """Read every record, but make documents of only a few."""
    seen: set[str | None] = set()
    left_out = 0

    def few() -> Iterator[Record]:
        nonlocal left_out
        for number, record in enumerate(records(source, reading, shown_as)):
            brought = {*record.labels, record.split}
            is_new = len(seen) <= 2 * labels.MAX_CLASSES and not brought <= seen
            if number < PREVIEWED or is_new:
                seen.update(brought)
                yield record
            else:
                left_out += 1

    name = shown_as or str(source)
    built = _built(_entries(few(), name, reading, silent), name, reading)
    return replace(built, is_whole=not left_out)


def _entries(
    found: Iterator[Record], name: str, reading: Reading, progress: Progress
) -> list[Entry]:
    _check_choices(reading.choices)
    progress("Reading documents", 0, 1)
    first = list(islice(found, _FIRST))
    checks.texts_are_not_paths(first, name, reading)
    entries, empty, split_of = Entries(reading), list[str](), splits.given(reading.choices)
    for number, record in enumerate(chain(first, found), start=1):
        if number % 500 == 0:
            progress("Reading documents", 0, 1)
        if len(entries.all) + len(empty) >= MAX_DOCUMENTS:
            raise RationaleError(
                f"{record.place}: a dataset holds at most {MAX_DOCUMENTS:,} documents."
            )
        part = split_named(record.split or "") or record.split
        if split_of.get(part or splits.UNNAMED_PART) == NO_COLUMN:
            reading.parts[part or splits.UNNAMED_PART] = NO_COLUMN
            continue
        with reading.at(record.place + (f" (id {record.id[:60]})" if record.id else "")):
            if record.whole is None and not record.content.strip():
                empty.append(record.place)
                continue
            id = record.id or str(len(entries.all) + len(empty) + 1)
            entries.add(record, part, documents.document(record, id, reading))
    reading.check()
    if empty:
        places = "; ".join(empty[:3]) + "; …" * (len(empty) > 3)
        reading.counted[f"Skipped {{}} documents whose text is empty: {places}."] = len(empty)
    made = entries.finish(name)
    reading.check()
    if not made:
        raise RationaleError(" ".join([f"{name} holds no documents.", *reading.notices]))
    checks.result(made, name, reading)
    return made


def _check_choices(choices: Choices) -> None:
    if choices.split is not None and split_named(choices.split) is None:
        raise RationaleError(f"There is no split {choices.split}. Choose train, dev or test.")
    fixed = {"repeated": REPEATED, "evidence_form": tuple(FORMS), "empty_cells": EMPTY_CELLS}
    for name, known in fixed.items():
        if (given := getattr(choices, name)) not in (None, *known):
            raise RationaleError(f"{name} cannot be {given}. Give one of {', '.join(known)}.")


def _built(entries: list[Entry], name: str, reading: Reading) -> Built:
    try:
        classes = _give_classes(entries, reading)
        if "about" in reading.header:
            holding = reading.header["about"].evidence_classes
        else:
            holding = evidence_classes.find([each.document for each in entries], classes, reading)
    except ChoiceNeededError as error:
        raise ChoiceNeededError(f"{name}: {error}", error.choice, error.candidates) from error
    with_query = sum(entry.document.query_part is not None for entry in entries)
    if 0 < with_query < len(entries):
        reading.counted["{} documents have no query."] = len(entries) - with_query
    task = Task(classes=classes, evidence_classes=holding, has_query=with_query > 0)
    return Built(splits=splits.divide(entries, name, reading), task=task, reading=reading)


def _give_classes(entries: Sequence[Entry], reading: Reading) -> tuple[str, ...]:
    """Give each document the class that most of its annotators chose, and return the classes."""
    spellings = labels.spellings(each for entry in entries for each in entry.labels)
    if not spellings:
        if reading.choices.label_from_evidence and reading.format != "rationale":
            for entry in entries:
                if (evidence := entry.document.evidence) is not None:
                    entry.document = _with_label(entry.document, int(evidence.any()))
                    reading.counted[_FROM_EVIDENCE] += 1
        return tuple(reading.header.get("classes", Task.classes))
    with_evidence = (each for each in entries if evidence_classes.has_evidence(each.document))
    holding = {plain(label) for entry in with_evidence for label in entry.labels}
    classes = labels.classes(spellings, holding, reading)
    sizes: Counter[int] = Counter()
    for entry in entries:
        votes = Counter(classes.numbers.get(plain(each), -1) for each in entry.labels)
        del votes[-1]
        top = votes.most_common(2)
        if top and (len(top) == 1 or top[0][1] > top[1][1]):
            entry.document = _with_label(entry.document, top[0][0])
            sizes[top[0][0]] += 1
        else:
            cause = f"theirs is {entry.labels[0]}" if entry.labels else "none is given"
            cause = "their annotators are evenly split" if votes else cause
            reading.counted[f"{{}} documents have no label: {cause}."] += 1
    if len(classes.names) > 2 and "classes" not in reading.header:
        shown = ", ".join(f"{name} ({sizes[n]:,})" for n, name in enumerate(classes.names))
        reading.note(f"The labels are {len(classes.names)} classes: {shown}.")
    return classes.names


def _with_label(document: Document, label: int) -> Document:
    query = document.query_part and replace(document.query_part, label=label)
    return replace(document, label=label, query_part=query)
