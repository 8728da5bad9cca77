"""How far annotators agree, word by word."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np

from rationale.data.document import Document
from rationale.evaluation.metrics import Counts


@dataclass(frozen=True)
class Pair:
    annotators: tuple[str, str]
    documents: int
    counts: Counts  # the words of the documents that both annotated, pooled

    @property
    def kappa(self) -> float | None:
        """Cohen's κ. None where neither ever varies."""
        counts = self.counts
        first, second = counts.marked / counts.words, counts.evidence / counts.words
        chance = first * second + (1 - first) * (1 - second)
        return None if chance == 1 else 1 - counts.differing / counts.words / (1 - chance)


@dataclass(frozen=True, kw_only=True)
class Agreement:
    pairs: list[Pair]
    alpha: float | None  # Krippendorff's, for nominal values

    @property
    def f1(self) -> float | None:
        return mean_of_known(pair.counts.overlap for pair in self.pairs)

    @property
    def kappa(self) -> float | None:
        return mean_of_known(pair.kappa for pair in self.pairs)


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def agreement(documents: Iterable[Document]) -> Agreement | None:
    """Return the annotators' agreement, or None if no document has two of them."""
    compared = defaultdict(list)
    marked = values = 0
    disagreeing = 0.0
    for document in documents:
        annotators = len(document.annotations)
        if annotators < 2:
            continue
        for (a, first), (b, second) in combinations(sorted(document.annotations.items()), 2):
            sums = (int(each.sum()) for each in (first & second, first, second))
            compared[a, b].append(Counts._make([*sums, len(first)]))
        votes = np.sum(list(document.annotations.values()), axis=0)
        disagreeing += (votes * (annotators - votes)).sum() / (annotators - 1)
        marked, values = marked + int(votes.sum()), values + annotators * len(votes)
    if not compared:
        return None
    pairs = [Pair(names, len(own), Counts.pooled(own)) for names, own in sorted(compared.items())]
    expected = marked * (values - marked) / (values - 1)
    return Agreement(pairs=pairs, alpha=float(1 - disagreeing / expected) if expected else None)
