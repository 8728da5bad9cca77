"""Texts in files of their own, each beside a file of spans: brat's .ann, or a table of offsets."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from rationale.data.decoding import open_text
from rationale.data.importers.record import ANNOTATOR, UNNAMED, Account, GivenSpan, Record
from rationale.data.tables.cells import BadRecordError, shorten
from rationale.data.tables.files import File, part_named, split_named
from rationale.errors import RationaleError

_TEXT_BOUND = re.compile(r"T\S*\t(\S+) (\d+ \d+(?:;\d+ \d+)*)\t(.*)")
_NO_SPAN = re.compile(r"[AMREN#*]\S*\t")  # attributes, relations, events, links and notes
_SPAN_SUFFIXES = (".ann", ".tsv", ".labels")


def _stem(file: File) -> PurePosixPath:
    """Return the path without ".txt", or without an ending such as ".labels.tsv"."""
    is_plain = file.suffix in (".txt", ".ann")
    return file.path.with_name(file.path.stem if is_plain else file.path.name.partition(".")[0])


def _pairs(files: Sequence[File]) -> tuple[list[File], dict[PurePosixPath, File]]:
    texts = [file for file in files if file.suffix == ".txt"]
    spans = {_stem(file): file for file in files if file.suffix in _SPAN_SUFFIXES}
    if brat := {_stem(file): file for file in files if file.suffix == ".ann"}:
        return texts, brat
    return texts, spans


def recognises(files: Sequence[File]) -> bool:
    texts, spans = _pairs(files)
    paired = [text for text in texts if _stem(text) in spans and not split_named(text.path.stem)]
    return any(file.suffix == ".ann" for file in files) or 2 * len(paired) > len(texts)


def read(files: Sequence[File], account: Account) -> Iterator[Record]:
    """Yield a record for each text. Folders that hold the same texts are annotators."""
    texts, spans = _pairs(files)
    stems = set(map(_stem, texts))
    for file in [each for stem, each in spans.items() if stem not in stems] or files[: not texts]:
        raise RationaleError(
            f"{file.name} holds spans, but no .txt file of its name stands beside it. Give the "
            "folder that holds both, or an archive of it."
        )
    folders = {stem.parent for stem in spans}
    texts = [file for file in texts if file.path.parent in folders and file.path.stem != "README"]
    copies = Counter((_split(file), file.path.stem) for file in texts)
    has_annotators = max(copies.values(), default=0) > 1
    for file in texts:
        text = open_text(file.read(), file.name, account.choices.encoding).read()
        people = [part for part in file.path.parent.parts if not split_named(part)]
        annotator = people[-1] if has_annotators else ANNOTATOR
        record = Record(
            place=file.name, id=file.path.stem, split=_split(file), text=text, annotator=annotator
        )
        if own := spans.get(_stem(file)):
            record.evidence[annotator] = list(_marks(own, account))
        yield record


def _split(file: File) -> str | None:
    return next(filter(None, map(part_named, file.path.parent.parts[1:])), None)


def _marks(file: File, account: Account) -> Iterator[GivenSpan]:
    lines = open_text(file.read(), file.name, account.choices.encoding)
    for number, line in enumerate(lines, start=1):
        with account.at(f"{file.name}, line {number}"):
            if line.strip() and file.suffix == ".ann":
                yield from _of_brat(line.rstrip("\r\n"))
            elif line.strip() and (number > 1 or any(map(str.isdigit, line))):
                yield _of_table(line.strip().split("\t"))


def _of_brat(line: str) -> list[GivenSpan]:
    if _NO_SPAN.match(line):
        return []
    if not (found := _TEXT_BOUND.fullmatch(line)):
        raise BadRecordError(f"{shorten(line)} is not a whole line of brat's standoff format.")
    fragments = [tuple(map(int, each.split())) for each in found[2].split(";")]
    marks, position = [], 0
    for start, end in fragments:  # the quote joins the fragments with a space each
        quote = found[3] if len(fragments) == 1 else found[3][position : position + end - start]
        marks.append(GivenSpan(start, end, found[1], quote))
        position += end - start + 1
    return marks


def _of_table(cells: Sequence[str]) -> GivenSpan:
    """Read a line whose last two numbers are a start and an end, with any label among the rest."""
    numbers = [cell for cell in cells if cell.isdecimal()]
    if len(numbers) < 2 or len(cells) > 4:
        raise BadRecordError("it is not an id, a label, a start and an end, with tabs between.")
    labels = [cell for cell in cells[len(cells) > 3 :] if not cell.isdecimal()]
    return GivenSpan(int(numbers[-2]), int(numbers[-1]), labels[-1] if labels else UNNAMED)
