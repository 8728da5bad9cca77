"""A scene: one document with the runs beside it. The screen, notes and every export draw it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

import numpy as np

from rationale.data import error_types
from rationale.data.dataset import About, Dataset
from rationale.data.document import Document, Span
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.curves import UNIT, Range
from rationale.evaluation.rules import GIVEN, Rule, best_first
from rationale.sana import targets
from rationale.viewer.column import Column
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.stored import Stored

View = Literal["text", "scores", "table"]
VIEWS: tuple[View, ...] = ("text", "scores", "table")
State = Literal["plain", "evidence", "marked", "hit", "false", "miss", "unread", "target"]

TARGET_NAME = "Supervision target, not human evidence"


class Scene(Stored):
    """Notes store it as JSON, and the browser reads that same JSON."""

    id: str
    source: str  # such as "FCE, dev"
    split: str | None = None
    credit: str = ""
    restriction: str = ""  # the licence, if it forbids passing the text on
    words: list[str]
    gaps: list[str]
    sentence_starts: list[int]
    label: int | None = None
    label_name: str | None = None
    evidence_name: str
    evidence: list[int] | None  # positions; None if the document is not annotated
    target: list[int] | None = None  # a supervision target, shown where there is no evidence
    details: dict[int, str] = {}  # by position: an error's type and correction
    columns: list[Column]
    rule: Rule | None = None  # one for all runs; None leaves each its own
    view: View = "text"
    selection: tuple[int, int] | None = None  # the first word, and the one after the last
    excerpt_of: int | None = None  # the whole document's length, which top-k goes by

    @classmethod
    def of_text(cls, document: Document, about: About, columns: Sequence[Column]) -> "Scene":
        evidence = document.evidence
        return cls(
            id=document.id,
            source=about.title,
            credit=about.credit,
            restriction=about.licence if about.restricted else "",
            words=document.words,
            gaps=document.gaps,
            sentence_starts=document.sentence_starts.tolist(),
            label=document.label,
            label_name=None if document.label is None else about.classes[document.label],
            evidence_name=about.evidence_name
            if document.corrected is None
            else "Evidence, corrected",
            evidence=None if evidence is None else evidence.nonzero()[0].tolist(),
            details=word_details(document),
            columns=list(columns),
        )

    @classmethod
    def of(cls, dataset: Dataset, split: str, id: str, runs: Sequence[Run]) -> "Scene":
        document, columns = dataset.split(split).find(id), []
        span, predictions = widest(run.record.score_range for run in runs), []
        for run in runs:
            run.check(dataset, split)
            predictions.append(run.prediction(split, document))
            curves = current_metrics.curves(run, dataset, split, span)
            column = Column.of(run, predictions[-1], dataset.about, curves)
            if curves and column.rule != GIVEN and curves.at(column.rule) is None:
                column = column.with_counts(current_metrics.outcomes(run, dataset, split))
            columns.append(column)
        scene = cls.of_text(document, dataset.about, columns).with_target(predictions)
        return scene.having(source=f"{dataset.about.title}, {split}", split=split)

    def with_target(self, predictions: Sequence[Prediction]) -> "Scene":
        """Without evidence, the first run's supervision target takes its place."""
        found = [
            each.arrays[targets.TARGET] for each in predictions if targets.TARGET in each.arrays
        ]
        if self.evidence is not None or not found:
            return self
        return self.having(
            target=targets.marked(found[0]).nonzero()[0].tolist(), evidence_name=TARGET_NAME
        )

    def having(self, **changes: object) -> "Scene":
        return self.model_copy(update=changes)

    @property
    def shown(self) -> range:
        """The selected words, or all."""
        start, stop = self.selection or (0, len(self.words))
        if not 0 <= start < stop <= len(self.words):
            raise RationaleError(
                f"{self.id} has words 1 to {len(self.words)}, so {start + 1} to {stop} cannot be "
                "selected."
            )
        return range(start, stop)

    def excerpt(self) -> "Scene":
        """The selected words alone, for a browser to mark as it would in the whole document."""
        shown = self.shown
        if len(shown) == len(self.words):
            return self.having(selection=None)
        part = slice(shown.start, shown.stop)

        def within(positions: Sequence[int]) -> list[int]:
            return [position - shown.start for position in positions if position in shown]

        def cut(column: Column) -> Column:
            changes: dict[str, object] = {
                "unread": within(column.unread),
                "given": within(column.given),
            }
            if column.scores is not None:
                ranks = best_first(column.prediction().ranking()).argsort()
                changes |= {"scores": column.scores[part], "ranks": ranks[part].tolist()}
            return column.model_copy(update=changes)

        return self.having(
            words=self.words[part],
            gaps=self.gaps[part],
            sentence_starts=within(self.sentence_starts),
            evidence=None if self.evidence is None else within(self.evidence),
            target=None if self.target is None else within(self.target),
            details={n - shown.start: text for n, text in self.details.items() if n in shown},
            columns=list(map(cut, self.columns)),
            selection=None,
            excerpt_of=len(self.words),
        )

    @property
    def quote(self) -> str:
        return "".join(self.words[each] + self.gaps[each] for each in self.shown).strip()

    @property
    def licence_notice(self) -> str:
        return self.restriction and f"This holds text of {self.source}. {self.restriction}"

    @property
    def caption(self) -> str:
        shown, label = self.shown, self.label_name and f"True label: {self.label_name}."
        where = f"{self.source}, {self.id}, words {shown.start + 1}–{shown.stop}."
        return " ".join(filter(None, [where, label, self.credit and f"Data: {self.credit}."]))

    def evidence_states(self) -> list[State]:
        marked = set(self.evidence or self.target or ())
        state: State = "target" if self.evidence is None else "evidence"
        return [state if each in marked else "plain" for each in range(len(self.words))]

    def states(self, column: Column) -> list[State]:
        """How each word is drawn. `stateOf` in evidence/model.js does the same in the browser."""
        positions = np.arange(len(self.words))
        unread, evidence = (
            np.isin(positions, column.unread),
            np.isin(positions, self.evidence or []),
        )
        states = np.full(len(positions), "plain", object)
        if column.scores is not None:
            marks = (self.rule or column.rule).mark(column.prediction())
            states[evidence] = "miss"
            states[marks] = "marked" if self.evidence is None else "false"
            states[marks & evidence] = "hit"
        states[unread] = "unread"
        return list(states)


