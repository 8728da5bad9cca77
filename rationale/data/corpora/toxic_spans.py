"""Toxic spans (SemEval-2021 Task 5): comments, with what makes them toxic as evidence."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from rationale.data import words
from rationale.data.corpora.corpus import GITHUB, Corpus, Splits
from rationale.data.corpora.files import rows
from rationale.data.dataset import About
from rationale.data.document import Document, Span
from rationale.data.sampling import shuffled
from rationale.errors import RationaleError

_PUBLISHER = f"{GITHUB}ipavlopoulos/toxic_spans/beaf170538df8275c3447b2e26070f2f82e55272/"
_FOLDER = "toxic-spans"
_POSTS = {"train": "tsd_train.csv", "dev": "tsd_trial.csv", "test": "tsd_test.csv"}
_COMMENTS, _JUDGEMENTS = "comments.csv", "annotations.csv"
_ANNOTATOR = "crowd majority"
_HARMLESS_IN_DEV = 225  # the share that dev has of the task's train and dev posts
_TASK = "Comments on news articles. The evidence is what makes one toxic."


def _read(folder: Path) -> dict[str, list[Document]]:
    return {split: list(_posts(folder / _FOLDER / file, split)) for split, file in _POSTS.items()}


def _posts(path: Path, split: str) -> Iterator[Document]:
    for index, (place, row) in enumerate(rows(path, "spans", "text"), start=1):
        try:
            marked = sorted(set(json.loads(row["spans"])))
            if not all(offset in range(len(row["text"])) for offset in marked):
                raise ValueError
        except (ValueError, TypeError) as error:
            raise RationaleError(
                f"{place}: spans is not a list of offsets in the text. Fetch the file again."
            ) from error
        yield _post(f"{split}-{index:04d}", row["text"], marked)


def _post(id: str, text: str, marked: list[int]) -> Document:
    spans = []
    for _, run in groupby(enumerate(marked), key=lambda entry: entry[1] - entry[0]):
        offsets = [offset for _, offset in run]
        spans.append(Span(start=offsets[0], end=offsets[-1] + 1, annotator=_ANNOTATOR))
    document = words.annotate(words.from_text(id, text), _ANNOTATOR, spans)
    return replace(document, label=int(bool(spans)))


def _read_with_harmless(folder: Path) -> Splits:
    splits = _read(folder)
    taken = {post.text for split in splits.values() for post in split}
    votes = defaultdict(list)
    for _, row in rows(folder / _FOLDER / "raw" / _JUDGEMENTS, "comment_id", "not toxic"):
        votes[row["comment_id"]].append(row["not toxic"] == "True")
    harmless = []
    for _, row in rows(folder / _FOLDER / "raw" / _COMMENTS, "comment_id", "comment_text"):
        id, text = row["comment_id"], row["comment_text"]
        if 2 * sum(votes[id]) > len(votes[id]) and text not in taken:
            taken.add(text)
            harmless.append(_post(f"comment-{id}", text, []))
    harmless = shuffled(harmless)
    return {
        "train": shuffled(splits["train"] + harmless[_HARMLESS_IN_DEV:]),
        "dev": shuffled(splits["dev"] + harmless[:_HARMLESS_IN_DEV]),
        "test": splits["test"],
    }


TOXIC_SPANS = Corpus(
    name="toxic-spans",
    about=About(
        title="Toxic spans",
        description=(
            f"{_TASK} The corpus has no labels, so a comment is positive if it has any evidence."
        ),
        prompt=_TASK,
        classes=("no toxic span", "toxic"),
        preset="words",
        content_warning="These comments hold insults, slurs and threats.",
        credit="Pavlopoulos et al. 2021",
        licence="CC0.",
    ),
    files={f"{_FOLDER}/{file}": f"{_PUBLISHER}SemEval2021/data/{file}" for file in _POSTS.values()},
    read=_read,
    counts={"train": 7939, "dev": 690, "test": 2000},
    comparability=(
        "Only 6% of the training comments are negative, and those were rated toxic too. To learn "
        "from labels, use toxic-spans-mixed. Eight dev comments are also in train."
    ),
)
WITH_HARMLESS = replace(
    TOXIC_SPANS,
    name="toxic-spans-mixed",
    about=replace(
        TOXIC_SPANS.about,
        title="Toxic spans, mixed",
        description=(
            f"{TOXIC_SPANS.about.description} Train and dev also hold, as negatives, the comments "
            "outside the shared task that most of their annotators found not toxic."
        ),
    ),
    files={
        **TOXIC_SPANS.files,
        **{
            f"{_FOLDER}/raw/{file}": f"{_PUBLISHER}data/{file}" for file in (_COMMENTS, _JUDGEMENTS)
        },
    },
    read=_read_with_harmless,
    counts={"train": 10_520, "dev": 690 + _HARMLESS_IN_DEV, "test": 2000},
    comparability="The test split is the shared task's. Eight dev comments are also in train.",
)
