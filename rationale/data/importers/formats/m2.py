"""M2: a sentence on a line that begins with S, and each annotator's edits on lines with A."""

import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from rationale.data.importers.record import Account, GivenSpan, Record
from rationale.data.tables.cells import BadRecordError, shorten

_EDIT = re.compile(r"A (-?\d+) (-?\d+)\|\|\|(.*?)\|\|\|(.*)")
_NO_EDIT = "noop"


def recognises(head: Sequence[str]) -> bool:
    lines = [line for line in head if line.strip()]
    return any(map(_EDIT.match, lines)) and lines[0].startswith("S ")


def read(text: TextIO, account: Account) -> Iterator[Record]:
    """Yield a record for each sentence. An insertion marks the next word."""
    record = None
    for number, line in enumerate(map(str.strip, text), start=1):
        place, line = f"{account.place}, line {number}", line.lstrip("\ufeff")
        if line.startswith("S ") or line == "S":
            yield from _finished(record)
            record = Record(place=place, sentences=[line.split()[1:]])
        elif line:
            with account.at(place):
                _add_edit(record, line)
    yield from _finished(record)


def _finished(record: Record | None) -> Iterator[Record]:
    if record is not None:
        record.evidence = record.evidence or {"0": []}  # older files list no edit as nothing at all
        yield record


def _add_edit(record: Record | None, line: str) -> None:
    edit = _EDIT.match(line)
    if record is None or edit is None or len(fields := edit[4].rsplit("|||", 3)) < 4:
        raise BadRecordError(f"{shorten(line)} is neither a sentence nor a whole edit of M2.")
    correction, _, _, annotator = fields
    marks = record.evidence.setdefault(annotator.strip(), [])
    assert isinstance(marks, list)
    if edit[3] != _NO_EDIT and int(edit[1]) >= 0:
        correction = "" if correction == "-NONE-" else correction
        marks.append(GivenSpan(int(edit[1]), int(edit[2]), edit[3], None, True, correction))
