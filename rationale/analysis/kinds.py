"""The kinds of error. Each wrong word counts once, in the first kind that fits."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rationale.analysis import passages
from rationale.analysis.analysed import Analysed
from rationale.analysis.passages import Passage
from rationale.data.document import Marks
from rationale.evaluation.words import PUNCTUATION, Words
from rationale.workspace.run import Run

Side = Literal["false-alarm", "miss"]
RIGHT = -1  # in place of a kind's number


@dataclass(frozen=True)
class Kind:
    name: str
    side: Side
    title: str


KINDS = (
    Kind("no-evidence", "false-alarm", "False alarm in a document without evidence"),
    Kind("next-to-evidence", "false-alarm", "False alarm next to evidence"),
    Kind("punctuation", "false-alarm", "False alarm on punctuation"),
    Kind("same-sentence", "false-alarm", "False alarm in a sentence with evidence"),
    Kind("elsewhere", "false-alarm", "False alarm elsewhere"),
    Kind("misclassified", "miss", "Miss in a misclassified document"),
    Kind("rest-of-span", "miss", "Miss: the rest of a span that was found"),
    Kind("whole-span", "miss", "Miss: a whole span"),
)


@dataclass(frozen=True, kw_only=True)
class Errors:
    kind: str
    side: Side
    title: str
    words: int
    spans: int  # unbroken stretches of such words
    examples: list[Passage]


@dataclass(frozen=True, kw_only=True)
class RunErrors:
    """How a run or people mark. A value is None where there is nothing to measure."""

    marked_share: float | None
    span_length: float | None  # the mean, in words
    errors: list[Errors]


@lru_cache(maxsize=32)
def numbers(scored: Analysed, run: Run) -> NDArray[np.int8]:
    """Return for each word its kind's place in KINDS, or RIGHT."""
    words, marked = scored.words, scored.marked(run)
    evidence, false_alarms, misses = (
        words.evidence,
        marked.false_alarms(words),
        marked.misses(words),
    )
    fits = {
        "no-evidence": false_alarms & ~np.isin(words.document, words.document[evidence]),
        "next-to-evidence": false_alarms & words.beside(evidence),
        "punctuation": false_alarms & (words.kind == PUNCTUATION),
        "same-sentence": false_alarms & np.isin(words.sentence, words.sentence[evidence]),
        "elsewhere": false_alarms,
        "misclassified": misses & scored.wrong(run)[words.document],
        "rest-of-span": misses & words.touched(evidence, marked.marks),
        "whole-span": misses,
    }
    return np.select([fits[kind.name] for kind in KINDS], range(len(KINDS)), RIGHT).astype(np.int8)


def mask(scored: Analysed, run: Run, name: str) -> Marks:
    """Return the words on which the run makes the error of this name."""
    return np.asarray(numbers(scored, run) == [kind.name for kind in KINDS].index(name))


def of_run(scored: Analysed, run: Run) -> RunErrors:
    """Count a run's errors. There are none to count without evidence, or without word scores."""
    if run not in scored.scoring():
        return RunErrors(marked_share=None, span_length=None, errors=[])
    errors = [_errors(scored, run, kind) for kind in KINDS if scored.words.evidence.any()]
    return _described(scored.words, scored.marked(run).marks, errors)


def of_people(scored: Analysed) -> RunErrors:
    if not scored.words.evidence.any():
        return RunErrors(marked_share=None, span_length=None, errors=[])
    return _described(scored.words, scored.words.evidence, [])


def _errors(scored: Analysed, run: Run, kind: Kind) -> Errors:
    wrong = mask(scored, run, kind.name)
    return Errors(
        kind=kind.name,
        side=kind.side,
        title=kind.title,
        words=int(wrong.sum()),
        spans=int(scored.words.firsts(wrong).sum()),
        examples=passages.examples(scored.words, wrong),
    )


def _described(words: Words, marks: Marks, errors: list[Errors]) -> RunErrors:
    length = float(marks.sum() / words.firsts(marks).sum()) if marks.any() else None
    return RunErrors(marked_share=float(marks.mean()), span_length=length, errors=errors)
