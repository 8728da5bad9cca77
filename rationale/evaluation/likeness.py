"""Who agrees with whom: annotators and systems, compared pair by pair on the same words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from rationale.data.document import Marks
from rationale.evaluation.agreement import mean_of_known
from rationale.evaluation.glossary import Floats
from rationale.evaluation.metrics import Counts

Opinion = tuple[Marks, Floats]  # the words that one rater marks in a document, and their ranking


class Compared(NamedTuple):
    """Two opinions of one document. The second's marks count as the evidence."""

    id: str
    counts: Counts
    correlation: float | None  # Spearman's; None if either scores all words the same


def likeness(documents: Sequence[Compared], *, by_rank: bool) -> float | None:
    """Return a pair's mean correlation by document, or the F1 of their marks over all words."""
    if by_rank:
        return mean_of_known(each.correlation for each in documents)
    return Counts.pooled(each.counts for each in documents).overlap


def most_different(documents: Sequence[Compared], *, by_rank: bool) -> list[Compared]:
    """Return the documents by the lowest correlation, or by the most differing words."""
    if by_rank:
        known = (each for each in documents if each.correlation is not None)
        return sorted(known, key=lambda each: each.correlation or 0)
    differing = (each for each in documents if each.counts.differing)
    return sorted(differing, key=lambda each: -each.counts.differing)


def compare_all(
    opinions: Iterable[tuple[str, Mapping[str, Opinion]]],
) -> dict[tuple[str, str], list[Compared]]:
    """Compare every pair, given each document's id and the opinions of it by whose they are."""
    pairs = defaultdict(list)
    for id, given in (each for each in opinions if len(each[1]) > 1):
        marks = np.array([marked for marked, _ in given.values()], float)
        ranks = np.array([_centred_ranks(ranking) for _, ranking in given.values()])
        shared, products = (marks @ marks.T).astype(int).tolist(), (ranks @ ranks.T).tolist()
        for (a, first), (b, second) in permutations(enumerate(given), 2):
            counts = Counts(shared[a][b], shared[a][a], shared[b][b], marks.shape[1])
            scale = (products[a][a] * products[b][b]) ** (1 / 2)
            pairs[first, second].append(
                Compared(id, counts, products[a][b] / scale if scale else None)
            )
    return dict(pairs)


def _centred_ranks(ranking: Floats) -> Floats:
    """Return each word's rank minus the mean rank. Equal scores share the mean of their ranks."""
    ordered = np.sort(ranking)
    below, up_to = ordered.searchsorted(ranking), ordered.searchsorted(ranking, side="right")
    return np.asarray((below + up_to - len(ranking)) / 2)
