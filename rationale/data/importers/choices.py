"""What a user can say about an import. Whatever is None is detected."""

from dataclasses import dataclass

NO_COLUMN = "(none)"
REPEATED = ("refuse", "first", "all")


@dataclass(frozen=True, kw_only=True)
class Choices:
    format: str | None = None
    split: str | None = None  # for every document
    positive: str | None = None  # the label that becomes 1; all others become 0
    evidence_labels: tuple[str, ...] | None = None  # the span labels that count
    label_from_evidence: bool = True  # if no document has a label: positive if it has evidence
    text_column: str | None = None
    label_column: str | None = None
    evidence_column: str | None = None
    id_column: str | None = None
    annotator_column: str | None = None
    repeated: str = "refuse"  # where a phrase occurs more than once
    encoding: str | None = None
    seed: int = 0  # of the splits that are made
