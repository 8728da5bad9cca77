"""Make documents from running text or from given words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document, Marks, Span

if TYPE_CHECKING:
    from spacy.language import Language


_REMEMBERED_WORDS = 300_000  # spaCy's own 10,000 make a large corpus several times slower


@cache
def _pipeline() -> tuple["Language", NDArray[np.uint64]]:
    """spaCy's blank English, and the ids of the signs at which its sentenciser ends a sentence."""
    import spacy  # imports torch, so browsing must never get here
    from spacy.pipeline import Sentencizer

    pipeline = spacy.blank("en")
    pipeline.tokenizer.max_cache_size = _REMEMBERED_WORDS
    signs = [pipeline.vocab.strings[sign] for sign in Sentencizer.default_punct_chars]
    return pipeline, np.sort(np.array(signs, np.uint64))


def from_text(id: str, text: str) -> Document:
    """Split a text into words and sentences. White space is never a word."""
    pipeline, signs = _pipeline()
    tokens = pipeline.tokenizer(text).to_array(["ORTH", "IDX", "LENGTH", "IS_SPACE", "IS_PUNCT"])
    form, start, length, is_space, is_punctuation = tokens.reshape(-1, 5).T
    # The sentenciser's rule, on whole arrays: after an ending sign, the next token that is no
    # punctuation begins a sentence.
    ends = signs[np.searchsorted(signs, form).clip(max=len(signs) - 1)] == form
    telling = np.flatnonzero(ends | (is_punctuation == 0))
    begins = np.zeros(len(form), int)
    begins[telling[1:]] = ends[telling[:-1]] & ~ends[telling[1:]]
    words = is_space == 0
    return Document(
        id=id,
        text=text,
        word_starts=start[words].astype(np.int32),
        word_ends=(start + length)[words].astype(np.int32),
        sentence_starts=np.unique(begins.cumsum()[words], return_index=True)[1].astype(np.int32),
    )


def from_sentences(id: str, sentences: Sequence[Sequence[str]]) -> Document:
    """Join words that are already split. They are never split again."""
    words = [word for sentence in sentences for word in sentence]
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    sizes = np.array([len(sentence) for sentence in sentences if sentence], np.int32)
    ends = np.cumsum(lengths + 1, dtype=np.int32) - np.int32(1)
    return Document(
        id=id,
        text=" ".join(words),
        word_starts=ends - lengths,
        word_ends=ends,
        sentence_starts=np.cumsum(sizes, dtype=np.int32) - sizes,
    )


def sentence_starts(words: Sequence[str]) -> NDArray[np.int32]:
    """For given words without sentences: one begins after a full stop, at the next real word."""
    starts, ended = [0], False
    for position, word in enumerate(words):
        if word in (".", "!", "?"):
            ended = True
        elif ended and any(map(str.isalnum, word)):
            starts.append(position)
            ended = False
    return np.array(starts, np.int32)


def keeping(document: Document, kept: Marks) -> Document:
    """Only the kept words, without evidence. Where none is left, a full stop stands in."""
    if not kept.any():
        return replace(from_sentences(document.id, [["."]]), label=document.label)
    positions = np.flatnonzero(kept)
    lengths = (document.word_ends - document.word_starts)[kept]
    # Words that touched still touch, unless one between them is gone.
    gaps = document.word_starts[positions[1:]] > document.word_ends[positions[:-1]]
    gaps = np.append(gaps, False)
    starts = np.cumsum([0, *(lengths + gaps)[:-1]], dtype=np.int32)
    sentences = np.searchsorted(document.sentence_starts, positions, side="right")
    return Document(
        id=document.id,
        text="".join(
            document.words[n] + " " * gap
            for n, gap in zip(positions.tolist(), gaps.tolist(), strict=True)
        ),
        word_starts=starts,
        word_ends=starts + lengths,
        sentence_starts=np.unique(sentences, return_index=True)[1].astype(np.int32),
        label=document.label,
    )


def annotate(document: Document, annotator: str, spans: Sequence[Span]) -> Document:
    """Add an annotator whose evidence is the words that the spans stand for."""
    marks = np.zeros(len(document), bool)
    for span in spans:
        marks[document.words_of(span)] = True
    return replace(
        document,
        annotations={**document.annotations, annotator: marks},
        spans=(*document.spans, *spans),
    )
