"""IMDB's 50,000 reviews, and the pairs in which a person flipped one of them with few edits."""

import csv
import io
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from rationale.data import words
from rationale.data.corpora.corpus import Corpus, Splits
from rationale.data.corpora.files import lines, members
from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.data.sampling import shuffled
from rationale.errors import RationaleError

_ARCHIVE = "aclImdb_v1.tar.gz"
_REVIEW = r"aclImdb/(train|test)/(pos|neg)/(\d+)_\d+\.txt"
_PAIRS = "test_paired.tsv"
_PAIRS_ADDRESS = (
    "https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/master/"
    f"sentiment/combined/paired/{_PAIRS}"
)
_LABELS = {"negative": 0, "positive": 1}
_LINE_BREAK = re.compile(r"<br\s*/?>")
_DEV = 1509
_SHORT_WORDS, _SHORT_TEST = 400, 5000
_TERMS = "Published for research. The reviews remain their authors'."


def _letters(text: str) -> str:
    """The two publishers differ in quotes and white space."""
    return re.sub(r"[^a-z]+", "", text.lower())


def _pairs(path: Path) -> dict[str, list[tuple[int, str]]]:
    """By batch: the label and text of each of its two reviews."""
    rows = csv.DictReader(io.StringIO("\n".join(line for _, line in lines(path))), delimiter="\t")
    pairs = defaultdict(list)
    try:
        for row in rows:
            label, text = _LABELS[row["Sentiment"].lower()], _LINE_BREAK.sub("\n", row["Text"])
            pairs[row["batch_id"].strip()].append((label, text))
    except (KeyError, AttributeError, TypeError, csv.Error) as error:
        raise RationaleError(
            f"{path}, line {rows.line_num}: not a Sentiment, a Text and a batch_id between tabs. "
            "Fetch it again."
        ) from error
    return pairs


def texts(folder: Path) -> dict[str, dict[str, tuple[int, str]]]:
    """By split and id, each label and text. No review that was edited is left for training."""
    edited = {_letters(text) for pair in _pairs(folder / _PAIRS).values() for _, text in pair}
    found: dict[str, dict[str, tuple[int, str]]] = {"train": {}, "test": {}}
    for match, content in members(folder / _ARCHIVE, _REVIEW):
        split, sentiment, number = match.groups()
        text = _LINE_BREAK.sub("\n", content.decode("utf-8", "replace"))
        if split == "test" or _letters(text) not in edited:
            found[split][f"{split}-{sentiment}-{number}"] = (int(sentiment == "pos"), text)
    return found


def _document(id: str, label: int, text: str) -> Document:
    return replace(words.from_text(id, text), label=label)


def _read(folder: Path) -> Splits:
    train, test = (
        shuffled(_document(id, *review) for id, review in reviews.items())
        for reviews in texts(folder).values()
    )
    return {"train": train[_DEV:], "dev": train[:_DEV], "test": test}


def _read_short(folder: Path) -> Splits:
    short = {
        name: [review for review in reviews if len(review) < _SHORT_WORDS]
        for name, reviews in _read(folder).items()
    }
    return short | {"test": short["test"][:_SHORT_TEST]}


def _read_edited(folder: Path) -> Splits:
    return {
        "test": [
            _document(f"pair-{batch}-{'ab'[index % 2]}", *review)
            for batch, pair in _pairs(folder / _PAIRS).items()
            for index, review in enumerate(pair)
        ]
    }


IMDB = Corpus(
    name="imdb",
    about=About(
        title="IMDB",
        description="50,000 film reviews. Nobody marked evidence in them.",
        preset="long-reviews",
        credit="Maas et al. 2011",
        licence=_TERMS,
    ),
    files={
        _ARCHIVE: f"https://ai.stanford.edu/~amaas/data/sentiment/{_ARCHIVE}",
        _PAIRS: _PAIRS_ADDRESS,
    },
    read=_read,
    counts={"train": 23_000, "dev": _DEV, "test": 25_000},
    comparability=(
        "Of the publisher's 25,000 training reviews, we leave out the 491 that stand in the edited "
        "pairs, and a fixed 1,509 are our dev split."
    ),
)
SHORT = replace(
    IMDB,
    name="imdb-short",
    about=replace(
        IMDB.about,
        title="IMDB, short",
        description=f"Film reviews of under {_SHORT_WORDS} words. Nobody marked evidence in them.",
    ),
    read=_read_short,
    counts={"train": 18_769, "dev": 1259, "test": _SHORT_TEST},
    comparability=(
        f"Like Jain and Wallace 2019, we keep IMDB's reviews of under {_SHORT_WORDS} words, and "
        f"test on a fixed sample: here {_SHORT_TEST:,}. None that stands in the edited pairs is "
        "trained on."
    ),
)
EDITED = Corpus(
    name="imdb-edited",
    about=About(
        title="IMDB, edited pairs",
        description="Each review, beside a person's smallest edit that flips its sentiment.",
        credit="Kaushik, Hovy and Lipton 2020",
        licence=_TERMS,
    ),
    files={_PAIRS: _PAIRS_ADDRESS},
    read=_read_edited,
    counts={"test": 976},
)
