"""Word features from a frozen encoder, kept on disk. Only loading them needs torch."""

import hashlib
import json
import shutil
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from rationale import atomic
from rationale.data.document import Document, Marks
from rationale.data.spacing import encoder_words
from rationale.errors import RationaleError
from rationale.models.encoders.reading import Reading, word_count
from rationale.progress import Progress, silent
from rationale.training.array_store import Arrays, ArrayStore

FORMAT = 2
WORDS_PER_PIECE = 8_000  # are encoded and stored together, so a kill loses no more
_SPARE_BYTES = 100_000_000  # are left free, for the run itself
_SMALL_FIELDS = ("subword_counts", "first_tokens", "attention", "past_first_window")
_SMALL_BYTES_A_WORD, _INDEX_BYTES_A_DOCUMENT = 13, 600

Values = NDArray[np.float32]

_keys = WeakKeyDictionary[Document, bytes]()  # the Train page asks after every click


@dataclass(frozen=True, kw_only=True, eq=False)
class Features:
    """One document, as heads read it in frozen mode. A query's words follow the text's."""

    vectors: Mapping[int, NDArray[np.int8]]  # layer -> the mean of subwords, by `rounding.to_bytes`
    subword_counts: NDArray[np.int32]  # (words,); 0 for the end of an overlong query
    # A document read by sentence has no first token of its own, so these three are empty.
    first_tokens: NDArray[np.float32]  # (windows, hidden)
    attention: NDArray[np.float32]  # (words,)
    past_first_window: Marks  # (words,)
    seconds: float  # this document's share of the encoding time
    surprise: Values | None = None  # (words,); kept in place of the last layer, which it comes from


class FeatureCache:
    """Each document's features, under a key made of its words and its query.

    So an interrupted pass resumes, only new texts are encoded, datasets share the texts that they
    have in common, and several processes can fill one cache at once.
    """

    def __init__(
        self, root: Path, *, encoder: str, revision: str, reading: Reading, precision: str
    ) -> None:
        self._root, self._reading = root, reading.frozen_pass
        name = f"v{FORMAT}-{_digest([encoder, revision]).hex()}-{self._reading}-{precision}"
        self._store = ArrayStore(root / name)

    def missing_words(self, documents: Sequence[Document], layers: Sequence[int]) -> int:
        """Return how many words a `load` of these layers would have to encode."""
        return sum(map(word_count, self._missing(documents, _names(layers))))

    def require_room(
        self, documents: Sequence[Document], layers: Sequence[int], width: int
    ) -> None:
        """Refuse if the disk cannot hold what is missing."""
        missing = self._missing(documents, _names(layers))
        if not missing:
            return
        first_token = 0 if self._reading == Reading.SENTENCES else width * np.float32().nbytes
        needed = _SPARE_BYTES + len(missing) * (_INDEX_BYTES_A_DOCUMENT + first_token)
        for document, names in missing.items():
            new_layers = len(names & set(map(_layer_name, layers)))
            needed += (word_count(document) + 1) * (new_layers * width + _SMALL_BYTES_A_WORD)
        nearest = next(each for each in self._store.folder.parents if each.exists())
        if (free := shutil.disk_usage(nearest).free) < needed:
            raise RationaleError(
                f"Encoding {sum(map(word_count, missing)):,} words needs {needed / 1e6:,.0f} MB in "
                f"{self._root}, but only {free / 1e6:,.0f} MB are free. Make room, as with "
                "rationale disk --clear, or read less with train_size, sample_size or max_words."
            )

    def load(
        self,
        documents: Sequence[Document],
        layers: Sequence[int],
        compute: Callable[[Sequence[Document]], list[Features]],
        progress: Progress = silent,
        *,
        surprise: bool = False,
    ) -> list[Features]:
        """Return the documents' features. `compute` makes those that are missing."""
        names = _names(layers, surprise=surprise)

        def arrays(piece: Sequence[Document]) -> list[Arrays]:
            return [_as_arrays(each, layers) for each in compute(piece)]

        self._fill(documents, names, arrays, progress)
        return [
            Features(
                vectors={layer: each[_layer_name(layer)] for layer in layers},
                seconds=max(float(each[name][0]) for name in _timings(layers)),
                surprise=each.get("surprise"),
                **{name: each[name] for name in _SMALL_FIELDS},
            )
            for each in self._store.read(list(map(_key, documents)), names)
        ]

    def derived(
        self, name: str, documents: Sequence[Document], compute: Callable[[Document], Values]
    ) -> list[Values]:
        """Return further values for each document, which are computed once and then kept."""
        self._fill(documents, [name], lambda piece: [{name: compute(each)} for each in piece])
        return [each[name] for each in self._store.read(list(map(_key, documents)), [name])]

    def _missing(
        self, documents: Sequence[Document], names: Collection[str]
    ) -> dict[Document, set[str]]:
        """Return one document for each text that lacks any of the arrays, with their names."""
        distinct = {_key(each): each for each in documents}
        lacking = self._store.lacking(list(distinct), names)
        return {each: its for each, its in zip(distinct.values(), lacking, strict=True) if its}

    def _fill(
        self,
        documents: Sequence[Document],
        names: Collection[str],
        compute: Callable[[Sequence[Document]], Sequence[Arrays]],
        progress: Progress = silent,
    ) -> None:
        missing = list(self._missing(documents, names))
        pending, total, done = deque(pieces(missing)), sum(map(word_count, missing)), 0
        while pending:
            progress("Encoding", done, total)
            piece = pending.popleft()
            # A lock only spares two processes the same work, so a few serve all pieces.
            lock = FileLock(self._store.folder / f"{_key(piece[0])[0]}.lock", timeout=0.2)
            with atomic.explained(self._store.folder):
                try:
                    held = lock.acquire()
                except Timeout:  # another process has it; come back when the others are done
                    pending.append(piece)
                    continue
            with held:
                if new := list(self._missing(piece, names)):
                    self._store.add(zip(map(_key, new), compute(new), strict=True))
            done += sum(map(word_count, piece))


def pieces(documents: Sequence[Document]) -> Iterator[list[Document]]:
    """Yield the documents in turn, as many at a time as are encoded together."""
    piece, words = list[Document](), 0
    for document in documents:
        piece.append(document)
        words += word_count(document)
        if words >= WORDS_PER_PIECE or document is documents[-1]:
            yield piece
            piece, words = [], 0


def _layer_name(layer: int) -> str:
    return f"layer-{layer}"


def _timings(layers: Sequence[int]) -> list[str]:
    """Return the names of the encoding times. Each layer has that of the pass that made it."""
    return [f"seconds-{layer}" for layer in layers] or ["seconds"]


def _names(layers: Sequence[int], *, surprise: bool = False) -> set[str]:
    names = {*_SMALL_FIELDS, *_timings(layers), *map(_layer_name, layers)}
    return names | {"surprise"} if surprise else names


def _as_arrays(features: Features, layers: Sequence[int]) -> Arrays:
    arrays = {name: getattr(features, name) for name in (*_SMALL_FIELDS, "surprise")}
    arrays |= {_layer_name(layer): features.vectors[layer] for layer in layers}
    arrays |= dict.fromkeys([*_timings(layers), *_timings([])], np.array([features.seconds]))
    return {name: each for name, each in arrays.items() if each is not None}


def _key(document: Document) -> bytes:
    if document not in _keys:
        words, *query = map(encoder_words, document.segments)
        _keys[document] = _digest([words, document.sentence_starts.tolist(), *query])
    return _keys[document]


def _digest(content: object) -> bytes:
    return hashlib.sha256(json.dumps(content).encode()).digest()[:10]
