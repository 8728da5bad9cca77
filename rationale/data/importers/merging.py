"""Bring together the records that several annotators made of one document."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from rationale.data.document import Document
from rationale.data.importers.choices import EACH_ROW, NO_COLUMN, ChoiceNeededError
from rationale.data.importers.record import ANNOTATOR, BadRecordError, Reading, Record

_MOST_ANNOTATORS = 10  # of one text, on average; more copies than that are something else
_WITH_ROWS = ("table", "thesis", "doccano")
_DUPLICATE = (
    "duplicate id: {} has it too. Make the ids unique, or name the column of the annotators "
    f'(--annotator-column), or of the ids, which may be "{NO_COLUMN}" (--id-column).'
)


@dataclass(slots=True)
class Entry:
    """A document that has no class yet."""

    place: str
    part: str | None  # a split, or the source's own name for a part of it
    document: Document
    votes: list[tuple[str, str]] = field(default_factory=list)  # each annotator, and a label
    annotators: tuple[str, ...] = ()
    has_id: bool = False
    repeats: "Entry | None" = None  # an earlier entry with the same id and the same annotator

    @property
    def labels(self) -> list[str]:
        return [label for _, label in self.votes]


class Entries:
    """Gathers documents. Those with one id, or one key, and different annotators become one."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._by_key: dict[tuple[str | None, str], Entry] = {}
        self.all: list[Entry] = []

    def add(self, record: Record, part: str | None, new: Document) -> None:
        makers = tuple(new.annotations) or (record.annotator,)
        votes = [(record.annotator, label) for label in record.labels]
        entry = Entry(record.place, part, new, votes, makers, record.id is not None)
        first = self._by_key.setdefault((part, record.key or new.id), entry)
        if first is entry:
            return self.all.append(entry)
        old = first.document
        other_words = old.annotations and new.annotations and len(old) != len(new)
        if (old.text, old.query) != (new.text, new.query) or other_words:
            raise BadRecordError(_DUPLICATE.format(first.place), "id_column")
        again = not set(makers).isdisjoint(first.annotators)
        if again and record.is_part:
            if record.labels != first.labels[-1:] and record.labels:
                raise BadRecordError(
                    f"its label differs from that of {first.place}, which has the same text. If "
                    f'these are the labels of spans, give "{NO_COLUMN}" (--label-column).',
                    "label_column",
                )
            first.document = _merged(old, new, adding=True)
        elif again and self._reading.format != "prodigy":
            entry.repeats = first
            self.all.append(entry)
        else:
            replaces = again and bool(votes)
            kept = [vote for vote in first.votes if not replaces or vote[0] != record.annotator]
            if old.annotations.keys() & new.annotations.keys() or kept != first.votes:
                self._reading.counted[
                    "Took the later answer where one annotator gave two ({})."
                ] += 1
            first.votes = kept
            _absorb(first, entry)
        return None

    def finish(self, name: str) -> list[Entry]:
        """Return the documents, after merging rows that turn out to be annotators of one text."""
        entries = _without_repeats(self.all, name, self._reading)
        for entry in entries:
            if entry.repeats:
                with self._reading.at(f"{entry.place} (id {entry.document.id[:60]})"):
                    raise BadRecordError(_DUPLICATE.format(entry.repeats.place), "annotator_column")
        return entries


def _absorb(entry: Entry, other: Entry) -> None:
    entry.document = _merged(entry.document, other.document)
    entry.votes += other.votes
    entry.annotators += other.annotators


def _merged(old: Document, new: Document, adding: bool = False) -> Document:
    """Return one document with all annotators. The marks of one in both are replaced or added."""
    annotations = {**old.annotations, **new.annotations}
    if adding:
        annotations |= {who: marks | annotations[who] for who, marks in old.annotations.items()}
    kept = [span for span in old.spans if adding or span.annotator not in new.annotations]
    query = old.query_part and new.query_part and _merged(old.query_part, new.query_part, adding)
    return replace(
        new if new.annotations else old,
        id=old.id,
        annotations=annotations,
        spans=(*kept, *new.spans),
        query_part=query,
    )


