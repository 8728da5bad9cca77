"""HateXplain: posts in three classes, each judged by three people."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rationale.data import words
from rationale.data.corpora.corpus import GITHUB, Corpus, Splits
from rationale.data.corpora.files import text
from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.errors import RationaleError

_PUBLISHER = f"{GITHUB}hate-alert/HateXplain/01d742279dac941981f53806154481c0e15ee686/Data/"
_POSTS, _DIVISIONS = "dataset.json", "post_id_divisions.json"
_SPLITS = {"train": "train", "dev": "val", "test": "test"}
_CLASSES = ("normal", "offensive", "hatespeech")
_TASK = (
    "Posts from Twitter and Gab, labelled by the majority of three people. The evidence "
    "is what makes a post offensive or hate speech; normal posts have none."
)


def _read(corpora: Path) -> Splits:
    folder = corpora / "hatexplain"
    try:
        posts, divisions = (json.loads(text(folder / file)) for file in (_POSTS, _DIVISIONS))
        splits = {
            split: [_post(id, posts[id]) for id in divisions[division] if id in posts]
            for split, division in _SPLITS.items()
        }
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise RationaleError(
            f"{folder}: {_POSTS} or {_DIVISIONS} is not in the publisher's shape "
            f"({type(error).__name__}: {error}). Fetch both again."
        ) from error
    return {name: split for name, split in splits.items() if split}


def _post(id: str, post: dict[str, Any]) -> Document:
    document = words.from_sentences(id, [post["post_tokens"]])
    [(label, votes)] = Counter(each["label"] for each in post["annotators"]).most_common(1)
    targets = Counter(target for each in post["annotators"] for target in each["target"])
    metadata: dict[str, str | int | float] = {
        "votes": votes,
        "targets": ", ".join(sorted(name for name, count in targets.items() if count > 1)),
        "source": id.rpartition("_")[2],
    }
    # One training post has a rationale with more labels than the post has words.
    rationales = [marks for marks in post["rationales"] if len(marks) == len(document)]
    if left_out := len(post["rationales"]) - len(rationales):
        metadata["rationales left out"] = left_out
    if label == "normal" and not rationales:
        rationales = [[0] * len(document)]
    # The rationales name no annotator, and their order is not that of the annotators.
    annotations = {f"rationale {n}": np.array(marks, bool) for n, marks in enumerate(rationales, 1)}
    return replace(
        document, label=_CLASSES.index(label), annotations=annotations, metadata=metadata
    )


HATEXPLAIN = Corpus(
    name="hatexplain",
    about=About(
        title="HateXplain",
        description=_TASK,
        prompt=_TASK,
        classes=_CLASSES,
        evidence_classes=(1, 2),
        preset="words",
        content_warning="These posts hold hate speech, slurs and threats.",
        credit="Mathew et al. 2021",
        licence="MIT licence.",
    ),
    files={f"hatexplain/{file}": _PUBLISHER + file for file in (_POSTS, _DIVISIONS)},
    read=_read,
    counts={"train": 15_383, "dev": 1922, "test": 1924},
    excerpt_counts={"dev": 1922, "test": 1924},
    comparability=(
        "A post's two or three rationales are numbered: they cannot be traced to their annotators."
    ),
)
