"""Build a dataset's splits from a source, or from its first documents for a preview."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from rationale.data.class_matching import plain
from rationale.data.document import Document
from rationale.data.importers import checks, documents, evidence_classes, labels, splits
from rationale.data.importers.choices import OPTIONS, Choices
from rationale.data.importers.merging import Entries, Entry
from rationale.data.importers.reading import Source, name_of, records
from rationale.data.importers.record import Account, Record
from rationale.data.tables.files import MAX_DOCUMENTS, split_named
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError
from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.progress import Progress, silent

PREVIEWED = 1000  # records; a preview also takes each later one that brings a new label or part
_FROM_EVIDENCE = "The file has no labels, so each of {} documents is positive if it has evidence."


@dataclass(frozen=True, kw_only=True)
class Built:
    splits: dict[str, list[Document]]
    task: Task
    account: Account
    is_whole: bool = True  # False if a preview left documents out

    @property
    def classes(self) -> tuple[str, ...]:
        return self.task.classes


def build(
    source: Source, choices: Choices, progress: Progress = silent, shown_as: str | None = None
) -> Built:
    account = Account(choices, shown_as or name_of(source))
    with _asking(source, account):
        entries = _entries(records(source, account), account, progress)
        if len(entries) != (count := account.header.get("count", len(entries))):
            cause = f"holds {len(entries):,} of its {count:,} documents, so it is cut off"
            raise RationaleError(f"{account.place} {cause}. Export it again.")
        return _built(entries, account)


def preview(source: Source, account: Account, shown_as: str | None = None) -> Built:
    """Read every record, but make documents of only a few."""
    account.place = shown_as or name_of(source)
    with _asking(source, account):
        return _first_documents(source, account)


def _first_documents(source: Source, account: Account) -> Built:
    seen: set[str | None] = set()
    left_out = 0

    def few() -> Iterator[Record]:
        nonlocal left_out
        for number, record in enumerate(records(source, account)):
            brought = {*record.labels, record.split}
            if number < PREVIEWED or (len(seen) <= 2 * labels.MAX_CLASSES and not brought <= seen):
                seen.update(brought)
                yield record
            else:
                left_out += 1

    built = _built(_entries(few(), account, silent), account)
    return replace(built, is_whole=not left_out)


@contextmanager
def _asking(source: Source, account: Account) -> Iterator[None]:
    """Give a question its place, the source's fields, and a best reading that is known to work."""
    name = account.place
    try:
        yield
    except ChoiceNeededError as question:
        if name not in str(question):
            question.args = (f"{account.place}: {question}",)
        if question.option.endswith(("_column", "_form")):
            question.examples = account.examples
        question.suggested = _completed(source, account.choices, question.suggested)
        raise


def _completed(source: Source, choices: Choices, suggested: dict[str, Any]) -> dict[str, Any]:
    """Return the best reading with the best answers to all further questions, or {} if it fails."""
    for _ in OPTIONS if suggested else ():
        try:
            _first_documents(source, Account(replace(choices, **suggested)))
            return suggested
        except ChoiceNeededError as further:
            if suggested == (suggested := suggested | further.suggested):
                break
        except RationaleError:
            break
    return {}


def _entries(found: Iterator[Record], account: Account, progress: Progress) -> list[Entry]:
    entries, empty, split_of = Entries(account), list[str](), splits.given(account.choices)
    for number, record in enumerate(checks.without_paths(found, account)):
        if number % 500 == 0:
            progress("Reading documents", 0, 1)
        if len(entries.all) + len(empty) >= MAX_DOCUMENTS:
            cause = f"a dataset holds at most {MAX_DOCUMENTS:,} documents"
            raise RationaleError(f"{record.place}: {cause}. Import a part of it.")
        part = split_named(record.split or "") or record.split
        if split_of.get(part or splits.UNNAMED_PART) == NO_FIELD:
            account.parts[part or splits.UNNAMED_PART] = NO_FIELD
        elif record.whole is None and not record.content.strip():
            empty.append(record.place)
        else:
            with account.at(record.place + (f" (id {record.id[:60]})" if record.id else "")):
                id = record.id or str(len(entries.all) + len(empty) + 1)
                entries.add(record, part, documents.document(record, id, account))
    account.check()
    if empty:
        places = "; ".join([*empty[:3], "…"] if empty[3:] else empty)
        account.counted[f"Skipped {{}} documents whose text is empty: {places}."] = len(empty)
    made = entries.finish()
    account.check()
    if not made:
        raise RationaleError(" ".join([f"{account.place} holds no documents.", *account.notices]))
    checks.result(made, account)
    return made


def _built(entries: list[Entry], account: Account) -> Built:
    classes = _give_classes(entries, account)
    if "about" in account.header:
        holding = account.header["about"].evidence_classes
    else:
        holding = evidence_classes.find([each.document for each in entries], classes, account)
    with_query = sum(entry.document.query is not None for entry in entries)
    if 0 < with_query < len(entries):
        account.counted["{} documents have no query."] = len(entries) - with_query
    task = Task(classes=classes, evidence_classes=holding, has_query=with_query > 0)
    return Built(splits=splits.divide(entries, account), task=task, account=account)


def _give_classes(entries: Sequence[Entry], account: Account) -> tuple[str, ...]:
    """Give each document the class that most of its annotators chose, and return the classes."""
    spellings = labels.spellings(each for entry in entries for each in entry.labels)
    if not spellings:
        if account.choices.label_from_evidence and account.format != "rationale":
            for entry in entries:
                if (evidence := entry.document.evidence) is not None:
                    entry.document = _with_label(entry.document, int(evidence.any()))
                    account.counted[_FROM_EVIDENCE] += 1
        return tuple(account.header.get("classes", Task.classes))
    with_evidence = (each for each in entries if each.document.has_evidence)
    holding = {plain(label) for entry in with_evidence for label in entry.labels}
    names, numbers = labels.classes(spellings, holding, account)
    for entry in entries:
        votes = Counter(numbers[each] for each in map(plain, entry.labels) if each in numbers)
        top = votes.most_common(2)
        if top and (len(top) == 1 or top[0][1] > top[1][1]):
            entry.document = _with_label(entry.document, top[0][0])
        else:
            cause = f"theirs is {entry.labels[0]}" if entry.labels else "none is given"
            cause = "their annotators are evenly split" if votes else cause
            account.counted[f"{{}} documents have no label: {cause}."] += 1
    return names


def _with_label(document: Document, label: int) -> Document:
    labelled = replace(document, label=label)
    return labelled if document.query is None else labelled.with_segments(labelled.segments)
