"""Spans of words, and how ERASER matches them (DeYoung et al. 2020)."""

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import EMPTY_SPAN, Document, Span

Spans = NDArray[np.intp]  # (spans, 2): the first word, and the one after the last
LEAST_OVERLAP = 0.5


def runs(values: NDArray[np.generic]) -> Spans:
    """Return the stretches of one value other than 0."""
    padded = np.concatenate([[0], values.astype(float), [0]])
    edges = np.flatnonzero(np.diff(padded))
    stretches = np.column_stack([edges[:-1], edges[1:]])
    return np.asarray(stretches[padded[edges[:-1] + 1] != 0])


def human(document: Document) -> Spans:
    """Return the spans as a lone annotator drew them, or else the stretches of evidence."""
    assert document.evidence is not None
    alone = len(document.annotations) == 1 and document.corrected is None
    if not (alone and document.spans):
        return runs(document.evidence)
    return np.array(sorted({_words_of(document, span) for span in document.spans}))


def _words_of(document: Document, span: Span) -> tuple[int, int]:
    if span.type == EMPTY_SPAN:  # it covers nothing, but ERASER's scorer counts it all the same
        position = int(np.searchsorted(document.word_ends, span.start, side="right"))
        return position, position
    words = document.words_of(span)
    return words.start, words.stop


def hits(predicted: Spans, true: Spans) -> int:
    """Count the predicted spans whose intersection over union with a true one is at least half.

    Predicted spans are in order and never overlap, though true ones may. A hit covers half of a
    true span, and so reaches its middle, which at most two predicted spans can do.
    """
    if not len(predicted) or not len(true):
        return 0
    first_to_reach = np.searchsorted(predicted[:, 1], true.mean(axis=1))
    candidates = (first_to_reach[:, None] + [0, 1]).clip(max=len(predicted) - 1)
    ours, theirs = predicted[candidates], true[:, None]  # (true spans, 2 or 1, start and stop)
    shared = np.minimum(ours[..., 1], theirs[..., 1]) - np.maximum(ours[..., 0], theirs[..., 0])
    union = np.diff(ours)[..., 0] + np.diff(theirs)[..., 0] - shared
    return len(np.unique(candidates[shared >= LEAST_OVERLAP * union]))
