"""Turn a document into the windows that an encoder reads, and map subwords back to words.

A query is read in every window, before the text, as the tokenizer lays out a pair. In all that
comes back, the query's subwords and words follow the text's.
"""

from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rationale.data.document import Document
from rationale.data.spacing import encoder_words
from rationale.models.encoders.reading import Reading, word_count

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# A later window starts with this many subwords of the one before, so that its first words
# have context. Their vectors come from the earlier window.
_OVERLAP = 32
_QUERY_SHARE = 3 / 4  # of a window, at most. The rest of a longer query is unread.


@dataclass(frozen=True)
class Window:
    ids: list[int]  # with the special tokens
    keep: slice  # the positions whose vectors stand for the text
    query: range = range(0)  # the positions of the query
    token_types: list[int] | None = None  # for the models that tell the two texts apart by them

    def kept(self, values: Tensor) -> Tensor:
        """Return the values at the text's kept positions, and then at the query's."""
        if not self.query:
            return values[self.keep]
        return torch.cat([values[self.keep], values[self.query.start : self.query.stop]])


@dataclass(frozen=True, kw_only=True)
class Subwords:
    """A document as an encoder sees it. The windows' kept positions, joined, are its subwords."""

    windows: list[Window]
    words: int  # of the text and the query together
    # Pairs of a subword and a word that share characters. "didn" belongs to "did" and to "n't".
    subword_index: Tensor
    word_index: Tensor

    @property
    def ids(self) -> list[int]:
        """The text's subwords, and then the query's."""
        of_text = [id for window in self.windows for id in window.ids[window.keep]]
        return of_text + [self.windows[0].ids[position] for position in self.windows[0].query]

    @property
    def query_size(self) -> int:
        return len(self.windows[0].query)

    @property
    def unread(self) -> NDArray[np.bool_]:
        return ~np.isin(np.arange(self.words), self.word_index.numpy())

    def mean_by_word(self, vectors: Tensor) -> Tensor:
        # (subwords, hidden) -> (words, hidden)
        word_index = self.word_index.to(vectors.device)
        total = vectors.new_zeros(self.words, vectors.shape[1])
        total.index_add_(0, word_index, vectors[self.subword_index])
        return total / torch.bincount(word_index, minlength=self.words).clamp(min=1)[:, None]

    def max_by_word(self, scores: Tensor) -> Tensor:
        # (..., subwords) -> (..., words); an unread word gets 0
        shared = scores[..., self.subword_index]
        word_index = self.word_index.to(scores.device).expand_as(shared)
        by_word = scores.new_zeros(*scores.shape[:-1], self.words)
        return by_word.scatter_reduce(-1, word_index, shared, "amax", include_self=False)


@dataclass(frozen=True, kw_only=True)
class _Frame:
    """What stands round the text in each window: the special tokens, and the query if any."""

    before: list[int]
    after: list[int]
    query: range = range(0)
    types: tuple[list[int], int, list[int]] | None = None  # before the text, in it, and after it

    def around(self, body: list[int], context: int) -> Window:
        start = len(self.before)
        types = self.types and self.types[0] + [self.types[1]] * len(body) + self.types[2]
        keep = slice(start + context, start + len(body))
        return Window(self.before + body + self.after, keep, self.query, types)


