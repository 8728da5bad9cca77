"""Spans on which the runs agree against the annotator, the likeliest to be a slip first."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rationale.analysis import passages
from rationale.analysis.analysed import Analysed
from rationale.analysis.passages import Passage
from rationale.analysis.shortcuts import find_shortcuts
from rationale.data import rewriting
from rationale.evaluation.glossary import Floats
from rationale.evaluation.spans import Spans
from rationale.evaluation.words import CONTENT_WORD, sums_over

# A span counts for less if it only widens evidence, lies in a class that holds no evidence, or has
# no content word. Each has a likelier cause than an oversight.
_DOUBT = 0.75


@dataclass(frozen=True, kw_only=True)
class Suspect(Passage):
    runs: tuple[str, ...]  # the ids of those that disagree with the annotator
    strength: float  # only its order has a meaning


def unmarked(scored: Analysed, limit: int | None = None) -> list[Suspect]:
    """Return the spans that most runs mark, and the annotator did not.

    A span is likelier the more runs mark it, the higher they score it, and the longer it is.
    A shortcut is no gap: people pass it over on purpose.
    """
    scored = scored.without_budget()
    words, runs = scored.words, scored.scoring()
    if not (runs and words.evidence.any()):
        return []
    votes, support = np.zeros((2, len(words.evidence)))
    for marked in map(scored.marked, runs):
        votes += marked.marks
        support[marked.marks] += 1 + _ranks(marked.scores[marked.marks])
    classes = (None, *scored.dataset.task.evidence_classes)
    for each in find_shortcuts(scored.dataset):
        if not each.possible or each.label not in classes:
            votes[
                np.concatenate([rewriting.covered(d, [each.phrase]) for d in words.documents])
            ] = 0
    spans = words.spans((votes > len(runs) / 2) & ~words.evidence)
    can_hold = np.array([each.label in classes for each in words.documents])
    doubts = [
        sums_over(spans, words.beside(words.evidence)) > 0,
        ~can_hold[words.document[spans[:, 0]]],
        sums_over(spans, words.kind == CONTENT_WORD) == 0,
    ]
    strengths = _pooled(spans, (support / len(runs)) ** 2) * _DOUBT ** np.sum(doubts, axis=0)
    return _ranked(scored, spans, strengths, limit)


def unfound(scored: Analysed, limit: int | None = None) -> list[Suspect]:
    """Return the spans of evidence in which no run marks a word, the lowest scored first."""
    scored = scored.without_budget()
    words, marked = scored.words, list(map(scored.marked, scored.scoring()))
    if not marked:
        return []
    found = words.touched(words.evidence, np.any([each.marks for each in marked], axis=0))
    spans = words.spans(words.evidence & ~found)
    lowness = 1 - np.mean([_ranks(each.scores) for each in marked], axis=0)
    return _ranked(scored, spans, _pooled(spans, lowness**2), limit)


def _ranks(scores: NDArray[np.float32]) -> Floats:
    """Return for each score the share of all that lie below it. Equal ones count by half."""
    _, which, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return np.asarray(((counts.cumsum() - counts / 2) / max(len(scores), 1))[which])


def _pooled(spans: Spans, values: Floats) -> Floats:
    """Sum each span's values as independent signs add up: over the root of their number."""
    return np.asarray(sums_over(spans, values) / np.sqrt(spans[:, 1] - spans[:, 0]))


def _ranked(scored: Analysed, spans: Spans, strengths: Floats, limit: int | None) -> list[Suspect]:
    words = scored.words
    disagrees = {
        run.id: sums_over(spans, scored.marked(run).marks != words.evidence) > 0
        for run in scored.scoring()
    }
    return [
        Suspect(
            **vars(passages.at(words, *spans[number])),
            runs=tuple(id for id, each in disagrees.items() if each[number]),
            strength=float(strengths[number]),
        )
        for number in np.argsort(-strengths, kind="stable")[:limit]
    ]
