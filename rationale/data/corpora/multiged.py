"""MultiGED-2023: learners' German and Italian sentences, with their errors as evidence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from rationale.data import words
from rationale.data.corpora.corpus import GITHUB, Corpus
from rationale.data.corpora.files import lines
from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.errors import RationaleError

_PUBLISHER = f"{GITHUB}spraakbanken/multiged-2023/ca393f19cc8a4af9c1101e6565992f81d5a9e7b8/"
_FOLDER = "multiged-2023"
_ESCAPED_QUOTE = re.compile(r'\\+"')


def _sentences(path: Path, split: str) -> Iterator[Document]:
    # A blank line ends a sentence. Within one, a line's number keeps pace with its position.
    blocks = groupby(enumerate(lines(path)), key=lambda entry: entry[1][0] - entry[0])
    for index, (_, block) in enumerate(blocks, start=1):
        tokens, marks = [], []
        for _, (number, line) in block:
            word, _, tag = line.rstrip().rpartition("\t")
            if not word or tag not in ("c", "i"):
                raise RationaleError(
                    f"{path}, line {number}: it must hold a word, a tab, and c or i. "
                    "Fetch it again."
                )
            tokens.append(_ESCAPED_QUOTE.sub('"', word))
            marks.append(tag == "i")
        yield replace(
            words.from_sentences(f"{split}-{index:05d}", [tokens]),
            label=int(any(marks)),
            annotations={"annotator": np.array(marks)},
        )


def _corpus(name: str, language: str, stem: str, credit: str, counts: dict[str, int]) -> Corpus:
    files = {split: f"{language.lower()}/{stem}_{split}.tsv" for split in counts}
    task = f"Sentences by learners of {language}. The evidence is their language errors."
    return Corpus(
        name=name,
        about=About(
            title=f"MultiGED {language}",
            description=(
                f"{task} The corpus has no labels, so a sentence is positive if it has any "
                "evidence."
            ),
            prompt=task,
            classes=("correct", "incorrect"),
            preset="errors",
            credit=f"Volodina et al. 2023; {credit}",
            licence="CC BY-SA 4.0.",
        ),
        files={f"{_FOLDER}/{file}": _PUBLISHER + file for file in files.values()},
        read=lambda folder: {
            split: list(_sentences(folder / _FOLDER / file, split)) for split, file in files.items()
        },
        counts=counts,
        comparability="There is no test split, since the publisher's has no labels.",
    )


GERMAN = _corpus(
    "multiged-de",
    "German",
    "de_falko-merlin",
    "Boyd 2018; Boyd et al. 2014",
    {"train": 19_239, "dev": 2503},
)
ITALIAN = _corpus(
    "multiged-it", "Italian", "it_merlin", "Boyd et al. 2014", {"train": 6394, "dev": 758}
)
