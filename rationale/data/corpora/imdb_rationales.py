"""IMDB-Pos and IMDB-Neg: film reviews, with the evidence of one sentiment at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from rationale.data import words
from rationale.data.corpora.corpus import Corpus, Splits
from rationale.data.corpora.files import lines
from rationale.data.dataset import About
from rationale.data.document import SPLITS, Document
from rationale.errors import RationaleError

_FOLDER = "movie_reviews_only_rats"
_PUBLISHER = (
    "https://raw.githubusercontent.com/danishpruthi/evidence-extraction/"
    "61c127b0fb36294f3ec87e80941c929558080636/datasets/"
)
_FILES = [f"{_FOLDER}/{split}{suffix}" for split in SPLITS for suffix in (".txt", ".txt.block")]
_TAG = re.compile(r"</?(POS|NEG)>")


def _read(folder: Path, sentiment: int) -> Splits:
    return {split: list(_reviews(folder / _FOLDER, split, sentiment)) for split in SPLITS}


def _reviews(folder: Path, split: str, sentiment: int) -> Iterator[Document]:
    text_file, mark_file = folder / f"{split}.txt", folder / f"{split}.txt.block"
    reviews, blocks = lines(text_file), lines(mark_file)
    if len(reviews) != len(blocks):
        raise RationaleError(
            f"{text_file} has {len(reviews)} reviews but {mark_file.name} has {len(blocks)} "
            "lines of labels. Fetch both again."
        )
    for index, ((line, review), (mark_line, block)) in enumerate(zip(reviews, blocks, strict=True)):
        polarity, *tokens = review.split()
        tokens = [token for token in tokens if not _TAG.fullmatch(token)]
        marks = block.split()
        if set(marks) == {"-1"}:  # the publisher's sign for a review that nobody annotated
            continue
        if polarity not in ("0", "1"):
            raise RationaleError(
                f"{text_file}, line {line}: it must begin with 0 or 1 and a tab. Fetch it again."
            )
        if len(marks) != len(tokens) or not set(marks) <= {"0", "1"}:
            raise RationaleError(
                f"{mark_file}, line {mark_line}: {len(tokens)} words need as many labels of 0 or "
                f"1, but it holds {len(marks)} values. Fetch it again."
            )
        positive = int(polarity) == sentiment
        yield replace(
            words.from_sentences(f"{split}-{index + 1:04d}", _sentences(tokens)),
            label=int(positive),
            annotations={"annotator": (np.array(marks) == "1") & positive},
        )


def _sentences(tokens: list[str]) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for token in tokens:
        sentences[-1].append(token)
        if token == ".":
            sentences.append([])
    return sentences


def _corpus(name: str, title: str, sentiment: int, classes: tuple[str, ...]) -> Corpus:
    task = f"Film reviews. The evidence is what makes a review {classes[1]}."
    return Corpus(
        name=name,
        about=About(
            title=title,
            description=task,
            prompt=task,
            classes=classes,
            preset="phrases",
            credit="Zaidan, Eisner and Piatko 2007; splits by Pruthi et al. 2020",
            licence="Published for research. The reviews remain their authors'.",
        ),
        files={file: _PUBLISHER + file for file in _FILES},
        read=partial(_read, sentiment=sentiment),
        counts={"train": 1200, "dev": 299, "test": 300},
    )


IMDB_POS = _corpus("imdb-pos", "IMDB-Pos", 1, ("negative", "positive"))
IMDB_NEG = _corpus("imdb-neg", "IMDB-Neg", 0, ("positive", "negative"))
