"""One column of a scene: a run's scores for the document, or an annotator's marks."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict

from rationale.data.dataset import About
from rationale.data.document import Document
from rationale.data.prediction import SPANS, Prediction
from rationale.evaluation.curves import UNIT, Curves, Range
from rationale.evaluation.metrics import Outcome
from rationale.evaluation.rules import GIVEN, Rule
from rationale.reports import groups
from rationale.workspace.run import Run


class Column(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    title: str
    subtitle: str
    colour: str
    rule: Rule
    probability: float | None
    classes: tuple[str, ...]
    scores: list[float] | None
    unread: list[int] = []  # positions
    curves: Curves | None = None  # of the whole split
    off_grid: tuple[int, int] | None = None  # the split's hits and marks, if `curves` lacks `rule`
    score_range: Range = UNIT
    given: list[int] = []  # the positions within its own spans, for the rule "given"
    ranks: list[int] | None = None  # in the whole document, if this is an excerpt of it

    @classmethod
    def of(cls, run: Run, prediction: Prediction, about: About, curves: Curves | None) -> "Column":
        return cls(
            title=groups.title(run),
            subtitle=f"{groups.setup(run.record)}, seed {run.record.seed}",
            colour=groups.colour(run),
            rule=run.record.rule,
            probability=prediction.probability,
            classes=about.classes,
            scores=None if prediction.scores is None else prediction.scores.tolist(),
            unread=[] if prediction.unread is None else prediction.unread.nonzero()[0].tolist(),
            curves=curves,
            score_range=run.record.score_range,
            given=np.flatnonzero(prediction.arrays.get(SPANS, ())).tolist(),
        )

    @classmethod
    def of_annotator(cls, name: str, document: Document, about: About) -> "Column":
        marks = document.annotations.get(name)
        return cls(
            title=name,
            subtitle="did not annotate this document" if marks is None else "annotator",
            colour=groups.variant_colour(name),
            rule=GIVEN,
            probability=None,
            classes=about.classes,
            scores=None if marks is None else marks.astype(float).tolist(),
            given=[] if marks is None else marks.nonzero()[0].tolist(),
        )

    def with_counts(self, outcomes: Sequence[Outcome]) -> "Column":
        hits = sum(each.hits or 0 for each in outcomes)
        marked = sum(each.marked or 0 for each in outcomes)
        return self.model_copy(update={"off_grid": (hits, marked)})

    def prediction(self) -> Prediction:
        scores = np.array(self.scores, np.float32)
        unread, given = (np.isin(range(len(scores)), each) for each in (self.unread, self.given))
        return Prediction(
            id="", scores=scores, unread=unread, arrays={SPANS: given.astype(np.float32)}
        )
