"""Pretrained word vectors: a hub model's input embeddings, or a GloVe or fastText text file."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from rationale.errors import RationaleError
from rationale.models.encoders import sources

MAX_WORDS = 500_000  # such files list the commonest words first


@dataclass(frozen=True, kw_only=True)
class WordVectors:
    table: Tensor  # (rows, width)
    rows: Callable[[str], list[int]]  # a word's vector is their mean, or 0 if it has none
    revision: str


def load_vectors(name: str, revision: str | None) -> WordVectors:
    return _load(name, revision or sources.revision(name))


@lru_cache(maxsize=2)
def _load(name: str, revision: str | None) -> WordVectors:
    return _from_file(Path(name), revision) if Path(name).is_file() else _from_model(name, revision)


def _from_model(name: str, revision: str | None) -> WordVectors:
    from rationale.models.encoders.pretrained import load_encoder

    encoder = load_encoder(name, revision, embeddings_only=True)
    table = encoder.model.get_input_embeddings().weight
    assert isinstance(table, Tensor)
    return WordVectors(
        table=table.detach(), rows=cache(encoder.split.of_word), revision=encoder.revision
    )


def _from_file(path: Path, revision: str | None) -> WordVectors:
    current = sources.revision(str(path)) or ""
    if revision not in (None, current):
        raise RationaleError(
            f"{path} is not the file that the run was made with. Restore it, or train again."
        )
    index: dict[str, int] = {}
    vectors: list[np.ndarray] = []
    for number, parts in _lines(path):
        if number == 1 and len(parts) == 2 and "".join(parts).isdecimal():
            continue  # fastText's count and width
        width = len(vectors[0]) if vectors else len(parts) - 1
        try:
            vector = np.array(parts[-width:], np.float32)
        except ValueError:
            vector = np.full(1, np.nan)
        if not 0 < width < len(parts) or not np.isfinite(vector).all():
            raise RationaleError(
                f"{path}, line {number}: not a word and then {width or 'its'} numbers. Give a "
                "text file of GloVe or fastText vectors."
            )
        index.setdefault(" ".join(parts[:-width]), len(vectors))  # a few hold spaces
        vectors.append(vector)
        if len(vectors) == MAX_WORDS:
            break
    if not vectors:
        raise RationaleError(f"{path} holds no word vectors. Give a GloVe or fastText text file.")

    def rows(word: str) -> list[int]:
        return [index[form] for form in (word, word.lower()) if form in index][:1]

    return WordVectors(table=torch.from_numpy(np.stack(vectors)), rows=rows, revision=current)


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, start=1):
                if line.strip():
                    yield number, line.rstrip().replace("\t", " ").split(" ")
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise RationaleError(
            f"{path} is not a UTF-8 text file of word vectors ({error}). Of fastText, give the "
            ".vec file."
        ) from error
