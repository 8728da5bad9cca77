"""What a user can say about an import, and the refusal that asks for one of those choices."""

from collections.abc import Iterable
from dataclasses import dataclass

from rationale.errors import RationaleError

NO_COLUMN = "(none)"
EACH_ROW = "(rows)"  # in place of an annotator column: rows with one text are its annotators'
REPEATED = ("refuse", "first", "all")
NO_EVIDENCE, NOT_ANNOTATED = EMPTY_CELLS = ("no-evidence", "not-annotated")
_LISTED = 12


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Whatever is None is found from the file's content."""

    format: str | None = None
    split: str | None = None  # for every document
    split_of: tuple[str, ...] = ()  # "PART=SPLIT", for a file, a sheet or a split's own name
    positive: str | None = None  # the label that becomes 1
    negative: tuple[str, ...] | None = None  # the labels that become 0; the rest are no label
    evidence_classes: tuple[str, ...] | None = None  # the classes that hold evidence
    empty_cells: str | None = None  # what an empty cell of evidence means
    evidence_labels: tuple[str, ...] | None = None  # the span labels that count
    label_from_evidence: bool = True  # if no document has a label: positive if it has evidence
    text_column: str | None = None
    query_column: str | None = None
    label_column: str | None = None  # or one for each annotator, with commas between them
    evidence_column: str | None = None  # likewise
    query_evidence_column: str | None = None  # likewise
    evidence_form: str | None = None  # how the evidence is written
    id_column: str | None = None
    annotator_column: str | None = None
    repeated: str = "refuse"  # where a phrase occurs more than once
    encoding: str | None = None
    seed: int = 0  # of the splits that are made


class ChoiceNeededError(RationaleError):
    """A refusal that one choice settles. The app offers that choice's control beside it."""

    def __init__(self, message: str, choice: str = "", candidates: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.choice = choice  # the name of a field of `Choices`
        self.candidates = tuple(candidates)


def listed(names: Iterable[object]) -> str:
    """Return the first few names as a list for a message."""
    names = list(names)
    return ", ".join(str(name)[:60] for name in names[:_LISTED]) + ", …" * (len(names) > _LISTED)
