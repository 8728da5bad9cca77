"""Make documents from running text or from given words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from rationale.data.document import Document, Span

if TYPE_CHECKING:
    from spacy.language import Language


@cache
def _pipeline() -> "Language":
    import spacy  # imports torch, so browsing must never get here

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline


def from_text(id: str, text: str) -> Document:
    """Split a text into words and sentences. White space is never a word."""
    starts: list[int] = []
    ends: list[int] = []
    sentence_starts = []
    for sentence in _pipeline()(text).sents:
        words = [token for token in sentence if not token.is_space]
        if words:
            sentence_starts.append(len(starts))
            starts.extend(word.idx for word in words)
            ends.extend(word.idx + len(word) for word in words)
    return Document(
        id=id,
        text=text,
        word_starts=np.array(starts, np.int32),
        word_ends=np.array(ends, np.int32),
        sentence_starts=np.array(sentence_starts, np.int32),
    )


def from_sentences(id: str, sentences: Sequence[Sequence[str]]) -> Document:
    """Join words that are already split. They are never split again."""
    words = [word for sentence in sentences for word in sentence]
    lengths = np.array([len(word) for word in words], np.int32)
    sizes = np.array([len(sentence) for sentence in sentences if sentence], np.int32)
    ends = np.cumsum(lengths + 1, dtype=np.int32) - np.int32(1)
    return Document(
        id=id,
        text=" ".join(words),
        word_starts=ends - lengths,
        word_ends=ends,
        sentence_starts=np.cumsum(sizes, dtype=np.int32) - sizes,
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
