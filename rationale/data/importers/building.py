"""Build a dataset's splits from a source, or look at its first documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from rationale.data.document import SPLITS, Document
from rationale.data.importers import documents, labels
from rationale.data.importers.choices import REPEATED, Choices
from rationale.data.importers.files import split_named
from rationale.data.importers.reading import records
from rationale.data.importers.record import BadRecordError, Reading, Record
from rationale.data.sampling import shuffled
from rationale.errors import RationaleError
from rationale.progress import Progress, silent

MAX_DOCUMENTS = 1_000_000
HELD_OUT = 0.15  # of the training documents, for each split that is missing
_FROM_EVIDENCE = "The file has no labels, so each of {} documents is positive if it has evidence."


@dataclass(slots=True)
class Entry:
    place: str
    split: str | None
    document: Document
    labels: list[str] = field(default_factory=list)
    annotators: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Built:
    splits: dict[str, list[Document]]
    classes: tuple[str, ...]
    reading: Reading


def build(
    source: str | Path, choices: Choices, progress: Progress = silent, shown_as: str | None = None
) -> Built:
    reading = Reading(choices)
    entries = read(source, reading, progress, shown_as)
    name = shown_as or source
    if len(entries) != reading.header.get("count", len(entries)):
        raise RationaleError(
            f"{name} holds {len(entries):,} of its {reading.header['count']:,} documents, so it is "
            "cut off. Export it again."
        )
    known = {label.casefold() for label in reading.span_labels}
    if unknown := [each for each in choices.evidence_labels or () if each.casefold() not in known]:
        found = ", ".join(reading.span_labels) or "none"
        raise RationaleError(f"{name} has no span label {unknown[0]}. It has {found}.")
    try:
        classes = label(entries, reading)
    except RationaleError as error:
        raise RationaleError(f"{name}: {error}") from error
    return Built(splits=_splits(entries, reading), classes=classes, reading=reading)


def read(
    source: str | Path,
    reading: Reading,
    progress: Progress = silent,
    shown_as: str | None = None,
    limit: int | None = None,
) -> list[Entry]:
    """The documents, without their 0 or 1 yet. `limit` counts records."""
    choices = reading.choices
    if choices.split is not None and split_named(choices.split) is None:
        raise RationaleError(f"There is no split {choices.split}. Choose train, dev or test.")
    if choices.repeated not in REPEATED:
        raise RationaleError(
            f"repeated cannot be {choices.repeated}. Give one of {', '.join(REPEATED)}."
        )
    entries: dict[tuple[str | None, str], Entry] = {}
    for number, record in enumerate(islice(records(source, reading, shown_as), limit), start=1):
        if number % 500 == 1:
            progress("Reading documents", 0, 1)
        if len(entries) >= MAX_DOCUMENTS:
            raise RationaleError(
                f"{record.place}: a dataset holds at most {MAX_DOCUMENTS:,} documents."
            )
        with reading.at(record.place + (f" (id {record.id[:60]})" if record.id else "")):
            _add(entries, record, reading)
    reading.check()
    if not entries:
        raise RationaleError(
            " ".join([f"{shown_as or source} holds no documents.", *reading.notices])
        )
    return list(entries.values())


def _add(entries: dict[tuple[str | None, str], Entry], record: Record, reading: Reading) -> None:
    split = split_named(reading.choices.split or "") or record.split
    id = record.id or str(len(entries) + 1)
    new = documents.document(record, id, reading)
    entry = entries.setdefault((split, record.key or id), Entry(record.place, split, new))
    old, makers = entry.document, set(new.annotations) or {record.annotator}
    if old is not new:
        other_words = old.annotations and new.annotations and len(old) != len(new)
        again = not makers.isdisjoint(entry.annotators) and reading.format != "prodigy"
        if old.text != new.text or other_words or again:
            raise BadRecordError(f"duplicate id: {entry.place} has it too. Make the ids unique.")
        if old.annotations.keys() & new.annotations.keys():
            reading.counted["Took the later answer where one annotator gave two ({})."] += 1
        kept = [span for span in old.spans if span.annotator not in new.annotations]
        entry.document = replace(
            new if new.annotations else old,
            id=old.id,
            annotations={**old.annotations, **new.annotations},
            spans=(*kept, *new.spans),
        )
    entry.labels += record.labels
    entry.annotators += tuple(makers)


def label(entries: Iterable[Entry], reading: Reading) -> tuple[str, str]:
    """Give each document its 0 or 1, and return the names of the two."""
    entries = list(entries)
    spellings = labels.spellings(each for entry in entries for each in entry.labels)
    if not spellings:
        if reading.choices.label_from_evidence and reading.format != "rationale":
            for entry in entries:
                if (evidence := entry.document.evidence) is not None:
                    entry.document = replace(entry.document, label=int(evidence.any()))
                    reading.counted[_FROM_EVIDENCE] += 1
        return "negative", "positive"
    own = reading.format == "rationale"
    positive = labels.positives(spellings, None if own else reading.choices.positive)
    if len(rest := sorted(spellings[each] for each in spellings.keys() - positive)) > 1:
        reading.counted[f"{{}} labels count as negative: {', '.join(rest)[:200]}."] = len(rest)
    for entry in entries:
        votes = Counter(labels.plain(each) in positive for each in entry.labels)
        if votes[True] != votes[False]:
            entry.document = replace(entry.document, label=int(votes[True] > votes[False]))
        else:
            cause = "their annotators are evenly split" if votes else "none is given"
            reading.counted[f"{{}} documents have no label: {cause}."] += 1
    return labels.classes(spellings, positive)


def _splits(entries: list[Entry], reading: Reading) -> dict[str, list[Document]]:
    """A missing split is drawn from the training documents, with each label in proportion."""
    splits: dict[str, list[Document]] = {name: [] for name in SPLITS}
    for entry in entries:
        splits[entry.split or "train"].append(entry.document)
    if reading.choices.split is None and reading.format != "rationale":
        size = max(1, round(HELD_OUT * len(splits["train"])))
        for name in ("dev", "test"):
            if not splits[name] and len(splits["train"]) > size:
                drawn = _stratified(splits["train"], reading.choices.seed)[:size]
                taken = set(drawn)
                splits[name] = [each for each in splits["train"] if each in taken]
                splits["train"] = [each for each in splits["train"] if each not in taken]
                reading.counted[
                    f"Drew {{}} documents as the {name} split, with seed {reading.choices.seed}."
                ] += size
    return {name: split for name, split in splits.items() if split}


def _stratified(pool: list[Document], seed: int) -> list[Document]:
    """An order in which every beginning holds the labels in proportion."""
    by_label = defaultdict(list)
    for document in shuffled(pool, seed):
        by_label[document.label].append(document)
    places = {
        document: (index + 0.5) / len(same)
        for same in by_label.values()
        for index, document in enumerate(same)
    }
    return sorted(places, key=places.__getitem__)
