"""Word features from a frozen encoder, kept on disk. Only loading them needs torch."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from rationale import atomic
from rationale.data.document import Document, Marks
from rationale.data.spacing import encoder_words
from rationale.errors import RationaleError
from rationale.models.encoders import sources
from rationale.models.encoders.reading import Reading, word_count
from rationale.progress import Progress, silent

FORMAT = 1
DOCUMENTS_PER_PIECE = 16
_USUAL_LAYERS = "50%+75%+last"

Values = NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class Features:
    """One document, as heads read it in frozen mode. A query's words follow the text's."""

    vectors: Mapping[int, NDArray[np.float16]]  # layer -> (words, hidden), the mean of subwords
    subword_counts: NDArray[np.int32]  # (words,); 0 for the end of an overlong query
    # A document read by sentence has no first token of its own, so these three are empty.
    first_tokens: NDArray[np.float32]  # (windows, hidden)
    attention: NDArray[np.float32]  # (words,)
    past_first_window: Marks  # (words,)
    seconds: float  # this document's share of the encoding time


def stored_layers(needed: Sequence[int], depth: int) -> list[int]:
    """Return the layers that a pass keeps: those needed, and those that variants usually read."""
    return sorted({*needed, *sources.layers(_USUAL_LAYERS, depth)})


class FeatureCache:
    """Features in memory-mapped pieces, each named by its documents' words and queries.

    So an interrupted pass resumes, datasets that differ only in labels share their pieces, and
    several processes can fill one cache at once.
    """

    def __init__(
        self, root: Path, *, encoder: str, revision: str, reading: Reading, precision: str
    ) -> None:
        self._reading = reading.frozen_pass
        key = _digest([encoder, revision])
        self._folder = root / f"v{FORMAT}-{key}-{self._reading}-{precision}"

    def missing_words(self, documents: Sequence[Document], layers: Sequence[int]) -> int:
        """Return how many words a `load` would have to encode."""
        return sum(
            sum(map(word_count, piece))
            for folder, piece in self._pieces(documents)
            if not _holds(folder, layers)
        )

    def load(
        self,
        splits: Sequence[Sequence[Document]],
        layers: Sequence[int],
        compute: Callable[[Sequence[Document]], list[Features]],
        progress: Progress = silent,
    ) -> list[list[Features]]:
        """Return the features of each split's documents. `compute` makes those that are missing."""
        pieces = [self._pieces(documents) for documents in splits]
        pending = [piece for piece in chain(*pieces) if not _holds(piece[0], layers)]
        total, done = sum(word_count(each) for _, piece in pending for each in piece), 0
        while pending:
            progress("Encoding", done, total)
            folder, piece = pending.pop(0)
            with atomic.explained(folder):
                try:
                    with _lock(folder):
                        if not _holds(folder, layers):
                            _write(folder, compute(piece))
                    done += sum(map(word_count, piece))
                except Timeout:  # another process has it; come back when the others are done
                    pending.append((folder, piece))
        return [[each for folder, _ in split for each in _read(folder, layers)] for split in pieces]

    def derived(
        self, name: str, documents: Sequence[Document], compute: Callable[[Document], Values]
    ) -> list[Values]:
        """Return one further value for each word, which is computed once and then kept."""
        values = []
        for folder, piece in self._pieces(documents):
            path = folder / f"{name}.npy"
            if not path.is_file():
                with atomic.writing(path) as draft:
                    np.save(draft, np.concatenate([compute(document) for document in piece]))
            with _checked(folder):
                values += np.split(
                    np.load(path), np.cumsum([word_count(each) for each in piece[:-1]], dtype=int)
                )
        return values

    def _pieces(self, documents: Sequence[Document]) -> list[tuple[Path, Sequence[Document]]]:
        pieces: list[tuple[Path, Sequence[Document]]] = []
        for start in range(0, len(documents), DOCUMENTS_PER_PIECE):
            piece = tuple(documents[start : start + DOCUMENTS_PER_PIECE])
            pieces.append((self._folder / _name(piece), piece))
        return pieces


@lru_cache(maxsize=4096)  # the Train page asks after every click
def _name(piece: tuple[Document, ...]) -> str:
    def content(document: Document) -> list[object]:
        words, *query = map(encoder_words, document.segments)
        return [words, document.sentence_starts.tolist(), *query]

    return _digest([content(each) for each in piece])


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:20]


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), timeout=0.2)


def _holds(folder: Path, layers: Sequence[int]) -> bool:
    names = ["index.npz", *(f"layer-{layer}.npy" for layer in layers)]
    return all((folder / name).is_file() for name in names)


def _write(folder: Path, documents: list[Features]) -> None:
    for layer in documents[0].vectors:
        with atomic.writing(folder / f"layer-{layer}.npy") as draft:
            np.save(draft, np.concatenate([each.vectors[layer] for each in documents]))
    with atomic.writing(folder / "index.npz") as draft:
        np.savez(
            draft,
            words=[len(each.subword_counts) for each in documents],
            windows=[len(each.first_tokens) for each in documents],
            seconds=[each.seconds for each in documents],
            subword_counts=np.concatenate([each.subword_counts for each in documents]),
            first_tokens=np.concatenate([each.first_tokens for each in documents]),
            attention=np.concatenate([each.attention for each in documents]),
            past_first_window=np.concatenate([each.past_first_window for each in documents]),
        )


@contextmanager
def _checked(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise RationaleError(
            f"The cached features in {folder} were damaged and have been removed. "
            "Start again to encode that piece anew."
        ) from error


def _read(folder: Path, layers: Sequence[int]) -> list[Features]:
    with _checked(folder):
        with np.load(folder / "index.npz") as file:
            index = dict(file)
        vectors = {layer: _mapped(folder / f"layer-{layer}.npy") for layer in layers}
    words, windows = _slices(index["words"]), _slices(index["windows"])
    return [
        Features(
            vectors={layer: vectors[layer][span] for layer in layers},
            subword_counts=index["subword_counts"][span],
            first_tokens=index["first_tokens"][window_span],
            attention=index["attention"][span],
            past_first_window=index["past_first_window"][span],
            seconds=float(seconds),
        )
        for span, window_span, seconds in zip(words, windows, index["seconds"], strict=True)
    ]


def _mapped(path: Path) -> NDArray[np.float16]:
    """Map a file's array into memory. NumPy's map keeps the file open, and macOS allows 256."""
    import torch

    layout = np.load(path, mmap_mode="r")
    size = layout.offset + layout.nbytes
    content = torch.from_file(str(path), shared=False, size=size, dtype=torch.uint8).numpy()
    return content[layout.offset :].view(np.float16).reshape(layout.shape)


def _slices(sizes: NDArray[np.int64]) -> list[slice]:
    return [slice(end - size, end) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
