"""One column of a segment: a run's scores for its words, or an annotator's marks."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, computed_field

from rationale.data.dataset import About
from rationale.data.prediction import SPANS, Prediction, Scores
from rationale.data.task import predicted_class
from rationale.errors import RationaleError
from rationale.evaluation.curves import UNIT, Curves, Range
from rationale.evaluation.rules import GIVEN, Rule
from rationale.reports import groups
from rationale.systems import kinds
from rationale.workspace.run import Run

MAX_COLUMNS = 8
_SMALL = 0.1  # below this, two decimals hold at most one significant digit
_ROUNDING_ERROR = 0.002  # in the sum of shares that were stored with few digits


def positions(marks: ArrayLike | None) -> list[int] | None:
    return None if marks is None else np.flatnonzero(marks).tolist()


class Copyable(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def having(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Scale(Copyable):
    """How a segment's scores are printed and shaded."""

    fine: bool  # small scores get two significant digits, since two decimals would read 0.00
    darkest: float  # the score that gets the darkest shade

    @classmethod
    def of(cls, scores: Sequence[float] | Scores, span: Range) -> "Scale":
        values = np.array(scores, np.float32).astype(float)
        largest, signed = np.abs(values).max(initial=0), (values < 0).any()
        # Attention sums to 1 over the document, so that in a long one every score is small.
        relative = signed or (len(values) > 1 and abs(values.sum() - 1) < _ROUNDING_ERROR)
        darkest = largest if relative else span[1]
        return cls(fine=bool(relative or largest < _SMALL), darkest=darkest)

    def text(self, score: float, *, marked: bool = False) -> str:
        """Return a score as the browser prints it. A marked word reads 0.00 only if it is 0."""
        exact = Decimal(float(np.float32(score)))
        if abs(exact) >= _SMALL or not exact or not (self.fine or (marked and exact < 0.005)):
            return str(exact.quantize(Decimal(1 if abs(exact) >= 100 else "0.01"), ROUND_HALF_UP))
        rounded = Context(2, ROUND_HALF_UP).plus(exact)
        return f"{rounded:f}" if abs(exact) >= 1e-4 else f"{rounded:.1e}"


class Column(Copyable):
    title: str
    subtitle: str
    about: str = ""  # what kind of system this is, in a sentence
    colour: str
    rule: Rule
    probabilities: tuple[float, ...] | None = None
    classes: tuple[str, ...]
    scores: list[float] | None
    scores_for: str = ""  # the class that the scores speak for, if the run has them by class
    score_range: Range = UNIT
    unread: list[int] = []  # positions
    given: list[int] = []  # the positions within its own spans, for the rule "given"
    remarks: tuple[str, ...] = ()  # on this document, such as a quote that is not in it
    notices: tuple[str, ...] = ()  # on the split's metrics
    curves: Curves | None = None  # of the whole split
    off_grid: tuple[int, int] | None = None  # the split's hits and marks, where `curves` has none
    off_grid_rule: Rule | None = None  # the rule of those counts
    tuned_on_split: bool = False  # this split chose the threshold, so `curves` would flatter it
    held_out: tuple[int, int] | None = None  # then the hits and marks that every table counts
    pulls: list[int] | None = None  # in training, the sign of the word loss's pull on each word
    note: str = ""  # follows the verdict, or stands in its place if there are no probabilities
    # An excerpt keeps these from the whole document.
    ranks: list[int] | None = None
    scale: Scale | None = None

    @classmethod
    def of_runs(
        cls,
        runs: Sequence[Run],
        predictions: Sequence[Prediction],
        segment: int,
        about: About,
        label: int | None,
    ) -> list["Column"]:
        """Return a column for each run, with the scores for `label` from those that have them."""
        check_count(len(runs))
        titles, colours, columns = groups.titles(runs), groups.colours(runs), []
        for run, whole in zip(runs, predictions, strict=True):
            record, part = run.record, whole.segments[segment]
            scores = (part if label is None else part.for_class(label)).scores
            # A query has no spans apart from its scores.
            spans = scores if segment and record.rule == GIVEN else part.arrays.get(SPANS)
            described = kinds.describe(record)
            supervised = "uses word labels, " if record.uses_word_labels else ""
            column = cls(
                title=titles[run.id],
                subtitle=f"{supervised}{described.setup}, seed {record.seed}",
                about=described.summary,
                colour=colours[run.id],
                rule=record.rule,
                probabilities=part.probabilities,
                classes=about.classes,
                # The shortest digits that name each 32-bit number, which halves what is sent.
                scores=None if scores is None else scores.astype(str).astype(float).tolist(),
                scores_for=_scored_class(part, about, label),
                score_range=record.score_range,
                unread=positions(part.unread) or [],
                given=positions(spans) or [],
                remarks=part.remarks,
            )
            columns.append(column)
        return columns

    @computed_field  # type: ignore[prop-decorator]
    @property
    def shading(self) -> Scale:
        return self.scale or Scale.of(self.scores or [], self.score_range)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def predicted(self) -> int | None:
        return None if self.probabilities is None else predicted_class(self.probabilities)

    @property
    def verdict(self) -> str:
        """The predicted class with its probability."""
        if self.probabilities is None or self.predicted is None:
            return self.note.strip() or "no prediction"
        return f"{self.classes[self.predicted]} {self.probabilities[self.predicted]:.2f}"

    def prediction(self) -> Prediction:
        """Return the scores in the form that a rule marks."""
        scores = np.array(self.scores, np.float32)
        unread, given = (np.isin(range(len(scores)), each) for each in (self.unread, self.given))
        spans = given.astype(np.float32)
        return Prediction(id="", scores=scores, unread=unread, arrays={SPANS: spans})


def check_count(runs: int) -> None:
    if runs > MAX_COLUMNS:
        raise RationaleError(
            f"At most {MAX_COLUMNS} runs fit side by side, and {runs} were given. Leave some out."
        )


def _scored_class(prediction: Prediction, about: About, label: int | None) -> str:
    """Return the name of the class whose scores are shown, or "" if there is no choice."""
    rows = prediction.class_scores
    if rows is None or prediction.scores is None:
        return ""
    if label is None:
        own = (n for n in about.evidence_classes if np.array_equal(rows[n], prediction.scores))
        chances = prediction.probabilities
        label = max(own, key=lambda n: chances[n] if chances else 0, default=None)
    return "" if label is None else about.classes[label]
