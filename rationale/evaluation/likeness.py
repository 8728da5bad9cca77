"""Who agrees with whom: annotators and systems, compared pair by pair on the same words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rationale.data.document import Marks

Measure = Literal["overlap", "rank"]


class Opinion(NamedTuple):
    """What one annotator or system makes of a document. An annotator's marks are their scores."""

    marks: Marks
    ranking: NDArray[np.float64]

    @classmethod
    def of_marks(cls, marks: Marks) -> "Opinion":
        return cls(marks, marks.astype(np.float64))


class Compared(NamedTuple):
    """Two opinions of one document."""

    id: str
    both: int  # words that both mark
    only_first: int
    only_second: int
    correlation: float | None  # Spearman's; None if either scores all words the same

    @property
    def differing(self) -> int:
        return self.only_first + self.only_second

    def swapped(self) -> "Compared":
        return self._replace(only_first=self.only_second, only_second=self.only_first)


@dataclass(frozen=True)
class Likeness:
    """How alike two are, over the documents of which both have an opinion."""

    documents: list[Compared] = field(default_factory=list)

    def value(self, measure: Measure) -> float | None:
        """Return the F1 of their marks over all words, or their mean correlation by document."""
        if measure == "rank":
            known = [each.correlation for each in self.documents if each.correlation is not None]
            return fmean(known) if known else None
        both = 2 * sum(each.both for each in self.documents)
        marks = both + sum(each.differing for each in self.documents)
        return both / marks if marks else None

    def most_different(self, measure: Measure) -> list[Compared]:
        """Return the documents by the most differing words, or by the lowest correlation."""
        if measure == "rank":
            known = (each for each in self.documents if each.correlation is not None)
            return sorted(known, key=lambda each: each.correlation or 0)
        differing = (each for each in self.documents if each.differing)
        return sorted(differing, key=lambda each: -each.differing)


def compare_all(
    opinions: Iterable[tuple[str, Mapping[str, Opinion]]],
) -> dict[tuple[str, str], Likeness]:
    """Compare every pair, given each document's id and the opinions of it by whose they are."""
    pairs: dict[tuple[str, str], Likeness] = defaultdict(Likeness)
    for id, given in opinions:
        if len(given) < 2:
            continue
        marks = np.array([each.marks for each in given.values()], float)
        ranks = np.array([_centred_ranks(each.ranking) for each in given.values()])
        shared, products = (marks @ marks.T).astype(int).tolist(), (ranks @ ranks.T).tolist()
        for (a, first), (b, second) in combinations(enumerate(given), 2):
            both, scale = shared[a][b], (products[a][a] * products[b][b]) ** (1 / 2)
            correlation = products[a][b] / scale if scale else None
            found = Compared(id, both, shared[a][a] - both, shared[b][b] - both, correlation)
            pairs[first, second].documents.append(found)
            pairs[second, first].documents.append(found.swapped())
    return dict(pairs)


def _centred_ranks(ranking: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each word's rank minus the mean rank. Equal scores share the mean of their ranks."""
    ordered = np.sort(ranking)
    below, up_to = ordered.searchsorted(ranking), ordered.searchsorted(ranking, side="right")
    return np.asarray((below + up_to - len(ranking)) / 2)
