"""CoNLL and MultiGED: a word a line, with its tag and perhaps its number and further columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from rationale.data.importers import names
from rationale.data.importers.evidence.forms import TAG
from rationale.data.importers.evidence.proof import MOSTLY
from rationale.data.importers.record import ANNOTATOR, Account, Record, Tags
from rationale.data.tables.cells import BadRecordError
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed

SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|#\s*newdoc\b(?:\s+id\s*=(.*))?", re.IGNORECASE)
_OF_LABEL_STUDIO = re.compile(r"\s-X-\s+_\s")
_FIELD = re.compile(r"#\s*([\w ]+?)\s*=\s*(.*)")
_BIO = re.compile(r"O|[BI]-\S+")
_NUMBER = re.compile(r"[\d.:_-]*\d")  # of a word or a sentence, or an offset
_MOST_COLUMNS = 12


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t")] if "\t" in line else line.split()


def _is_comment(line: str) -> bool:
    """Tell a comment from a bare # or a hashtag, which is a word and has a tag."""
    if not line.startswith("#") or len(line.strip()) == 1 or "\t" in line.strip():
        return False
    cells = line.split()
    return bool(_FIELD.match(line)) or not (1 < len(cells) <= 4 and TAG.fullmatch(cells[-1]))


def _words(lines: Sequence[str] | TextIO) -> Iterator[list[str]]:
    for line in (each.lstrip("\ufeff ") for each in lines):
        if line.strip() and not _is_comment(line) and not _NEW_DOCUMENT.match(line):
            yield _cells(line)


def recognises(head: Sequence[str]) -> bool:
    if any(line.startswith("-DOCSTART-") for line in head):
        return True
    rows = list(_words(head))
    tagged = [r for r in rows if r[1:] and (TAG.fullmatch(r[-1]) or any(map(_BIO.fullmatch, r)))]
    prose = sum(len(row) > _MOST_COLUMNS or any(" " in cell for cell in row) for row in rows)
    if not tagged or len(tagged) - prose < 0.7 * len(rows):
        return False
    return rows[0] in tagged or not any(names.rank(cell, "text") for cell in rows[0])


def _columns(text: TextIO, account: Account) -> tuple[int, int | None, int]:
    """Return the columns of the words and of the tags, and how many there are."""
    values: dict[int, Counter[str]] = defaultdict(Counter)
    changes, before = Counter[int](), list[str]()
    for cells in _words(text):
        for n, cell in enumerate(cells[:_MOST_COLUMNS]):
            values[n][cell] += 1
            changes[n] += before[n : n + 1] != [cell]
        before = cells
    values = {n: own for n, own in values.items() if 2 * own.total() > values[0].total()}
    numbers = {f"column {n + 1}": n for n in values}
    account.examples |= {name: listed(values[n]) for name, n in numbers.items()}

    def mostly(pattern: re.Pattern[str], n: int) -> bool:
        matching = sum(count for cell, count in values[n].items() if pattern.fullmatch(cell))
        return matching > MOSTLY * values[n].total()

    def one(option: str, found: list[str], is_sure: bool) -> str:
        given = getattr(account.choices, option)
        if given not in (*numbers, NO_FIELD) and (given or not is_sure):
            cause = f"it is not clear which column holds the {option.split('_')[0]}. Name it."
            raise ChoiceNeededError(cause, option, numbers, **{option: next(iter(found), None)})
        account.found[option] = given or next(iter(found), None)
        return account.found[option] or NO_FIELD

    def is_word(n: int) -> bool:
        is_constant = 2 * changes[n] < values[n].total()  # as a document's name is
        return not (mostly(_NUMBER, n) or mostly(_BIO, n) or is_constant)

    found = [name for name, n in numbers.items() if is_word(n) or len(values) == 1]
    word = one("text_column", found, bool(found) or not values)
    others = {name: n for name, n in numbers.items() if name != word}
    tagged = [
        name
        for name, n in others.items()
        if (mostly(TAG, n) or "O" in values[n]) and not (mostly(_NUMBER, n) and len(values[n]) > 2)
    ]
    # Neither a column without marks nor CoNLL-2003's phrase chunks is a rival to the last.
    marking = [c for c in tagged if len(values[others[c]]) > 1 and "B-NP" not in values[others[c]]]
    tagged = marking or tagged[-1:]
    tag = one("evidence_column", tagged, len(tagged) == 1 or not others)
    account.left_out.update(others.keys() - {tag})
    is_last = numbers.get(tag) == len(numbers) - 1
    return numbers.get(word, 0), -1 if is_last else numbers.get(tag), len(numbers)


@dataclass
class _Draft:
    place: str
    fields: dict[str, str]
    sentences: list[list[str]] = field(default_factory=lambda: [[]])
    tags: list[str] = field(default_factory=list)
    untagged: int | None = None  # the first line without a tag


def read(text: TextIO, account: Account) -> Iterator[Record]:
    """Yield documents, which begin at -DOCSTART- or # newdoc, or else at each sentence."""
    word, tag, width = _columns(text, account)
    text.seek(0)
    starts = sum(bool(_NEW_DOCUMENT.match(line.lstrip("\ufeff"))) for line in text)
    text.seek(0)
    # Label Studio begins the whole file with one -DOCSTART-, and writes each task as a sentence.
    has_documents = starts > 1 or (starts == 1 and not _OF_LABEL_STUDIO.search(text.read(500)))
    text.seek(0)
    draft = _Draft(f"{account.place}, line 1", {})
    for number, line in enumerate((each.lstrip("\ufeff ") for each in text), start=1):
        if start := _NEW_DOCUMENT.match(line):
            yield from _record(draft, account)
            fields = {"id": start[1].strip()} if start[1] else {}
            draft = _Draft(f"{account.place}, line {number}", fields)
        elif not line.strip():
            if not has_documents and any(draft.sentences):
                yield from _record(draft, account)
                draft = _Draft(f"{account.place}, line {number + 1}", {})
            draft.sentences.append([])
        elif _is_comment(line) or (word and line[0] == "#"):  # no word stands first
            if found := _FIELD.match(line):
                draft.fields.setdefault(found[1].lower(), found[2].strip())
        else:
            cells = _cells(line)
            if tag == -1 and width < min(len(cells), _MOST_COLUMNS):
                with account.at(f"{account.place}, line {number}"):
                    raise BadRecordError(f"{len(cells)} columns, where others have {width}.")
            own = cells[min(word, len(cells) - 1)]
            draft.sentences[-1].append('"' if own == '\\"' else own)  # as MultiGED escapes it
            if tag is not None and len(cells) > max(tag, 1 if tag else 0, word + (tag < 0)):
                draft.tags.append(cells[tag])
            else:
                draft.untagged = draft.untagged or number
    yield from _record(draft, account)


def _record(draft: _Draft, account: Account) -> Iterator[Record]:
    fields = {name: value for name, value in draft.fields.items() if name != "text"}
    with account.at(draft.place):
        if draft.tags and draft.untagged:
            cause = f"the word on line {draft.untagged} has no tag."
            raise BadRecordError(f"{cause} The file may be cut off there.")
        if any(draft.sentences):
            yield Record(
                place=draft.place,
                id=fields.pop("id", None),
                labels=list(filter(None, [fields.pop("label", None)])),
                sentences=draft.sentences,
                evidence={ANNOTATOR: Tags(draft.tags)} if draft.tags else {},
                metadata=fields,
            )
