"""Make documents from running text or from given words."""

import gc
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rationale.data.characters import STOPS, UNSPACED
from rationale.data.document import EMPTY_SPAN, Document, Marks, Span

if TYPE_CHECKING:
    from spacy.language import Language


_REMEMBERED_WORDS = 300_000  # spaCy's own 10,000 make a large corpus several times slower
_LONGEST_SUFFIX = 24  # of those that spaCy splits off a word, other than a row of dots

_RUN = re.compile(f"[{UNSPACED}]+")
_SPACE_BETWEEN = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_OWN_WORD = re.compile(
    f"[{UNSPACED}\u3001-\u3004\u3008-\u301f！（），：；？][\u3099\u309a\uff9e\uff9f\ufe00-\ufe0f]*"
)


def load_without_torch() -> None:
    """Save the seconds that spaCy spends on loading torch, which splitting words never uses.

    Only a process of our own, while it has one thread, may hide a module.
    """
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        gc.disable()  # loading makes many objects, and no garbage
        import_module("spacy")
        gc.freeze()
        gc.enable()
        del sys.modules["torch"]


@cache
def _pipeline() -> tuple["Language", NDArray[np.uint64]]:
    """Return spaCy's blank English, and the ids of the signs that end a sentence."""
    import spacy  # imports torch, so browsing must never get here
    from spacy.pipeline import Sentencizer

    pipeline = spacy.blank("en")
    pipeline.tokenizer.max_cache_size = _REMEMBERED_WORDS
    pipeline.tokenizer.suffix_search = partial(_suffix, pipeline.tokenizer.suffix_search)
    signs = [pipeline.vocab.strings[sign] for sign in Sentencizer.default_punct_chars]
    return pipeline, np.sort(np.array(signs, np.uint64))


def _suffix(search: Any, word: str) -> Any:
    """Search the word's end alone, as spaCy searches once for each sign of a long row."""
    start = max(0, len(word) - _LONGEST_SUFFIX)
    found = search(word, start)
    return search(word) if found and found.start() == start else found


def is_unspaced(text: str) -> bool:
    """Tell whether the text is Chinese or Japanese that nobody has split into words."""
    runs = [] if text.isascii() else list(map(len, _RUN.findall(text)))
    only_a_name = max(runs, default=0) < 4 and 5 * sum(runs) <= len(text)
    return not only_a_name and 4 * len(_SPACE_BETWEEN.findall(text)) < sum(runs)


def spaced(text: str) -> str:
    """Return the text with each character of unspaced Chinese or Japanese set apart."""
    return _OWN_WORD.sub(r" \g<0> ", text) if is_unspaced(text) else text


def from_text(id: str, text: str) -> Document:
    """Split a text into words and sentences. White space is never a word.

    In Chinese and Japanese, each character is a word.
    """
    pipeline, signs = _pipeline()
    apart = spaced(text)
    tokens = pipeline.tokenizer(apart).to_array(["ORTH", "IDX", "LENGTH", "IS_SPACE", "IS_PUNCT"])
    form, start, length, is_space, is_punctuation = tokens.reshape(-1, 5).T
    if apart != text:
        added = np.ravel([match.span() for match in _OWN_WORD.finditer(text)])
        start = start.astype(int) - np.searchsorted(added + np.arange(len(added)), start)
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
    """Return where sentences begin among given words: at the first real word after a full stop."""
    starts, ended = [0], False
    for position, word in enumerate(words):
        if word in STOPS:
            ended = True
        elif ended and any(map(str.isalnum, word)):
            starts.append(position)
            ended = False
    return np.array(starts, np.int32)


def keeping(document: Document, kept: Marks) -> Document:
    """Return only the kept words, without evidence. A full stop stands in if none is left."""
    if not kept.any():
        stop = from_sentences(document.id, [["."]])
        return document.with_segments([stop, *document.segments[1:]])
    positions = np.flatnonzero(kept)
    lengths = (document.word_ends - document.word_starts)[kept]
    # Words that touched still touch, unless one between them is gone.
    gaps = document.word_starts[positions[1:]] > document.word_ends[positions[:-1]]
    gaps = np.append(gaps, False)
    starts = np.cumsum([0, *(lengths + gaps)[:-1]], dtype=np.int32)
    sentences = np.searchsorted(document.sentence_starts, positions, side="right")
    text = Document(
        id=document.id,
        text="".join(
            document.words[n] + " " * gap
            for n, gap in zip(positions.tolist(), gaps.tolist(), strict=True)
        ),
        word_starts=starts,
        word_ends=starts + lengths,
        sentence_starts=np.unique(sentences, return_index=True)[1].astype(np.int32),
    )
    return document.with_segments([text, *document.segments[1:]])


def annotate(document: Document, annotator: str, spans: Sequence[Span]) -> Document:
    """Add an annotator whose evidence is the words that the spans stand for."""
    bounds = [(span.start, span.end) for span in spans if span.type != EMPTY_SPAN]
    starts, ends = np.array(bounds, np.int32).reshape(-1, 2).T
    # As `Document.words_of`, for all spans at once.
    first = np.searchsorted(document.word_ends, starts, "right").clip(max=len(document) - 1)
    stop = np.maximum(np.searchsorted(document.word_starts, ends), first + 1)
    opened, closed = (np.bincount(each, minlength=len(document) + 1) for each in (first, stop))
    marks = (opened - closed).cumsum()[:-1] > 0
    return replace(
        document,
        annotations={**document.annotations, annotator: marks},
        spans=(*document.spans, *spans),
    )
