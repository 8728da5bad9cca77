"""Put documents into train, dev and test: as the source names its parts, or by a seeded draw."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from rationale.data.document import SPLITS, Document
from rationale.data.importers.choices import Choices
from rationale.data.importers.merging import Entry
from rationale.data.importers.record import Account
from rationale.data.sampling import shuffled
from rationale.data.tables.files import File, split_named, splits_in
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed
from rationale.errors import RationaleError
from rationale.wording import plural

HELD_OUT = 0.15  # of the training documents, for each split that is missing
UNNAMED_PART = "(unnamed)"
_LIKELY = {"eval": "dev", "evaluation": "dev", "holdout": "test", "heldout": "test"}
_NOT_A_WORD = re.compile(r"\W+")


def given(choices: Choices) -> dict[str, str]:
    """Return the split that the user gave each part, which is NO_FIELD to leave it out."""
    if choices.split is not None and split_named(choices.split) is None:
        raise RationaleError(f"There is no split {choices.split}. Choose train, dev or test.")
    found = {}
    for each in choices.split_of:
        part, _, split = each.rpartition("=")
        if not part or not (split_named(split) or split == NO_FIELD):
            raise RationaleError(
                f"{each} does not give a part its split. Write PART=train, PART=dev, PART=test or "
                f"PART={NO_FIELD}."
            )
        found[part] = split_named(split) or NO_FIELD
    return found


def of_parts(parts: Collection[str], account: Account) -> dict[str, str]:
    """Return each part's split, or ask.

    A name such as "test_r1" settles it, unless another part, such as "test_r2", has a claim too.
    """
    said = given(account.choices)
    hinted = {part: hints[0] for part in parts if len(hints := splits_in(part)) == 1}
    claims = Counter((hinted | said).values())
    settled = {p: split for p, split in hinted.items() if claims[split] == 1 or p in SPLITS}
    if every := split_named(account.choices.split or ""):
        settled = dict.fromkeys(parts, every)
    elif list(parts) == [UNNAMED_PART]:
        settled = {UNNAMED_PART: "train"}
    settled |= {part: split for part, split in said.items() if part in parts}
    if not set(parts) <= {UNNAMED_PART}:
        account.parts |= {part: settled.get(part) for part in parts}
    if open_parts := [part for part in parts if part not in settled]:
        best = (f"{part}={hinted.get(part, _LIKELY.get(part, NO_FIELD))}" for part in open_parts)
        raise ChoiceNeededError(
            f"it does not say whether to use {listed(open_parts)} as train, dev or test. Give each "
            f'such part a split, or "{NO_FIELD}" to leave it out, or put all into one split.',
            "split_of",
            open_parts,
            split_of=(*account.choices.split_of, *best),
        )
    return settled


def of_files(files: Sequence[File], account: Account) -> dict[File, str | None]:
    """Return the files that are not left out, each with its part. Ask before any is read."""
    if len(files) == 1 or not any(file.split for file in files):
        return dict.fromkeys(files)
    parts = {file: file.split or file.path.stem for file in files}
    split_of = of_parts(dict.fromkeys(parts.values()), account)
    return {file: part for file, part in parts.items() if split_of[part] != NO_FIELD}


def divide(entries: Sequence[Entry], account: Account) -> dict[str, list[Document]]:
    """Return the splits that have documents. A missing dev or test split is drawn from train."""
    parts: dict[str, list[Document]] = defaultdict(list)
    for entry in entries:
        parts[entry.part or UNNAMED_PART].append(entry.document)
    split_of = of_parts(parts, account)
    if unknown := sorted(given(account.choices).keys() - account.parts.keys() - parts.keys()):
        message = f"{account.place} has no part {unknown[0]}. It has {listed(parts)}."
        raise RationaleError(message)
    splits = {
        split: _joined({part: each for part, each in parts.items() if split_of[part] == split})
        for split in SPLITS
    }
    if account.choices.split is None and account.format != "rationale":
        _settle_overlap(splits, account)
        _draw_missing(splits, account)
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


def _settle_overlap(splits: dict[str, list[Document]], account: Account) -> None:
    """Ask about training documents that the source has in dev or test too."""
    held_out = {(each.text, each.query) for each in splits["dev"] + splits["test"]}
    own = [each for each in splits["train"] if (each.text, each.query) not in held_out]
    if not (count := len(splits["train"]) - len(own)) or account.choices.overlap == "keep":
        return
    if account.choices.overlap is None:
        cause = f"it has {plural(count, 'training document')} in dev or test too, which would "
        advice = "flatter results. Drop those from train, or keep the splits as they are."
        raise ChoiceNeededError(cause + advice, "overlap", overlap="drop")
    account.counted["Left {} documents out of train, since dev or test has them."] = count
    splits["train"] = own


def _draw_missing(splits: dict[str, list[Document]], account: Account) -> None:
    seed, size = account.choices.seed, max(1, round(HELD_OUT * len(splits["train"])))
    for name in ("dev", "test"):
        if splits[name] or len(splits["train"]) <= size:
            continue
        elsewhere = {_wording(each.text) for each in splits["dev"] + splits["test"]}
        taken = _drawn(splits["train"], size, elsewhere, seed)
        splits[name] = [each for each in splits["train"] if each in taken]
        splits["train"] = [each for each in splits["train"] if each not in taken]
        if taken:
            drawn = plural(len(taken), "document")
            account.counted[f"Drew {drawn} as the {name} split, with seed {seed}."] = 0
        else:
            account.counted[f"There is no {name} split, since too few of the texts differ."] = 0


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
