"""A dataset's statistics, as in Tables 4.1 and 4.2 of Bujel 2022."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    def of(cls, documents: Sequence[Document]) -> "Statistics":
        lengths = [len(document) for document in documents]
        return cls(
            documents=len(documents),
            positive=sum(document.label == 1 for document in documents),
            words=sum(lengths),
            evidence_words=_counts(documents)[0],
            longest=max(lengths, default=0),
            long_documents=sum(length > LONG for length in lengths),
            evidence_share=_share(documents),
            evidence_share_negative=_share([each for each in documents if each.label == 0]),
            evidence_share_positive=_share([each for each in documents if each.label == 1]),
        )


def _counts(documents: Sequence[Document]) -> tuple[int, int]:
    marks = [document.evidence for document in documents if document.evidence is not None]
    return sum(int(each.sum()) for each in marks), sum(map(len, marks))


def _share(documents: Sequence[Document]) -> float | None:
    evidence, words = _counts(documents)
    return evidence / words if words else None
