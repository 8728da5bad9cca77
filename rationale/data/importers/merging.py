"""Bring together the records that several annotators made of one document."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations

from rationale.data.document import Document, Marks
from rationale.data.importers.choices import EACH_ROW
from rationale.data.importers.record import ANNOTATOR, Account, Record
from rationale.data.tables.cells import BadRecordError
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError

_MOST_ANNOTATORS = 10  # of one text, on average; more copies than that are something else
_COMPARED = 20  # rows of one text
_WITH_ROWS = ("table", "thesis", "doccano")
_DUPLICATE = (
    "duplicate id: {} has it too. Make the ids unique, or name the field of the annotators, or "
    f'that of the ids, which may be "{NO_FIELD}".'
)


@dataclass(slots=True)
class Entry:
    """A document that has no class yet."""

    place: str
    part: str | None  # a split, or the source's own name for a part of it
    document: Document
    votes: list[tuple[str, str]]  # each annotator, and a label
    annotators: tuple[str, ...]
    has_id: bool
    repeats: "Entry | None" = None  # an earlier entry with the same id and the same annotator

    @property
    def labels(self) -> list[str]:
        return [label for _, label in self.votes]

    def absorb(self, other: "Entry", adding: bool = False) -> None:
        self.document = _merged(self.document, other.document, adding)
        self.votes += other.votes
        self.annotators += other.annotators


class Entries:
    """Gathers documents. Those with one id, or one key, and different annotators become one."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._by_key: dict[tuple[str | None, str], Entry] = {}
        self.all: list[Entry] = []

    def add(self, record: Record, part: str | None, new: Document) -> None:
        makers = tuple(new.annotations) or (record.annotator,)
        votes = [(record.annotator, label) for label in record.labels]
        entry = Entry(record.place, part, new, votes, makers, record.id is not None)
        first = self._by_key.setdefault((part, record.key or new.id), entry)
        old, again = first.document, not set(makers).isdisjoint(first.annotators)
        other_words = old.annotations and new.annotations and len(old) != len(new)
        if (old.text, old.query) != (new.text, new.query) or other_words:
            raise BadRecordError(_DUPLICATE.format(first.place), "id_column")
        if first is entry:
            self.all.append(entry)
        elif again and record.is_part:
            if not set(votes) <= set(first.votes):
                raise BadRecordError(
                    f"its label differs from that of {first.place}, which has the same text. If "
                    f'these are the labels of spans, give "{NO_FIELD}" as the label.',
                    "label_column",
                )
            first.document = _merged(old, new, adding=True)
        elif again and self._account.format != "prodigy":
            entry.repeats = first
            self.all.append(entry)
        else:
            kept = [v for v in first.votes if not (again and votes) or v[0] != record.annotator]
            if old.annotations.keys() & new.annotations.keys() or kept != first.votes:
                self._account.counted["Took the later of an annotator's two answers ({})."] += 1
            first.votes = kept
            first.absorb(entry)

    def finish(self) -> list[Entry]:
        """Return the documents, after merging rows that turn out to be of one text."""
        entries = _without_repeats(self.all, self._account)
        for entry in entries:
            if entry.repeats:
                with self._account.at(f"{entry.place} (id {entry.document.id[:60]})"):
                    raise BadRecordError(_DUPLICATE.format(entry.repeats.place), "annotator_column")
        return entries


def _merged(old: Document, new: Document, adding: bool = False) -> Document:
    """Return one document with all annotators. The marks of one in both are replaced or added."""
    annotations = {**old.annotations, **new.annotations}
    if adding:
        annotations |= {who: marks | annotations[who] for who, marks in old.annotations.items()}
    kept = [span for span in old.spans if adding or span.annotator not in new.annotations]
    spans = (*kept, *new.spans)
    text = replace(new if new.annotations else old, annotations=annotations, spans=spans)
    queries = zip(old.segments[1:], new.segments[1:], strict=True)
    return old.with_segments([text, *(_merged(one, other, adding) for one, other in queries)])


