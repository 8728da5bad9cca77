"""Runs of words, and how ERASER matches them (DeYoung et al. 2020)."""

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Document

Spans = NDArray[np.intp]  # (spans, 2): the first word, and the one after the last
LEAST_OVERLAP = 0.5


def runs(values: NDArray[np.generic]) -> Spans:
    """Stretches of one value other than 0."""
    padded = np.concatenate([[0], values.astype(float), [0]])
    edges = np.flatnonzero(np.diff(padded))
    stretches = np.column_stack([edges[:-1], edges[1:]])
    return np.asarray(stretches[padded[edges[:-1] + 1] != 0])


def human(document: Document) -> Spans:
    """As one annotator drew them, even where two touch. Marks of several are joined."""
    assert document.evidence is not None
    alone = len(document.annotations) == 1 and document.corrected is None
    if not (alone and document.spans):
        return runs(document.evidence)
    drawn = {(each.start, each.stop) for each in map(document.words_of, document.spans)}
    return np.array(sorted(drawn))


def hits(predicted: Spans, true: Spans) -> int:
    """How many predicted spans have an intersection over union of 0.5 with a true one."""
    first, second = predicted[:, None], true[None]
    shared = np.minimum(first[..., 1], second[..., 1]) - np.maximum(first[..., 0], second[..., 0])
    union = np.diff(first)[..., 0] + np.diff(second)[..., 0] - shared
    return int((shared >= LEAST_OVERLAP * union).any(axis=1).sum())
