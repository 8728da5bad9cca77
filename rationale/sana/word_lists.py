"""Task-level supervision: the words of SentiWordNet, or of the user's own list."""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from rationale.data.corpora.fetch import local_folder, obtain
from rationale.data.decoding import open_text
from rationale.data.document import Document, Marks
from rationale.errors import RationaleError
from rationale.progress import Progress

MAX_BYTES = 64 << 20
_SENTIWORDNET = "SentiWordNet_3.0.0.txt"
_PUBLISHER = f"https://raw.githubusercontent.com/aesuli/SentiWordNet/master/data/{_SENTIWORDNET}"
_ENDINGS = ("s", "es", "d", "ed", "ing")
_LONGEST_WORD = 100


@dataclass(frozen=True)
class WordList:
    entries: Mapping[str, bool]  # in lower case: whether the word is marked
    endings: tuple[str, ...] = ()  # that a word may have beyond its entry, in a list of lemmas

    def __call__(self, document: Document) -> Marks:
        return np.array([self._marks(word.casefold()) for word in document.words], bool)

    def _marks(self, word: str) -> bool:
        if word in self.entries:
            return self.entries[word]
        stems = (word.removesuffix(ending) for ending in self.endings)
        return any(len(stem) > 3 and self.entries.get(stem) for stem in stems)


def own_list(path: Path) -> WordList:
    """Read a file with a word a line, skipping blank lines and comments ("# " or ";")."""
    entries = {}
    for number, line in _lines(path):
        if line.startswith(("# ", ";")):
            continue
        if len(line.split()) > 1 or len(line) > _LONGEST_WORD or not line.isprintable():
            raise RationaleError(
                f"{path}, line {number}: it holds more than one word. Give one word a line."
            )
        entries[line.casefold()] = True
    if not entries:
        raise RationaleError(f"{path}, line 1: the list has no words. Give one word a line.")
    return WordList(entries)


def sentiwordnet(least: float, downloads: Path, progress: Progress) -> WordList:
    """Return the words of SentiWordNet (Baccianella, Esuli and Sebastiani 2010; CC BY-SA)."""
    if folder := local_folder([packed := f"{_SENTIWORDNET}.gz"]):
        path = folder / packed
    else:
        path = obtain({_SENTIWORDNET: _PUBLISHER}, downloads, progress) / _SENTIWORDNET
    scores = _sentiments(path, path.stat().st_mtime_ns)
    return WordList({word: score >= least for word, score in scores.items()}, _ENDINGS)


@lru_cache(maxsize=1)
def _sentiments(path: Path, modified: int) -> dict[str, float]:
    """Return each word's positive plus negative score, with its senses weighted by 1 / rank."""
    sums: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for number, line in _lines(path):
        if line.startswith("#"):
            continue
        try:
            _, _, positive, negative, terms, *_ = line.split("\t")
            for word, _, rank in (term.rpartition("#") for term in terms.split()):
                sums[word][0] += (float(positive) + float(negative)) / int(rank)
                sums[word][1] += 1 / int(rank)
        except (ValueError, ZeroDivisionError) as error:
            raise RationaleError(
                f"{path}, line {number}: not a SentiWordNet entry with two scores and its terms. "
                "Fetch the file again."
            ) from error
    return {word: total / weight for word, (total, weight) in sums.items()}


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise RationaleError(
            f"The word list {path} could not be read ({getattr(error, 'strerror', 0) or error}). "
            "Give sentiwordnet, entities, or the path of a text file with a word a line."
        ) from error
    if len(content) > MAX_BYTES:
        raise RationaleError(f"The word list {path} is larger than {MAX_BYTES >> 20} MB.")
    for number, line in enumerate(open_text(content, str(path)), start=1):
        if line.strip():
            yield number, line.strip()
