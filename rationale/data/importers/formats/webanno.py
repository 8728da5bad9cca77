"""WebAnno and INCEpTION's TSV 3: a file for each document, with a line for each word."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import TextIO

from rationale.data.importers import names
from rationale.data.importers.record import ANNOTATOR, Account, GivenSpan, Record
from rationale.data.tables.cells import BadRecordError, shorten
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed

_NUMBER = re.compile(r"(\d+)-\d+(\.\d+)?")  # the sentence, the word, and a part of the word
_STACKED = re.compile(r"(?:\\.|[^\\|])+")
_VALUE = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)\])?")
_ESCAPED = re.compile(r"\\([\\\[\]|_;*]|->)")
_GRAMMAR = ("POS", "Lemma", "MorphologicalFeatures", "SurfaceForm")  # layers on every word
_FIRST_LAYER = 3  # after the number, the offsets and the word


def recognises(head: Sequence[str]) -> bool:
    return any(line.startswith("#FORMAT=WebAnno TSV 3") for line in head[:3])


def read(text: TextIO, path: PurePosixPath, account: Account) -> Iterator[Record]:
    """Yield the file's document. In a project's export, a folder holds its annotators' files."""
    if path.stem == "INITIAL_CAS":  # the document before anyone had annotated it
        return
    lines = [line.rstrip("\r\n") for line in text]
    layer, columns, width = _layer(lines, account)
    sentences: dict[str, list[str]] = {}
    spans: dict[tuple[str, str], list[int]] = {}  # by label and id: the first and the last word
    count = 0
    for number, line in enumerate(lines, start=1):
        if line.startswith("#") or not line.strip():
            continue
        with account.at(f"{account.place}, line {number}"):
            cells = line.split("\t")
            word = _NUMBER.fullmatch(cells[0])
            if not word or len(cells) < width or not all(cells[:width]):
                raise BadRecordError(f"{shorten(line)} is not a whole line of WebAnno TSV.")
            if not word[2]:
                sentences.setdefault(word[1], []).append(_ESCAPED.sub(r"\1", cells[2]))
                count += 1
            for label, id in _annotations(cells[columns], layer):
                spans.setdefault((label, id or f"line {number}"), [count - 1, 0])[1] = count
    in_project = path.parent.parent.name in ("annotation", "curation")
    annotator = path.stem if in_project else ANNOTATOR
    marks = [
        GivenSpan(first, stop, label, in_words=True) for (label, _), (first, stop) in spans.items()
    ]
    yield Record(
        place=account.place,
        id=path.parent.name if in_project else path.stem,
        sentences=list(sentences.values()),
        annotator=annotator,
        evidence={annotator: marks} if layer else {},
    )


def _layer(lines: Sequence[str], account: Account) -> tuple[str, slice, int]:
    """Return the span layer of the evidence, its columns, and the number of columns of spans."""
    layers, width = {}, _FIRST_LAYER
    for line in lines:
        if line.startswith("#T_SP="):
            full_name, *features = line.removeprefix("#T_SP=").strip().split("|")
            first, width = width, width + max(1, len(features))
            layers[full_name.rpartition(".")[2]] = slice(first, width)
    account.examples |= dict.fromkeys(layers, "a layer of spans")
    chosen = account.choices.evidence_column
    if chosen is None:
        found = [layer for layer in layers if layer not in _GRAMMAR]
        found = [layer for layer in found if names.hints_at(layer, "evidence")] or found
        if found and (earlier := account.found.get("evidence_column")):
            found = list(dict.fromkeys([earlier, *found]))
        if len(found) > 1:
            cause = f"it has the layers {listed(found)}. Name the evidence."
            raise ChoiceNeededError(cause, "evidence_column", found, evidence_column=found[0])
    else:  # a file lists only the layers that it uses
        found = [layer for layer in layers if names.plain(layer) == names.plain(chosen)]
    if found:
        account.found["evidence_column"] = found[0]
    layer = "" if chosen == NO_FIELD else found[0] if found else chosen or "evidence"
    account.left_out.update(f"the layer {each}" for each in layers if each != layer)
    return layer, layers.get(layer, slice(0)), width


def _annotations(cells: Sequence[str], layer: str) -> Iterator[tuple[str, str]]:
    """Yield the label and id of each annotation on a word. One of a single word has no id."""
    stacks = [_STACKED.findall(cell) for cell in cells if cell != "_"]
    for features in zip(*stacks, strict=False):
        values = list(filter(None, map(_VALUE.fullmatch, features)))
        label = next((each[1] for each in reversed(values) if each[1] not in ("*", "")), layer)
        yield _ESCAPED.sub(r"\1", label), values[0][2] or ""
