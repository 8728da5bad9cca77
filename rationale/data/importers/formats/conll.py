"""CoNLL and MultiGED: a word a line, with its tag in the last column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from rationale.data.importers.columns.names import names_a_text
from rationale.data.importers.evidence.cells import TAG
from rationale.data.importers.record import ANNOTATOR, BadRecordError, Reading, Record, Tags

SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|#\s*newdoc\b(?:\s+id\s*=(.*))?", re.IGNORECASE)
_OF_LABEL_STUDIO = re.compile(r"\s-X-\s+_\s")
_FIELD = re.compile(r"#\s*([\w ]+?)\s*=\s*(.*)")


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t")] if "\t" in line else line.split()


def _is_comment(line: str) -> bool:
    """Tell a comment from a bare # or a hashtag, which is a word and has a tag."""
    cells = _cells(line)
    tagged = len(cells) > 1 and (
        "\t" in line.strip() or (len(cells) <= 4 and TAG.fullmatch(cells[-1]))
    )
    return (
        line.startswith("#")
        and len(line.strip()) > 1
        and (not tagged or (bool(_FIELD.match(line)) and "\t" not in line.strip()))
    )


def recognises(head: Sequence[str]) -> bool:
    rows = [_cells(line) for line in head if line.strip() and not _is_comment(line)]
    tagged = [row for row in rows if len(row) > 1 and " " not in row[0] and TAG.fullmatch(row[-1])]
    prose = any(" " in cell for row in rows for cell in row) or any(len(row) > 12 for row in rows)
    has_header = (
        bool(rows) and rows[0] not in tagged and any(names_a_text(c, None) for c in rows[0])
    )
    return bool(tagged) and len(tagged) >= 0.7 * len(rows) and not prose and not has_header


def is_untagged(head: Sequence[str]) -> bool:
    """Tell whether these are words without tags, as in a shared task's test file."""
    return any(map(str.strip, head)) and all(len(line.split()) < 2 for line in head)


@dataclass
class _Draft:
    place: str
    fields: dict[str, str]
    sentences: list[list[str]] = field(default_factory=lambda: [[]])
    tags: list[str] = field(default_factory=list)
    untagged: int | None = None  # the first line without a tag


def read(text: TextIO, name: str, reading: Reading) -> Iterator[Record]:
    """Yield documents, which begin at -DOCSTART- or # newdoc, or else at each sentence."""
    starts = sum(bool(_NEW_DOCUMENT.match(line.lstrip("\ufeff"))) for line in text)
    text.seek(0)
    # Label Studio begins the whole file with one -DOCSTART-, and writes each task as a sentence.
    has_documents = starts > 1 or (starts == 1 and not _OF_LABEL_STUDIO.search(text.read(500)))
    text.seek(0)
    for draft in _drafts(text, name, has_documents):
        if any(draft.sentences):
            with reading.at(draft.place):
                yield _record(draft)


def _drafts(text: TextIO, name: str, has_documents: bool) -> Iterator[_Draft]:
    draft = _Draft(f"{name}, line 1", {})
    for number, raw in enumerate(text, start=1):
        line = raw.lstrip("\ufeff ")
        if start := _NEW_DOCUMENT.match(line):
            yield draft
            draft = _Draft(f"{name}, line {number}", {"id": start[1].strip()} if start[1] else {})
        elif not line.strip():
            if not has_documents and any(draft.sentences):
                yield draft
                draft = _Draft(f"{name}, line {number + 1}", {})
            draft.sentences.append([])
        elif line[0] == "#" and _is_comment(line):
            if found := _FIELD.match(line):
                draft.fields.setdefault(found[1].lower(), found[2].strip())
        else:
            cells = _cells(line)
            draft.sentences[-1].append('"' if cells[0] == '\\"' else cells[0])  # as in MultiGED
            if len(cells) > 1:
                draft.tags.append(cells[-1])
            else:
                draft.untagged = draft.untagged or number
    yield draft


def _record(draft: _Draft) -> Record:
    if draft.tags and draft.untagged:
        raise BadRecordError(
            f"the word on line {draft.untagged} has no tag. The file may be cut off there."
        )
    fields = {k: v for k, v in draft.fields.items() if k not in ("text", "sent_id")}
    return Record(
        place=draft.place,
        id=fields.pop("id", None),
        labels=list(filter(None, [fields.pop("label", None)])),
        sentences=draft.sentences,
        evidence={ANNOTATOR: Tags(draft.tags)} if draft.tags else {},
        metadata=fields,
    )
