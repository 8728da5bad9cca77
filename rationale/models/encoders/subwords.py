"""Turn a document into the windows that an encoder reads, and map subwords back to words."""

from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rationale.data.document import Document
from rationale.models.encoders.reading import Reading

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# A later window starts with this many subwords of the one before, so that its first words
# have context. Their vectors come from the earlier window.
_OVERLAP = 32


@dataclass(frozen=True)
class Window:
    ids: list[int]  # with the special tokens
    keep: slice  # the positions whose vectors stand for the document


@dataclass(frozen=True, kw_only=True)
class Subwords:
    """A document as an encoder sees it. The windows' kept positions, joined, are its subwords."""

    windows: list[Window]
    words: int
    # Pairs of a subword and a word that share characters. "didn" belongs to "did" and to "n't".
    subword_index: Tensor
    word_index: Tensor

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
        # (subwords,) -> (words,); an unread word gets 0
        return scores.new_zeros(self.words).scatter_reduce(
            0,
            self.word_index.to(scores.device),
            scores[self.subword_index],
            "amax",
            include_self=False,
        )


class Splitter:
    """Cuts documents into windows of at most `limit` subwords, special tokens included."""

    def __init__(self, tokenizer: "PreTrainedTokenizerBase", limit: int) -> None:
        self._tokenizer = tokenizer
        self._lock = Lock()  # a fast tokenizer fails when two threads use it at once
        probe = tokenizer("a", return_special_tokens_mask=True)
        special = probe["special_tokens_mask"]
        self._prefix = probe["input_ids"][: special.index(0)]
        self._suffix = probe["input_ids"][len(special) - special[::-1].index(0) :]
        self._room = limit - len(self._prefix) - len(self._suffix)

    def __call__(self, document: Document, reading: Reading) -> Subwords:
        by_sentence = reading == Reading.SENTENCES
        passages = document.sentences if by_sentence else [slice(0, len(document))]
        pieces = document.spaced_words
        texts = ["".join(pieces[passage]).rstrip(" ") for passage in passages]
        encoded = self._tokenise(texts)
        windows: list[Window] = []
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
            windows += self._windows(ids)
            before += len(ids)
        if reading == Reading.FIRST_WINDOW:
            windows, pairs = windows[:1], [pair for pair in pairs if pair[0] < self._room]
        subword_index, word_index = torch.tensor(pairs).T
        return Subwords(
            windows=windows, words=len(document), subword_index=subword_index, word_index=word_index
        )

    def count(self, document: Document) -> int:
        """The document's length if it were read in one piece, special tokens included."""
        (ids,) = self._tokenise(["".join(document.spaced_words).rstrip(" ")])["input_ids"]
        return len(self._prefix) + len(ids) + len(self._suffix)

    def of_word(self, word: str) -> list[int]:
        """The word's subwords, as it would have them inside a sentence."""
        return list(self._tokenise([f" {word}"])["input_ids"][0])

    def _tokenise(self, texts: list[str]) -> Any:
        with self._lock:
            return self._tokenizer(
                texts,
                add_special_tokens=False,
                return_offsets_mapping=True,
                split_special_tokens=True,  # "<s>" in a user's text is text
                verbose=False,
            )

    def _windows(self, ids: list[int]) -> list[Window]:
        windows = []
        done = 0
        while done < len(ids):
            context = min(done, _OVERLAP, self._room // 4)
            body = ids[done - context : done - context + self._room]
            keep = slice(len(self._prefix) + context, len(self._prefix) + len(body))
            windows.append(Window(self._prefix + body + self._suffix, keep))
            done += len(body) - context
        return windows


def _align(pieces: list[str], words: list[str], offsets: list[tuple[int, int]]) -> list[range]:
    """The subwords of each word. A word that the tokenizer drops borrows its neighbour's."""
    starts = np.cumsum([0, *map(len, pieces[:-1])])
    ends = starts + [len(word) for word in words]
    subword_starts, subword_ends = np.array(offsets).T
    first = np.searchsorted(subword_ends, starts, side="right").clip(max=len(offsets) - 1)
    stop = np.maximum(np.searchsorted(subword_starts, ends, side="left"), first + 1)
    return [range(a, b) for a, b in zip(first.tolist(), stop.tolist(), strict=True)]
