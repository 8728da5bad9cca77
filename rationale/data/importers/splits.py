"""Put documents into train, dev and test: as the source names its parts, or by a seeded draw."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from rationale.data.document import SPLITS, Document
from rationale.data.importers.choices import NO_COLUMN, ChoiceNeededError, Choices, listed
from rationale.data.importers.files import File, split_named, splits_in
from rationale.data.importers.merging import Entry
from rationale.data.importers.record import Reading
from rationale.data.sampling import shuffled
from rationale.errors import RationaleError

HELD_OUT = 0.15  # of the training documents, for each split that is missing
UNNAMED_PART = "(unnamed)"
_EXAMPLES = 12  # parts, in a message
_NOT_A_WORD = re.compile(r"\W+")


def given(choices: Choices) -> dict[str, str]:
    """Return the split that the user gave each part, which is NO_COLUMN to leave it out."""
    found = {}
    for each in choices.split_of:
        part, _, split = each.rpartition("=")
        if not part or not (split_named(split) or split == NO_COLUMN):
            raise RationaleError(
                f"{each} does not give a part its split. Write PART=train, PART=dev, PART=test or "
                f"PART={NO_COLUMN} (--split-of)."
            )
        found[part] = split_named(split) or NO_COLUMN
    return found


def of_parts(parts: Collection[str], name: str, reading: Reading) -> dict[str, str]:
    """Return each part's split, or ask.

    A name such as "test_r1" settles it, unless another part, such as "test_r2", has a claim too.
    """
    said = given(reading.choices)
    hinted = {part: hints[0] for part in parts if len(hints := splits_in(part)) == 1}
    claims = Counter((hinted | said).values())
    settled = {p: split for p, split in hinted.items() if claims[split] == 1 or p in SPLITS}
    if every := split_named(reading.choices.split or ""):
        settled = dict.fromkeys(parts, every)
    elif list(parts) == [UNNAMED_PART]:
        settled = {UNNAMED_PART: "train"}
    settled |= {part: split for part, split in said.items() if part in parts}
    if not set(parts) <= {UNNAMED_PART}:
        reading.parts |= {part: settled.get(part) for part in parts}
    if open_parts := [part for part in parts if part not in settled]:
        examples = (f"{part}={hinted.get(part, 'test')}" for part in open_parts[:_EXAMPLES])
        flags = " ".join(f"--split-of {shlex.quote(each)}" for each in examples)
        raise ChoiceNeededError(
            f"{name} does not say whether to use {listed(open_parts)} as train, dev or test. Give "
            f'each such part a split, or "{NO_COLUMN}" to leave it out (--split-of), or put every '
            f"document into one split (--split).\nFor example: {flags}",
            "split_of",
            open_parts,
        )
    return settled


def of_files(files: Sequence[File], name: str, reading: Reading) -> dict[File, str | None]:
    """Return the files that are not left out, each with its part. Ask before any is read."""
    if len(files) == 1 or not any(file.split for file in files):
        return dict.fromkeys(files)
    parts = {file: file.split or file.path.stem for file in files}
    split_of = of_parts(dict.fromkeys(parts.values()), name, reading)
    return {file: part for file, part in parts.items() if split_of[part] != NO_COLUMN}


def divide(entries: Sequence[Entry], name: str, reading: Reading) -> dict[str, list[Document]]:
    """Return the splits that have documents. A missing dev or test split is drawn from train."""
    parts: dict[str, list[Document]] = defaultdict(list)
    for entry in entries:
        parts[entry.part or UNNAMED_PART].append(entry.document)
    split_of = of_parts(parts, name, reading)
    if unknown := sorted(given(reading.choices).keys() - reading.parts.keys() - parts.keys()):
        message = f"{name} has no part {unknown[0]}. It has {listed(parts)} (--split-of)."
        raise RationaleError(message)
    splits = {
        split: _joined({part: each for part, each in parts.items() if split_of[part] == split})
        for split in SPLITS
    }
    _count_overlap(splits, reading)
    if reading.choices.split is None and reading.format != "rationale":
        _draw_missing(splits, reading)
    return {split: documents for split, documents in splits.items() if documents}


def _joined(parts: dict[str, list[Document]]) -> list[Document]:
    """Return the documents of one split's parts. If their ids clash, each begins with its part."""
    documents = [each for part in parts.values() for each in part]
    if len(parts) < 2:
        return documents
    ids_clash = len({each.id for each in documents}) < len(documents)
    return [
        replace(
            each,
            id=f"{part}-{each.id}" if ids_clash else each.id,
            metadata={"part": part, **each.metadata},
        )
        for part, own in parts.items()
        for each in own
    ]


def _wording(text: str) -> str:
    """Return what copies of a text share, whatever their letter case, spacing and punctuation."""
    return _NOT_A_WORD.sub("", text.casefold()) or text


def _count_overlap(splits: dict[str, list[Document]], reading: Reading) -> None:
    """Report the copies in the source's own splits, which are kept as they were published."""
    in_train = {(each.text, each.query) for each in splits["train"]}
    for name in ("dev", "test"):
        if count := sum((each.text, each.query) in in_train for each in splits[name]):
            reading.counted[f"The source has {{}} of its {name} documents in train too."] = count


def _draw_missing(splits: dict[str, list[Document]], reading: Reading) -> None:
    seed, size = reading.choices.seed, max(1, round(HELD_OUT * len(splits["train"])))
    for name in ("dev", "test"):
        if splits[name] or len(splits["train"]) <= size:
            continue
        elsewhere = {_wording(each.text) for each in splits["dev"] + splits["test"]}
        taken = _drawn(splits["train"], size, elsewhere, seed)
        splits[name] = [each for each in splits["train"] if each in taken]
        splits["train"] = [each for each in splits["train"] if each not in taken]
        if taken:
            reading.counted[f"Drew {{}} documents as the {name} split, with seed {seed}."] = len(
                taken
            )
        else:
            reading.note(f"There is no {name} split, since too few of the texts differ.")


def _drawn(pool: list[Document], size: int, barred: Collection[str], seed: int) -> set[Document]:
    """Return about so many documents, with every copy of their texts. Some text always stays."""
    copies = defaultdict(list)
    for document in pool:
        copies[_wording(document.text)].append(document)
    groups = {group[0]: group for text, group in copies.items() if text not in barred}
    taken: set[Document] = set()
    # A text with more copies than the split has room for comes last.
    for first in sorted(_stratified(groups, seed), key=lambda each: len(groups[each]) > size):
        if len(taken) < size and len(taken) + len(groups[first]) < len(pool):
            taken.update(groups[first])
    return taken


def _stratified(pool: Iterable[Document], seed: int) -> list[Document]:
    """Return an order in which every beginning holds the labels in proportion."""
    by_label = defaultdict(list)
    for document in shuffled(pool, seed):
        by_label[document.label].append(document)
    places = {
        document: (index + 0.5) / len(same)
        for same in by_label.values()
        for index, document in enumerate(same)
    }
    return sorted(places, key=places.__getitem__)
