"""A dataset's statistics, as in Tables 4.1 and 4.2 of Bujel 2022."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rationale.data.dataset import Split
from rationale.data.document import Document

LONG = 512


@dataclass(frozen=True, kw_only=True)
class Statistics:
    documents: int
    positive: int  # the documents of label 1; with more than two classes, see `documents_by_label`
    words: int
    evidence_words: int
    longest: int
    long_documents: int  # of more than 512 words
    # Shares of the annotated words. None where no document is annotated.
    evidence_share: float | None
    evidence_share_negative: float | None
    evidence_share_positive: float | None
    documents_by_label: Mapping[int, int]  # of each label that occurs
    evidence_share_by_label: Mapping[int, float | None]
    annotated_documents: int

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Statistics":
        split = documents if isinstance(documents, Split) else Split.of(documents)
        sizes = zip(split.sizes(), split.labels, strict=True)
        rows = [_Row(words, label, evidence) for (words, evidence), label in sizes]
        by_label: dict[int, list[_Row]] = {}
        for row in rows:
            if row.label is not None:
                by_label.setdefault(row.label, []).append(row)
        shares = {label: _share(by_label[label]) for label in sorted(by_label)}
        return cls(
            documents=len(rows),
            positive=len(by_label.get(1, ())),
            words=sum(row.words for row in rows),
            evidence_words=sum(row.evidence or 0 for row in rows),
            longest=max((row.words for row in rows), default=0),
            long_documents=sum(row.words > LONG for row in rows),
            evidence_share=_share(rows),
            evidence_share_negative=shares.get(0),
            evidence_share_positive=shares.get(1),
            documents_by_label={label: len(by_label[label]) for label in shares},
            evidence_share_by_label=shares,
            annotated_documents=sum(row.evidence is not None for row in rows),
        )


class _Row(NamedTuple):
    words: int
    label: int | None
    evidence: int | None


def _share(rows: Sequence[_Row]) -> float | None:
    words = sum(row.words for row in rows if row.evidence is not None)
    return sum(row.evidence or 0 for row in rows) / words if words else None
