"""The archive layout that FCE and Write & Improve share: JSON Lines of answers with edits."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rationale.data import words
from rationale.data.corpora.files import members
from rationale.data.document import Document, Span
from rationale.errors import RationaleError

PUBLISHER = "https://www.cl.cam.ac.uk/research/nl/bea2019st/data/"
LICENCE = "For non-commercial research and teaching only. The text may not be passed on."
_ANNOTATOR = "examiner"
_SEPARATOR = "\n\n"


@dataclass(frozen=True, kw_only=True)
class Answer:
    id: str
    text: str
    edits: Sequence[Span]
    fields: Mapping[str, str]
    place: str  # file and line, for messages


def read_answers(archive: Path, member: str) -> Iterator[Answer]:
    for number, line in enumerate(_read_member(archive, member).splitlines(), start=1):
        if not line.strip():
            continue
        place = f"{archive}, {member}, line {number}"
        try:
            record = json.loads(line)
            text = record.pop("text")
            edits = [_edit(*edit) for _, edits in record.pop("edits") for edit in edits]
            answer = Answer(id=record["id"], text=text, edits=edits, fields=record, place=place)
            outside = [edit for edit in edits if not 0 <= edit.start <= edit.end <= len(text)]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise RationaleError(
                f"{place}: not an answer with an id, a text and edits ({error}). "
                "Fetch the archive again."
            ) from error
        if outside:
            raise RationaleError(
                f"{place}: the edit at {outside[0].start}-{outside[0].end} lies outside the "
                f"text of {len(text)} characters. Fetch the archive again."
            )
        yield answer


def _edit(start: int, end: int, correction: str | None, type: str | None = None) -> Span:
    return Span(start=start, end=end, annotator=_ANNOTATOR, type=type, correction=correction)


def _read_member(archive: Path, member: str) -> bytes:
    for _, content in members(archive, re.escape(member)):
        return content
    raise RationaleError(f"{archive} holds no {member}. Replace it with the publisher's archive.")


def join(answers: Sequence[Answer], label: int, metadata: Mapping[str, str | int]) -> Document:
    """One document from a learner's answers. Evidence is every word that an edit touches."""
    spans: list[Span] = []
    offset = 0
    for answer in answers:
        spans += [replace(e, start=e.start + offset, end=e.end + offset) for e in answer.edits]
        offset += len(answer.text) + len(_SEPARATOR)
    document = words.from_text(answers[0].id, _SEPARATOR.join(answer.text for answer in answers))
    return replace(words.annotate(document, _ANNOTATOR, spans), label=label, metadata=metadata)
