"""A document as a file gives it, and what is noted while files are read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rationale.data.importers.choices import Choices
from rationale.errors import RationaleError

ANNOTATOR = "annotator"  # where a file names none
UNNAMED = "evidence"  # the label of a span that has none
_PROBLEMS_SHOWN = 8


class BadRecordError(Exception):
    """What is wrong with one record. The reader adds the place."""


@dataclass(frozen=True, slots=True)
class Mark:
    start: int
    end: int  # excluded
    label: str = UNNAMED
    quote: str | None = None  # the text that the span is said to cover
    in_words: bool = False  # else in characters


@dataclass(frozen=True)
class Tags:
    """One label a word, in a flat list."""

    values: Sequence[Any]


@dataclass(kw_only=True)
class Record:
    place: str
    id: str | None = None
    split: str | None = None
    text: str | None = None
    sentences: Sequence[Sequence[str]] | None = None  # given words, in place of a text
    flat: bool = False  # the given words are not cut into sentences
    offsets: Sequence[Sequence[int]] | None = None  # given words, within the text
    labels: list[str] = field(default_factory=list)  # one from each annotator who gave one
    evidence: dict[str, Sequence[Mark] | Tags] = field(default_factory=dict)  # by annotator
    annotator: str = ANNOTATOR  # whose record it is, even without evidence
    metadata: Mapping[str, str | int | float] = field(default_factory=dict)
    # Records with one key and different annotators are one document. By default it is the id.
    key: str | None = None
    whole: Mapping[str, Any] | None = None  # a document in Rationale's own format


@dataclass
class Reading:
    """The user's choices, and what was found on the way."""

    choices: Choices
    format: str = ""
    columns: list[str] = field(default_factory=list)
    roles: dict[str, str | None] = field(default_factory=dict)  # text, label, … -> its column
    span_labels: Counter[str] = field(default_factory=Counter)
    counted: Counter[str] = field(default_factory=Counter)  # notices, each with a {} for its count
    problems: list[str] = field(default_factory=list)
    header: Mapping[str, Any] = field(default_factory=dict)  # of Rationale's own format

    @property
    def notices(self) -> list[str]:
        return [notice.replace("{}", f"{count:,}", 1) for notice, count in self.counted.items()]

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """A bad record is noted and passed over, so that one message names several."""
        try:
            yield
        except BadRecordError as error:
            self.problems.append(f"{place}: {error}")
        except RecursionError:
            self.problems.append(f"{place}: it is nested too deeply.")
        except KeyError as error:
            self.problems.append(f"{place}: the field {error} is missing for {self.format}.")
        except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
            self.problems.append(
                f"{place}: a field has the wrong shape for {self.format} ({error})."
            )
        if len(self.problems) >= _PROBLEMS_SHOWN:
            self.problems.append("There may be more after these.")
            self.check()

    def check(self) -> None:
        if self.problems:
            raise RationaleError("\n".join([*self.problems, "Nothing was imported."]))


def scalar(value: object) -> str | None:
    """An id or a label as text. 1.0 is 1, and an empty cell is nothing."""
    if isinstance(value, list | dict):
        raise BadRecordError(f"{shorten(value)} stands where one id or label belongs.")
    if isinstance(value, float):
        value = None if value != value else int(value) if value.is_integer() else value
    return None if value is None else str(value).strip() or None


def whole_number(value: object) -> int:
    text = scalar(value) or ""
    if not text.removeprefix("-").isdecimal():
        raise BadRecordError(f"the offset {shorten(value)} is not a whole number.")
    return int(text)


def shorten(value: object) -> str:
    text = " ".join(str(value)[:200].split())
    return f"“{text[:50]}…”" if len(text) > 50 else f"“{text}”"


def plain_fields(fields: Mapping[str, Any]) -> dict[str, str | int | float]:
    """Those that can be kept as metadata."""
    kept = ((k, v) for k, v in fields.items() if isinstance(v, str | int | float) and v == v)
    return {str(name): value for name, value in kept if name and value != ""}