def _without_repeats(entries: list[Entry], name: str, reading: Reading) -> list[Entry]:
    """Merge the rows of each text, if most texts have several rows with different evidence."""
    chosen = reading.choices.annotator_column
    if reading.format not in _WITH_ROWS or chosen == NO_COLUMN:
        return entries
    by_text = defaultdict(list)
    for entry in entries:
        by_text[entry.part, entry.document.text, entry.document.query].append(entry)
    groups = [group for group in by_text.values() if len(group) > 1]
    are_named = bool(groups) and all(map(_has_distinct_annotators, groups))
    column = None if are_named else _annotator_column(groups)
    if chosen != EACH_ROW and not are_named:
        is_usual = len(groups) > max(1, len(by_text) / 2) or (
            column and len(groups) == len(by_text)
        )
        is_plausible = len(entries) <= _MOST_ANNOTATORS * len(by_text)
        if not (is_usual and is_plausible and any(map(_differ_in_evidence, groups))):
            return entries
        ids_differ = any(each.has_id and not each.repeats for group in groups for each in group[1:])
        disagree = 2 * sum(len({tuple(e.labels) for e in group}) > 1 for group in groups) > len(
            groups
        )
        if any(each.annotators != (ANNOTATOR,) for group in groups for each in group):
            return entries
        if disagree or ids_differ or not (column or any(map(_share_a_word, groups))):
            raise ChoiceNeededError(
                f"{name}: most texts have several rows with different evidence. If those are "
                f'annotators, name their column or give "{EACH_ROW}"; if they are separate '
                f'documents, give "{NO_COLUMN}" (--annotator-column).',
                "annotator_column",
                [*filter(None, [column]), EACH_ROW, NO_COLUMN],
            )
    for group in by_text.values():
        for number, entry in enumerate(group, start=1):
            if not are_named:
                who = entry.document.metadata.get(column or "", f"annotator {number}")
                entry.document = _renamed(entry.document, str(who))
            if number > 1:
                with reading.at(entry.place):
                    _absorb(group[0], entry)
    if groups:
        reading.counted["Read the rows of one text as its annotators, for {} texts."] += len(groups)
        reading.found["annotator_column"] = (
            reading.found.get("annotator_column") or column or EACH_ROW
        )
    return [group[0] for group in by_text.values()]


def _has_distinct_annotators(group: Sequence[Entry]) -> bool:
    everyone = [who for entry in group for who in entry.annotators]
    return len(set(everyone)) == len(everyone)


def _differ_in_evidence(group: Sequence[Entry]) -> bool:
    marks = (entry.document.evidence for entry in group)
    return len({each.tobytes() for each in marks if each is not None}) > 1


def _share_a_word(group: Sequence[Entry]) -> bool:
    """Tell whether two rows mark one word, as annotators do, and the spans of one do not."""
    marks = [each for entry in group if (each := entry.document.evidence) is not None]
    return any(len(a) == len(b) and (a & b).any() for a, b in combinations(marks[:20], 2))


def _annotator_column(groups: Sequence[Sequence[Entry]]) -> str | None:
    """Return the one further column that differs within every text, and recurs between texts."""

    def tells_apart(column: str) -> bool:
        values = [[entry.document.metadata.get(column) for entry in group] for group in groups]
        counts = Counter(value for each in values for value in each)
        distinct = all(len(set(each)) == len(each) and None not in each for each in values)
        return distinct and len(counts) < counts.total()

    found = list(filter(tells_apart, groups[0][0].document.metadata)) if groups else []
    return found[0] if len(found) == 1 else None


def _renamed(document: Document, annotator: str) -> Document:
    if len(document.annotations) > 1:
        return document
    return replace(
        document,
        annotations=dict(zip([annotator], document.annotations.values(), strict=False)),
        spans=tuple(replace(span, annotator=annotator) for span in document.spans),
        query_part=document.query_part and _renamed(document.query_part, annotator),
    )