def _without_repeats(entries: list[Entry], account: Account) -> list[Entry]:
    """Merge the rows of each text, if they are its annotators' or each holds one of its spans."""
    chosen = account.choices.annotator_column
    by_text = defaultdict(list)
    for entry in entries:
        by_text[entry.part, entry.document.text, entry.document.query].append(entry)
    groups = [group for group in by_text.values() if len(group) > 1]
    if account.format not in _WITH_ROWS or chosen == NO_FIELD or not groups:
        return entries
    people = [[who for entry in group for who in entry.annotators] for group in groups]
    are_named = all(len(set(each)) == len(each) for each in people)
    column, are_spans = None if are_named else _annotator_column(groups), False
    if chosen != EACH_ROW and not are_named:
        pairs = [pair for group in groups for pair in combinations(_marks(group), 2)]
        differ, overlap = any((a != b).any() for a, b in pairs), any(any(a & b) for a, b in pairs)
        disagreeing = sum(len({tuple(each.labels) for each in group}) > 1 for group in groups)
        has_one_each = all(len(entry.document.spans) <= 1 for entry in entries)
        has_one_each &= all(entry.document.spans for entry in chain(*groups))
        are_spans = has_one_each and not (overlap or disagreeing or column)
        is_usual = len(groups) > max(1, len(by_text) / 2) or (column and len(by_text) == 1)
        is_usual = is_usual and len(entries) <= _MOST_ANNOTATORS * len(by_text)
        if not differ or not (are_spans or is_usual) or set(chain(*people)) != {ANNOTATOR}:
            return entries
        ids_differ = any(each.has_id and not each.repeats for group in groups for each in group[1:])
        if 2 * disagreeing > len(groups) or ids_differ or not (column or overlap or are_spans):
            raise ChoiceNeededError(
                "texts have several rows with different evidence. If those are of one document, "
                f'name the annotators\' field or give "{EACH_ROW}"; if not, give "{NO_FIELD}".',
                "annotator_column",
                [*filter(None, [column]), EACH_ROW, NO_FIELD],
                annotator_column=NO_FIELD if 2 * disagreeing > len(groups) else EACH_ROW,
            )
    for group in by_text.values():
        for number, entry in enumerate(group, start=1):
            if not (are_named or are_spans):
                who = entry.document.metadata.get(column or "", f"annotator {number}")
                entry.document = _renamed(entry.document, str(who))
            if number > 1:
                with account.at(entry.place):
                    group[0].absorb(entry, adding=are_spans)
    whose = "spans" if are_spans else "annotators"
    account.counted[f"Read the rows of one text as its {whose}, for {{}} texts."] += len(groups)
    if not are_spans and not account.found.get("annotator_column"):
        account.found["annotator_column"] = column or EACH_ROW
    return [group[0] for group in by_text.values()]


def _marks(group: Sequence[Entry]) -> list[Marks]:
    """Return the evidence of the first rows that have as many words as the very first."""
    marks = (each.document.evidence for each in group[:_COMPARED])
    return [each for each in marks if each is not None and len(each) == len(group[0].document)]


def _annotator_column(groups: Sequence[Sequence[Entry]]) -> str | None:
    """Return the one further column that differs within every text, and recurs between texts."""

    def tells_apart(column: str) -> bool:
        values = [[entry.document.metadata.get(column) for entry in group] for group in groups]
        counts = Counter(chain(*values))
        distinct = all(len(set(each)) == len(each) and None not in each for each in values)
        return distinct and len(counts) < counts.total()

    found = list(filter(tells_apart, groups[0][0].document.metadata))
    return found[0] if len(found) == 1 else None


def _renamed(document: Document, annotator: str) -> Document:
    if len(document.annotations) > 1:
        return document
    return document.with_segments(
        replace(
            each,
            annotations=dict(zip([annotator], each.annotations.values(), strict=False)),
            spans=tuple(replace(span, annotator=annotator) for span in each.spans),
        )
        for each in document.segments
    )
