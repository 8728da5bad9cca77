"""A scene: one document with the runs beside it. The screen, notes and every export draw it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import ClassVar, Literal

import numpy as np

from rationale.data import error_types
from rationale.data.dataset import About, Dataset
from rationale.data.document import Document, Span
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.curves import UNIT, Curves, Range
from rationale.evaluation.rules import Rule, best_first
from rationale.sana import targets
from rationale.viewer.column import Column, check_count
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.stored import Stored

View = Literal["text", "scores", "table"]
VIEWS: tuple[View, ...] = ("text", "scores", "table")
State = Literal["plain", "evidence", "marked", "hit", "false", "miss", "unread", "target"]

TARGET_NAME = "Supervision target, not human evidence"


class Scene(Stored):
    """Notes store it as JSON, and the browser reads that same JSON."""

    FORMAT: ClassVar[int] = 2
    format: int = 2

    id: str
    source: str  # such as "FCE, dev"
    split: str | None = None
    credit: str = ""
    restriction: str = ""  # the licence, if it forbids passing the text on
    content_warning: str = ""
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
    query: "Scene | None" = None  # the second text, with evidence and columns of its own
    query_name: str = "Query"
    rule: Rule | None = None  # one for all runs; None leaves each its own
    view: View = "text"
    selection: tuple[int, int] | None = None  # the first word, and the one after the last
    excerpt_of: int | None = None  # the whole document's length, which top-k goes by

    @classmethod
    def of_text(cls, document: Document, about: About, columns: Sequence[Column]) -> "Scene":
        """Return a scene of any document. Its query, if it has one, is shown without scores."""
        evidence, query = document.evidence, document.query_part
        unscored = [each.having(scores=None, unread=[], given=[], curves=None) for each in columns]
        return cls(
            id=document.id,
            source=about.title,
            credit=about.credit,
            restriction=about.licence if about.restricted else "",
            content_warning=about.content_warning,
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
            query=None if query is None else cls.of_text(query, about, unscored),
            query_name=about.query_name,
        )

    @classmethod
    def of_predictions(
        cls,
        document: Document,
        about: About,
        runs: Sequence[Run],
        predictions: Sequence[Prediction],
        label: int | None = None,
    ) -> "Scene":
        """Return the document beside these predictions, with `label`'s scores if they have them."""
        check_count(len(runs))
        scene = cls.of_text(document, about, Column.of_runs(runs, predictions, about, label))
        if scene.query is not None:
            columns = Column.of_runs(runs, [each.of_query() for each in predictions], about, label)
            scene = scene.having(query=scene.query.having(columns=list(map(_own_words, columns))))
        aims = [
            each.arrays[targets.TARGET] for each in predictions if targets.TARGET in each.arrays
        ]
        if scene.evidence is not None or not aims:
            return scene
        # Without evidence, the first run's supervision target takes its place.
        target = targets.marked(aims[0]).nonzero()[0].tolist()
        return scene.having(target=target, evidence_name=TARGET_NAME)

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        split: str,
        id: str,
        runs: Sequence[Run],
        rule: Rule | None = None,
        label: int | None = None,
    ) -> "Scene":
        """Return a dataset's document beside the runs, with their metrics on its whole split."""
        document, runs = dataset.split(split).find(id), list(dict.fromkeys(runs))
        for run in runs:
            run.check(dataset, split)
        predictions = [run.prediction(split, document) for run in runs]
        scene = cls.of_predictions(document, dataset.about, runs, predictions, label)
        span = widest(run.record.score_range for run in runs)

        def measured(part: Scene, of_query: bool) -> list[Column]:
            return [
                # The split's metrics are of each document's own row, and not of one class's.
                column
                if label is not None and column.scores_for
                else _measured(column, run, dataset, split, span, rule, of_query)
                for run, column in zip(runs, part.columns, strict=True)
            ]

        return scene.having(
            source=f"{dataset.about.title}, {split}",
            split=split,
            rule=rule,
            columns=measured(scene, False),
            query=scene.query and scene.query.having(columns=measured(scene.query, True)),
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
        """Return the selected words alone, to be marked as they are in the whole document."""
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
                "scale": column.shading,
                "remarks": (),  # they may quote other words
            }
            if column.scores is not None:
                ranks = best_first(column.prediction().ranking()).argsort()
                changes |= {"scores": column.scores[part], "ranks": ranks[part].tolist()}
            return column.having(**changes)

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
    def parts(self) -> list["Scene"]:
        """Any query, and then the text, both in this scene's view and under its rule."""
        if self.query is None:
            return [self]
        return [self.query.having(rule=self.rule, view=self.view), self]

    @property
    def quote(self) -> str:
        return "".join(self.words[each] + self.gaps[each] for each in self.shown).strip()

    @property
    def licence_notice(self) -> str:
        return self.restriction and f"This holds text of {self.source}. {self.restriction}"

    @property
    def warning(self) -> str:
        return self.content_warning and f"Content warning: {self.content_warning}"

    @property
    def remarks(self) -> list[str]:
        """What the runs say of the whole document. A selection leaves them out: they may quote."""
        columns = self.columns if self.selection is None else []
        return [f"{each.title}: {remark}" for each in columns for remark in each.remarks]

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
        """Return how each word is drawn. `stateOf` in evidence/model.js does the same."""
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


def _own_words(column: Column) -> Column:
    """Return a query's column. Where a run marks its own spans, those are the words it scored."""
    scores = column.scores if column.rule.kind == "given" else None
    return column.having(given=[position for position, score in enumerate(scores or ()) if score])


def _measured(
    column: Column,
    run: Run,
    dataset: Dataset,
    split: str,
    span: Range,
    rule: Rule | None,
    of_query: bool,
) -> Column:
    """Return the column with the split's counts at every step of the sliders, and under `rule`."""
    if of_query:
        curves = _query_curves(run, dataset, split, span)
    else:
        curves = current_metrics.curves(run, dataset, split, span)
        notices = current_metrics.notices(run, dataset, split, rule or run.record.rule)
        column = column.having(notices=notices)
    off_grid = (each for each in (rule, column.rule) if each and curves and not curves.at(each))
    if (counted := next(off_grid, None)) is None:
        return column.having(curves=curves)
    outcomes = current_metrics.outcomes(run, dataset, split, counted)
    parts = [each.query for each in outcomes if each.query] if of_query else outcomes
    counts = sum(each.hits or 0 for each in parts), sum(each.marked or 0 for each in parts)
    return column.having(curves=curves, off_grid=counts, off_grid_rule=counted)


@lru_cache(maxsize=64)
def _query_curves(run: Run, dataset: Dataset, split: str, span: Range) -> Curves | None:
    pairs = zip(*run.aligned(dataset, split), strict=True)
    queries = [(each.query_part, found.of_query()) for each, found in pairs if each.query_part]
    return Curves.of([each for each, _ in queries], [found for _, found in queries], span)


def widest(ranges: Iterable[Range]) -> Range:
    """Return the range that holds them all, which the threshold's slider spans."""
    lows, highs = zip(*(list(ranges) or [UNIT]), strict=True)
    return min(lows), max(highs)


def licence_notices(scenes: Iterable[Scene]) -> list[str]:
    return list(dict.fromkeys(scene.licence_notice for scene in scenes if scene.restriction))


@lru_cache(maxsize=512)
def word_details(document: Document) -> dict[int, str]:
    """Return, by position, the type and correction of each annotation that has any."""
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
