"""A dataset's statistics, as in Tables 4.1 and 4.2 of Bujel 2022."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rationale.data.dataset import Split
from rationale.data.document import Document

LONG = 512


@dataclass(frozen=True, kw_only=True)
class Statistics:
    documents: int
    positive: int
    words: int
    evidence_words: int
    longest: int
    long_documents: int  # of more than 512 words
    # Shares of the annotated words. None where no document is annotated.
    evidence_share: float | None
    evidence_share_negative: float | None
    evidence_share_positive: float | None

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Statistics":
        split = documents if isinstance(documents, Split) else Split.of(documents)
        sizes = zip(split.sizes(), split.labels, strict=True)
        rows = [_Row(words, label, evidence) for (words, evidence), label in sizes]
        return cls(
            documents=len(rows),
            positive=sum(row.label == 1 for row in rows),
            words=sum(row.words for row in rows),
            evidence_words=sum(row.evidence or 0 for row in rows),
            longest=max((row.words for row in rows), default=0),
            long_documents=sum(row.words > LONG for row in rows),
            evidence_share=_share(rows),
            evidence_share_negative=_share([row for row in rows if row.label == 0]),
            evidence_share_positive=_share([row for row in rows if row.label == 1]),
        )


class _Row(NamedTuple):
    words: int
    label: int | None
    evidence: int | None


def _share(rows: Sequence[_Row]) -> float | None:
    words = sum(row.words for row in rows if row.evidence is not None)
    return sum(row.evidence or 0 for row in rows) / words if words else None
