"""Gather what a file leaves open into one question, with the likeliest reading as its answer."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from rationale.data.scores.records import Records
from rationale.data.tables.cells import shorten
from rationale.errors import RationaleError

_SHOWN = 30  # fields


class ScoresQuestionError(RationaleError):
    """`suggested` is the likeliest reading, as values for the fields of `ScoreChoices`."""

    def __init__(self, message: str, suggested: Mapping[str, str], paths: Sequence[str]) -> None:
        flags = (f"--{name.replace('_', '-')} {shlex.quote(x)}" for name, x in suggested.items())
        offer = f"\nThe likeliest reading: {' '.join(flags)}" if suggested else ""
        super().__init__(message + offer, "" if suggested else "field", paths)
        self.suggested = dict(suggested)


@dataclass
class Doubts:
    sentences: list[str] = field(default_factory=list)
    suggested: dict[str, str] = field(default_factory=dict)

    def add(self, sentence: str, **likeliest: str) -> None:
        self.sentences.append(sentence)
        self.suggested |= likeliest

    def ask(self, records: Records) -> None:
        """Raise the question, with an example of each field, if there is any doubt."""
        if self.sentences:
            shown = {path: values[0] for path in records.paths if (values := records.values(path))}
            first = islice(shown.items(), _SHOWN)
            examples = "".join(f"\n  {path}: {shorten(each)}" for path, each in first)
            message = f"{records.rows[0][0]}: {' '.join(self.sentences)} Its fields are:{examples}"
            raise ScoresQuestionError(message, self.suggested, list(shown))
