"""What a user can say about an import, and the refusal that asks for one of those choices."""

from collections.abc import Iterable
from dataclasses import dataclass

from rationale.errors import RationaleError
from rationale.options import option

NO_COLUMN = "(none)"
EACH_ROW = "(rows)"  # in place of an annotator column: rows with one text are its annotators'
REPEATED = ("refuse", "first", "all")
NO_EVIDENCE, NOT_ANNOTATED = EMPTY_CELLS = ("no-evidence", "not-annotated")
_LISTED = 12
_COLUMN = f"A column's name, or {NO_COLUMN}."
_COLUMNS = f"A column's name, one for each annotator with commas, or {NO_COLUMN}."


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Whatever is None is found from the file's content."""

    format: str | None = option(None, "The file's format, if it is not detected.")
    split: str | None = option(None, "Put every document into this split.")
    split_of: tuple[str, ...] = option(
        (), f"The split of a part such as eval, or {NO_COLUMN}.", metavar="PART=SPLIT"
    )
    positive: str | None = option(
        None, "The label that stands against all others. Without it, each is a class."
    )
    negative: tuple[str, ...] | None = option(
        None, "Only this label stands against the positive one."
    )
    evidence_classes: tuple[str, ...] | None = option(
        None, "A class whose documents hold evidence.", flag="--evidence-class"
    )
    empty_cells: str | None = option(
        None, f"What an empty cell of evidence means: {' or '.join(EMPTY_CELLS)}."
    )
    evidence_labels: tuple[str, ...] | None = option(
        None, "Only spans of this label are evidence.", flag="--evidence-label"
    )
    label_from_evidence: bool = option(
        True, "In a file without labels, a document is positive if it has any evidence."
    )
    text_column: str | None = option(None, _COLUMN)
    query_column: str | None = option(
        None, f"A premise, claim or question that is read with the text, or {NO_COLUMN}."
    )
    label_column: str | None = option(None, _COLUMNS)
    evidence_column: str | None = option(None, _COLUMNS)
    query_evidence_column: str | None = option(None, _COLUMNS)
    evidence_form: str | None = option(None, "How the evidence is written.")
    id_column: str | None = option(None, _COLUMN)
    annotator_column: str | None = option(
        None, f"A column's name, {EACH_ROW} for a row each, or {NO_COLUMN}."
    )
    repeated: str = option("refuse", "A phrase that occurs twice: refuse, first or all.")
    encoding: str | None = option(None, "If not UTF-8, UTF-16 or cp1252.")
    seed: int = option(0, "The seed for drawing missing splits.")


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
