"""A document as a file gives it, and the account that is kept while files are read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rationale.data.importers.choices import Choices
from rationale.data.tables.cells import BadRecordError
from rationale.data.tables.questions import NO_FIELD, ChoiceNeededError, listed
from rationale.errors import RationaleError

ANNOTATOR = "annotator"  # where a file names none
UNNAMED = "evidence"  # the label of a span that has none
WRONG_SHAPE = (TypeError, ValueError, AttributeError, LookupError, OverflowError, RecursionError)
_PROBLEMS_SHOWN = 8
_USUAL_ANSWERS = {"repeated": "first", "label_column": NO_FIELD, "id_column": NO_FIELD}

Fields = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class GivenSpan:
    """A span as the file gives it, which has not yet been checked against the text."""

    start: int
    end: int  # excluded
    label: str = UNNAMED
    quote: str | None = None  # the text that the span is said to cover
    in_words: bool = False  # else in characters
    correction: str | None = None


@dataclass(frozen=True)
class Tags:
    """One label a word, in a flat list."""

    values: Sequence[Any]


Evidence = list[GivenSpan] | Tags


@dataclass(kw_only=True)
class Record:
    place: str
    id: str | None = None
    split: str | None = None  # or another name that the source has for the part, such as "eval"
    text: str | None = None
    sentences: Sequence[Sequence[str]] | None = None  # given words, in place of a text
    flat: bool = False  # the given words are not cut into sentences
    offsets: Sequence[Sequence[int]] | None = None  # given words, within the text
    labels: list[str] = field(default_factory=list)  # one from each annotator who gave one
    evidence: dict[str, Evidence] = field(default_factory=dict)  # by annotator
    annotator: str = ANNOTATOR  # whose record it is, even without evidence
    metadata: Mapping[str, str | int | float] = field(default_factory=dict)
    # Records with one key and different annotators are one document. By default it is the id.
    key: str | None = None
    is_part: bool = False  # it holds one of its annotator's spans, and other records the rest
    query: "Record | None" = None  # only its text or words, and its evidence, are used
    whole: Fields | None = None  # a document in Rationale's own format

    @property
    def content(self) -> str:
        """The text, or else the given words with spaces between them."""
        if self.sentences is None:
            return self.text or ""
        return " ".join(map(" ".join, filter(None, self.sentences)))


@dataclass
class Account:
    """The user's choices, and what was found on the way. The app shows it beside a question."""

    choices: Choices
    place: str = ""  # the file that is being read, or else the whole source
    format: str = ""
    examples: dict[str, str] = field(default_factory=dict)  # a value of each field
    answers: set[str] = field(default_factory=set)  # the fields that annotators filled in
    # The choices that were left open, as they were settled: "text_column" -> "review".
    found: dict[str, str | None] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)  # the fields that became metadata
    left_out: set[str] = field(default_factory=set)  # the fields that are neither used nor kept
    labels: list[str] = field(default_factory=list)  # the document labels, as the file spells them
    negative: list[str] = field(default_factory=list)  # those of them that became class 0
    classes: Sequence[str] = ()
    evidence_classes: Sequence[str] = ()
    parts: dict[str, str | None] = field(default_factory=dict)  # each with its split, if settled
    empty_cells: int = 0  # of evidence, in a table
    span_labels: Counter[str] = field(default_factory=Counter)
    counted: Counter[str] = field(default_factory=Counter)  # notices; a {} stands for the count
    problems: list[str] = field(default_factory=list)
    open_option: str = ""  # the one that would settle one of the problems
    header: dict[str, Any] = field(default_factory=dict)  # what an export says of its dataset

    @property
    def notices(self) -> list[str]:
        found = [notice.replace("{}", f"{count:,}", 1) for notice, count in self.counted.items()]
        return [*found, f"Left out: {listed(sorted(self.left_out))}."] if self.left_out else found

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note a bad record and go on to the next, so that one message can name several."""
        try:
            yield
        except BadRecordError as error:
            self.problems.append(f"{place}: {error}")
            self.open_option = self.open_option or error.option
        except KeyError as error:
            self.problems.append(f"{place}: the field {error} is missing for {self.format}.")
        except WRONG_SHAPE as error:
            self.problems.append(f"{place}: a field has the wrong shape ({error}).")
        if len(self.problems) >= _PROBLEMS_SHOWN:
            self.problems.append("There may be more after these.")
            self.check()

    def check(self) -> None:
        """Refuse the source if any record was bad."""
        message = "\n".join([*self.problems, "Nothing was imported."])
        if option := self.open_option:
            best = _USUAL_ANSWERS | {"evidence_form": self.found.get("evidence_form")}
            raise ChoiceNeededError(message, option, (), **{option: best.get(option)})
        if self.problems:
            raise RationaleError(message)


def plain_fields(fields: Fields) -> dict[str, str | int | float]:
    """Return the fields that can be kept as metadata."""
    kept = ((k, v) for k, v in fields.items() if isinstance(v, str | int | float) and v == v)
    return {str(name): value for name, value in kept if name and value != ""}
