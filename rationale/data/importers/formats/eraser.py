"""ERASER: a folder `docs/` or a file `docs.jsonl`, and a JSON Lines file for each split."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rationale.data.decoding import open_text
from rationale.data.importers.files import File
from rationale.data.importers.json_rows import json_rows
from rationale.data.importers.record import (
    ANNOTATOR,
    BadRecordError,
    Mark,
    Reading,
    Record,
    plain_fields,
    scalar,
    whole_number,
)
from rationale.errors import RationaleError


def _is_text(file: File) -> bool:
    return file.path.parent.name == "docs" or file.path.name == "docs.jsonl"


def recognises(files: Sequence[File]) -> bool:
    return any(map(_is_text, files)) and any(
        file.suffix == ".jsonl" and file.split for file in files
    )


def read(files: Sequence[File], reading: Reading) -> Iterator[Record]:
    if not recognises(files):
        raise RationaleError(
            f"{files[0].name}: ERASER's format needs the folder docs/ beside train.jsonl, "
            "val.jsonl or test.jsonl. Give their folder, or an archive of it."
        )
    text_of = _texts(files, reading.choices.encoding)
    for file in files:
        if file.suffix == ".jsonl" and file.split and not _is_text(file):
            text = open_text(file.read(), file.name, reading.choices.encoding)
            for place, row in json_rows(text, file.name):
                with reading.at(place):
                    yield _record(place, row, file.split, text_of)


def _texts(files: Sequence[File], encoding: str | None) -> Callable[[str], str]:
    apart = {file.path.name: file for file in files if file.path.parent.name == "docs"}
    joined = {
        str(row.get("docid")): str(row.get("document"))
        for file in files
        if file.path.name == "docs.jsonl"
        for _, row in json_rows(open_text(file.read(), file.name, encoding), file.name)
    }

    def text_of(id: str) -> str:
        if id in apart:
            return open_text(apart[id].read(), apart[id].name, encoding).read()
        if id not in joined:
            raise BadRecordError(f"its document {id} is not in docs/.")
        return joined[id]

    return text_of


def _record(
    place: str, row: Mapping[str, Any], split: str, text_of: Callable[[str], str]
) -> Record:
    """An annotation over several documents, such as a premise and a hypothesis, joins them."""
    id = str(row["annotation_id"])
    groups = row.get("evidences")
    spans = [
        each for group in groups or () for each in (group if isinstance(group, list) else [group])
    ]
    names = dict.fromkeys([*(row.get("docids") or ()), *(each["docid"] for each in spans)]) or [id]
    sentences: list[list[str]] = []
    marks = []
    for name in names:
        before = sum(map(len, sentences))
        lines = (line.strip() for line in text_of(name).replace("\r", "\n").split("\n"))
        sentences += [[word for word in line.split(" ") if word] for line in lines if line]
        length = sum(map(len, sentences)) - before
        for each in (each for each in spans if each["docid"] == name):
            start, end = whole_number(each["start_token"]), whole_number(each["end_token"])
            if not 0 <= start <= end <= length:
                raise BadRecordError(
                    f"the span {start}-{end} lies outside the {length} words of {name}."
                )
            if start < end:  # ERASER Movies has a few spans of no words
                marks.append(Mark(before + start, before + end, in_words=True))
    return Record(
        place=place,
        id=id,
        split=split,
        sentences=sentences,
        labels=list(filter(None, [scalar(row.get("classification"))])),
        evidence={} if groups is None else {ANNOTATOR: marks},
        metadata=plain_fields({"query": row.get("query")}),
    )