class Splitter:
    """Cuts documents into windows of at most `limit` subwords, special tokens included."""

    def __init__(self, tokenizer: "PreTrainedTokenizerBase", limit: int) -> None:
        self._tokenizer, self._limit = tokenizer, limit
        self._lock = Lock()  # a fast tokenizer fails when two threads use it at once
        probe = tokenizer("a")
        text = _positions(probe, 0)
        ids = probe["input_ids"]
        self._plain = _Frame(before=ids[: text.start], after=ids[text.stop :])

    def __call__(self, document: Document, reading: Reading) -> Subwords:
        whole = [slice(0, len(document))]
        passages, pairs = self._subwords(
            document, document.sentences if reading == Reading.SENTENCES else whole
        )
        frame, query_pairs = self._frame(document)
        windows = [window for ids in passages for window in self._windows(ids, frame)]
        windows = windows[:1] if reading == Reading.FIRST_WINDOW else windows
        read = sum(window.keep.stop - window.keep.start for window in windows)
        pairs = [pair for pair in pairs if pair[0] < read]
        pairs += [(read + subword, len(document) + word) for subword, word in query_pairs]
        subword_index, word_index = torch.tensor(pairs).T
        return Subwords(
            windows=windows,
            words=word_count(document),
            subword_index=subword_index,
            word_index=word_index,
        )

    def count(self, document: Document) -> int:
        """Return the document's length if it were read in one piece, special tokens included."""
        (ids,) = self._tokenise(["".join(encoder_words(document)).rstrip(" ")])["input_ids"]
        frame, _ = self._frame(document)
        return len(frame.before) + len(ids) + len(frame.after)

    def of_word(self, word: str) -> list[int]:
        """Return the word's subwords, as it would have them inside a sentence."""
        return list(self._tokenise([f" {word}"])["input_ids"][0])

    def _subwords(
        self, document: Document, passages: list[slice]
    ) -> tuple[list[list[int]], list[tuple[int, int]]]:
        """Return each passage's subwords, and the pairs of a subword and its word."""
        pieces = encoder_words(document)
        encoded = self._tokenise(["".join(pieces[passage]).rstrip(" ") for passage in passages])
        found: list[list[int]] = []
        pairs: list[tuple[int, int]] = []
        before = 0
        for passage, ids, offsets in zip(
            passages, encoded["input_ids"], encoded["offset_mapping"], strict=True
        ):
            if not ids:
                ids, offsets = [self._tokenizer.unk_token_id or 0], [(0, 0)]
            ranges = _align(pieces[passage], document.words[passage], offsets)
            for word, subwords in enumerate(ranges, start=passage.start):
                pairs += [(before + subword, word) for subword in subwords]
            found.append(ids)
            before += len(ids)
        return found, pairs

    def _frame(self, document: Document) -> tuple[_Frame, list[tuple[int, int]]]:
        """Return the frame that holds the query, and the query's pairs of subword and word."""
        if len(document.segments) == 1:
            return self._plain, []
        _, query = document.segments
        probe = self._pair_probe
        first, second = _positions(probe, 0), _positions(probe, 1)
        (ids,), pairs = self._subwords(query, [slice(0, len(query))])
        special = len(probe["input_ids"]) - len(first) - len(second)
        ids = ids[: int(_QUERY_SHARE * (self._limit - special))]

        def before_text(values: list[int], of_query: list[int]) -> list[int]:
            return values[: first.start] + of_query + values[first.stop : second.start]

        types = probe.get("token_type_ids")
        if types is not None:
            leading = before_text(types, [types[first.start]] * len(ids))
            types = (leading, types[second.start], types[second.stop :])
        frame = _Frame(
            before=before_text(probe["input_ids"], ids),
            after=probe["input_ids"][second.stop :],
            query=range(first.start, first.start + len(ids)),
            types=types,
        )
        return frame, [pair for pair in pairs if pair[0] < len(ids)]

    @cached_property
    def _pair_probe(self) -> Any:
        with self._lock:
            return self._tokenizer("a", "a")

    def _tokenise(self, texts: list[str]) -> Any:
        with self._lock:
            return self._tokenizer(
                texts,
                add_special_tokens=False,
                return_offsets_mapping=True,
                split_special_tokens=True,  # "<s>" in a user's text is text
                verbose=False,
            )

    def _windows(self, ids: list[int], frame: _Frame) -> list[Window]:
        room = self._limit - len(frame.before) - len(frame.after)
        windows = []
        done = 0
        while done < len(ids):
            context = min(done, _OVERLAP, room // 4)
            body = ids[done - context : done - context + room]
            windows.append(frame.around(body, context))
            done += len(body) - context
        return windows


def _positions(encoding: Any, text: int) -> range:
    """Return where the first (0) or second (1) text lies among the special tokens."""
    owners = encoding.sequence_ids()
    return range(owners.index(text), owners.index(text) + owners.count(text))


def _align(pieces: list[str], words: list[str], offsets: list[tuple[int, int]]) -> list[range]:
    """Return each word's subwords. A word that the tokenizer drops borrows its neighbour's."""
    starts = np.cumsum([0, *map(len, pieces[:-1])])
    ends = starts + [len(word) for word in words]
    subword_starts, subword_ends = np.array(offsets).T
    first = np.searchsorted(subword_ends, starts, side="right").clip(max=len(offsets) - 1)
    stop = np.maximum(np.searchsorted(subword_starts, ends, side="left"), first + 1)
    return [range(a, b) for a, b in zip(first.tolist(), stop.tolist(), strict=True)]
