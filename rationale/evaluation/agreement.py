"""How far annotators agree, word by word."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np

from rationale.data.document import Document
from rationale.evaluation.metrics import Counts


@dataclass(frozen=True, kw_only=True)
class Pair:
    annotators: tuple[str, str]
    documents: int
    counts: Counts  # the words of the documents that both annotated, pooled

    @property
    def f1(self) -> float | None:
        """None where neither marked a word: they agree, but F1 counts only marks."""
        return self.counts.f1 if self.counts.marked or self.counts.relevant else None

    @property
    def kappa(self) -> float | None:
        """Cohen's κ. None where neither ever varies."""
        first, second = (n / self.counts.total for n in (self.counts.marked, self.counts.relevant))
        chance = first * second + (1 - first) * (1 - second)
        return None if chance == 1 else (self.counts.accuracy - chance) / (1 - chance)


@dataclass(frozen=True, kw_only=True)
class Agreement:
    pairs: list[Pair]
    alpha: float | None  # Krippendorff's, for nominal values

    @property
    def f1(self) -> float | None:
        return _mean(pair.f1 for pair in self.pairs)

    @property
    def kappa(self) -> float | None:
        return _mean(pair.kappa for pair in self.pairs)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def agreement(documents: Iterable[Document]) -> Agreement | None:
    """Return the annotators' agreement, or None if no document has two of them."""
    sums: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros(5, int))
    marked = values = 0
    disagreeing = 0.0
    for document in documents:
        annotators = len(document.annotations)
        if annotators < 2:
            continue
        for (a, first), (b, second) in combinations(sorted(document.annotations.items()), 2):
            sums[a, b] += (1, (first & second).sum(), first.sum(), second.sum(), len(first))
        votes = np.sum(list(document.annotations.values()), axis=0)
        disagreeing += (votes * (annotators - votes)).sum() / (annotators - 1)
        marked, values = marked + int(votes.sum()), values + annotators * len(votes)
    if not sums:
        return None
    pairs = []
    for names, each in sorted(sums.items()):
        count, both, by_first, by_second, total = each.tolist()
        counts = Counts(hits=both, marked=by_first, relevant=by_second, total=total)
        pairs.append(Pair(annotators=names, documents=count, counts=counts))
    expected = marked * (values - marked) / (values - 1)
    return Agreement(pairs=pairs, alpha=float(1 - disagreeing / expected) if expected else None)
