"""One column of a scene: a run's scores for the document, or an annotator's marks."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.data.prediction import SPANS, Prediction
from rationale.data.task import predicted_class, two_classes
from rationale.errors import RationaleError
from rationale.evaluation.curves import UNIT, Curves, Range
from rationale.evaluation.rules import GIVEN, Rule
from rationale.reports import groups
from rationale.systems import kinds
from rationale.workspace.run import Run
from rationale.workspace.stored import Part

MAX_COLUMNS = 8


def check_count(runs: int) -> None:
    if runs > MAX_COLUMNS:
        raise RationaleError(
            f"At most {MAX_COLUMNS} runs fit side by side, and {runs} were given. Leave some out."
        )


class Scale(Part):
    """How a document's scores are printed and shaded. `scaleOf` in model.js does the same."""

    fine: bool  # small scores get two significant digits, since two decimals would read 0.00
    darkest: float  # the score that gets the darkest shade

    @classmethod
    def of(cls, scores: Sequence[float], span: Range) -> "Scale":
        sizes = np.abs(np.array(scores, np.float32)).astype(float)
        largest, signed = sizes.max(initial=0), min(scores, default=0) < 0
        # Attention sums to 1 over the document, so that in a long one every score is small.
        shares = not signed and len(sizes) > 1 and abs(sizes.sum() - 1) < 0.002
        darkest = largest if shares or signed else span[1]
        return cls(fine=bool(signed or shares or largest < 0.1), darkest=darkest)

    @property
    def darkest_text(self) -> str:
        return Scale(fine=True, darkest=self.darkest).text(self.darkest)

    def text(self, score: float, *, marked: bool = False) -> str:
        """Return a score as the browser prints it. A marked word reads 0.00 only if it is 0."""
        exact = Decimal(float(np.float32(score)))
        if abs(exact) >= 0.1 or not exact or not (self.fine or (marked and exact < 0.005)):
            return str(exact.quantize(Decimal(1 if abs(exact) >= 100 else "0.01"), ROUND_HALF_UP))
        rounded = Context(2, ROUND_HALF_UP).plus(exact)
        return f"{rounded:f}" if abs(exact) >= 1e-4 else f"{rounded:.1e}"


class Column(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    title: str
    subtitle: str
    about: str = ""  # what kind of system this is, in a sentence
    colour: str
    rule: Rule
    probabilities: tuple[float, ...] | None = None
    classes: tuple[str, ...]
    scores: list[float] | None
    scores_for: str = ""  # the class that the scores speak for, if the run has them by class
    unread: list[int] = []  # positions
    remarks: tuple[str, ...] = ()  # on this document, such as a quote that is not in it
    notices: tuple[str, ...] = ()  # on the split's metrics
    curves: Curves | None = None  # of the whole split
    off_grid: tuple[int, int] | None = None  # the split's hits and marks, where `curves` has none
    off_grid_rule: Rule | None = None  # the rule of those counts; None is the column's own
    score_range: Range = UNIT
    given: list[int] = []  # the positions within its own spans, for the rule "given"
    # An excerpt keeps these from the whole document.
    ranks: list[int] | None = None
    scale: Scale | None = None

    @model_validator(mode="before")
    @classmethod
    def _read_format_1(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or "probability" not in fields:
            return fields
        return {"probabilities": two_classes(fields["probability"]), **fields}

    @classmethod
    def of_runs(
        cls,
        runs: Sequence[Run],
        predictions: Sequence[Prediction],
        about: About,
        label: int | None = None,
    ) -> list["Column"]:
        """Return a column for each run, with the scores for `label` from those that have them."""
        titles, colours = groups.titles(runs), groups.colours(runs)
        return [
            cls(
                title=titles[run.id],
                subtitle=_setup(run),
                about=kinds.describe(run.record).summary,
                colour=colours[run.id],
                rule=run.record.rule,
                classes=about.classes,
                score_range=run.record.score_range,
                **_predicted(prediction, about, label),
            )
            for run, prediction in zip(runs, predictions, strict=True)
        ]

    @classmethod
    def of_annotator(cls, id: str, name: str, document: Document, about: About) -> "Column":
        marks = document.annotations.get(id)
        return cls(
            title=name,
            subtitle="did not annotate this document" if marks is None else "annotator",
            colour=groups.variant_colour(name),
            rule=GIVEN,
            classes=about.classes,
            scores=None if marks is None else marks.astype(float).tolist(),
            given=[] if marks is None else marks.nonzero()[0].tolist(),
        )

    def having(self, **changes: object) -> "Column":
        return self.model_copy(update=changes)

    @property
    def shading(self) -> Scale:
        return self.scale or Scale.of(self.scores or [], self.score_range)

    @property
    def verdict(self) -> str:
        """The predicted class with its probability."""
        if self.probabilities is None:
            return "no prediction"
        label = predicted_class(self.probabilities)
        return f"{self.classes[label]} {self.probabilities[label]:.2f}"

    def prediction(self) -> Prediction:
        """Return the scores in the form that a rule marks."""
        scores = np.array(self.scores, np.float32)
        unread, given = (np.isin(range(len(scores)), each) for each in (self.unread, self.given))
        return Prediction(
            id="", scores=scores, unread=unread, arrays={SPANS: given.astype(np.float32)}
        )


def _setup(run: Run) -> str:
    supervised = "uses word labels, " if run.record.uses_word_labels else ""
    return f"{supervised}{groups.setup(run.record)}, seed {run.record.seed}"


def scored_class(prediction: Prediction, about: About, label: int | None) -> str:
    """Return the name of the class whose scores are shown, or "" if there is no choice."""
    rows = prediction.class_scores
    if rows is None or prediction.scores is None:
        return ""
    if label is None:
        own = (n for n in about.evidence_classes if np.array_equal(rows[n], prediction.scores))
        chances = prediction.probabilities
        label = max(own, key=lambda n: chances[n] if chances else 0, default=None)
    return "" if label is None else about.classes[label]


def _predicted(prediction: Prediction, about: About, label: int | None) -> dict[str, Any]:
    scores = (prediction if label is None else prediction.for_class(label)).scores
    return {
        "probabilities": prediction.probabilities,
        # The shortest digits that name each 32-bit number, which halves what is sent.
        "scores": None if scores is None else scores.astype(str).astype(float).tolist(),
        "scores_for": scored_class(prediction, about, label),
        "unread": [] if prediction.unread is None else prediction.unread.nonzero()[0].tolist(),
        "given": np.flatnonzero(prediction.arrays.get(SPANS, ())).tolist(),
        "remarks": prediction.remarks,
    }