def widest(ranges: Iterable[Range]) -> Range:
    """What the threshold's slider spans."""
    lows, highs = zip(*(list(ranges) or [UNIT]), strict=True)
    return min(lows), max(highs)


def licence_notices(scenes: Iterable[Scene]) -> list[str]:
    return list(dict.fromkeys(scene.licence_notice for scene in scenes if scene.restriction))


@lru_cache(maxsize=512)
def word_details(document: Document) -> dict[int, str]:
    """By position, the type and correction of each annotation that has any."""
    lines = defaultdict(list)
    for span in filter(_detail, document.spans):
        for position in range(len(document))[document.words_of(span)]:
            lines[position].append(_detail(span))
    return {position: "; ".join(each) for position, each in lines.items()}


def _detail(span: Span) -> str:
    if span.correction is None:
        change = "no correction given" if span.type else ""
    elif span.start == span.end:
        change = f"insert “{span.correction.strip()}” before"
    else:
        change = f"→ {span.correction}" if span.correction else "delete"
    return ": ".join(filter(None, [span.type and error_types.describe(span.type), change]))


def verdict(column: Column) -> str:
    """The predicted class with its probability."""
    if column.probability is None:
        return "no prediction"
    positive = column.probability >= 0.5
    chance = column.probability if positive else 1 - column.probability
    return f"{column.classes[positive]} {chance:.2f}"
