"""A scene: one document with the runs beside it. The screen, notes and every export draw it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any, Literal

from rationale.data.dataset import About, Dataset
from rationale.data.document import Document, Marks
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.curves import UNIT, Curves, Range
from rationale.evaluation.rules import Rule
from rationale.sana import targets
from rationale.viewer.column import Column, Copyable, positions
from rationale.viewer.segment import Segment
from rationale.workspace import current_metrics
from rationale.workspace.formats import scenes
from rationale.workspace.run import Run
from rationale.workspace.stored import Stored

View = Literal["lanes", "text", "scores", "table"]

LANES_FROM = 3  # runs; with fewer, columns of text are wide enough to read
TARGET_NAME = "Supervision target, not human evidence"


class Scene(Stored, Copyable):
    """Notes store it as JSON, and the browser reads that same JSON."""

    id: str
    source: str  # such as "FCE, dev"
    split: str | None = None
    credit: str = ""
    restriction: str = ""  # the licence, if it forbids passing the text on
    content_warning: str = ""
    label: int | None = None
    label_name: str | None = None
    evidence_name: str
    segments: list[Segment]  # the text, and then any query
    rule: Rule | None = None  # one for all runs; None leaves each its own
    view: View = "text"
    selection: tuple[int, int] | None = None  # the text's first word, and the one after the last

    @classmethod
    def upgrade(cls, content: dict[str, Any]) -> dict[str, Any]:
        return scenes.upgrade(content)

    @classmethod
    def of_text(
        cls, document: Document, about: About, columns: Sequence[list[Column]] = ()
    ) -> "Scene":
        """Return a scene of any document. `columns` has a list for each segment, or is empty."""
        corrected = any(part.corrected is not None for part in document.segments)
        return cls(
            id=document.id,
            source=about.title,
            credit=about.credit,
            restriction=about.licence if about.restricted else "",
            content_warning=about.content_warning,
            label=document.label,
            label_name=None if document.label is None else about.classes[document.label],
            evidence_name="Evidence, corrected" if corrected else about.evidence_name,
            view="lanes" if columns and len(columns[0]) >= LANES_FROM else "text",
            segments=[
                Segment.of(part, about.query_name if n else "", columns[n] if columns else [])
                for n, part in enumerate(document.segments)
            ],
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
        columns = [
            Column.of_runs(runs, predictions, segment, about, label)
            for segment in range(len(document.segments))
        ]
        scene = cls.of_text(document, about, columns)
        targeted = [each for each in predictions if targets.TARGET in each.arrays]
        if document.evidence is not None or not targeted:
            return scene
        # Without evidence, the first run's supervision target takes its place.
        target = positions(targets.marked(targeted[0].arrays[targets.TARGET]))
        return scene.with_text(scene.text.having(target=target)).having(evidence_name=TARGET_NAME)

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
        ranges = [run.record.score_range for run in runs] or [UNIT]
        span = min(low for low, _ in ranges), max(high for _, high in ranges)
        for number, segment in enumerate(scene.segments):
            segment.columns[:] = [
                # The split's metrics are of each document's own row, and not of one class's.
                column
                if label is not None and column.scores_for
                else column.having(**_measured(run, dataset, split, number, span, rule))
                for run, column in zip(runs, segment.columns, strict=True)
            ]
        return scene.having(source=f"{dataset.about.title}, {split}", split=split, rule=rule)

    @property
    def text(self) -> Segment:
        return self.segments[0]

    @property
    def columns(self) -> list[Column]:
        return self.text.columns

    def with_text(self, text: Segment) -> "Scene":
        return self.having(segments=[text, *self.segments[1:]])

    def with_evidence(self, name: str, marks: Iterable[Marks | None], **changes: object) -> "Scene":
        """Return the scene with other marks as each segment's evidence, and no target."""
        segments = [
            segment.having(evidence=positions(own), target=None, **changes)
            for segment, own in zip_longest(self.segments, marks)
        ]
        return self.having(segments=segments, evidence_name=name)

    @property
    def shown(self) -> range:
        """The text's selected words, or all."""
        length = len(self.text.words)
        start, stop = self.selection or (0, length)
        if not 0 <= start < stop <= length:
            raise RationaleError(
                f"{self.id} has words 1 to {length}, so {start + 1} to {stop} cannot be selected."
            )
        return range(start, stop)

    @property
    def passages(self) -> list[tuple[Segment, range]]:
        """Any query and then the text, as a figure has them, each with the words that it shows."""
        queries = [(each, range(len(each.words))) for each in self.segments[1:]]
        return [*queries, (self.text, self.shown)]

    def excerpt(self) -> "Scene":
        """Return the selected words alone, to be marked as they are in the whole document."""
        return self.with_text(self.text.cut(self.shown)).having(selection=None)

    @property
    def quote(self) -> str:
        return self.text.quote(self.shown)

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


def _measured(
    run: Run, dataset: Dataset, split: str, segment: int, span: Range, rule: Rule | None
) -> dict[str, object]:
    """Return a column's counts of the split at every step of the sliders, and under `rule`."""
    curves = _curves(run, dataset, split, segment, span)
    notices = current_metrics.notices(run, dataset, split, rule)
    fields: dict[str, object] = {"curves": curves, "notices": notices}

    def counts(under: Rule | None) -> tuple[int, int]:
        outcomes = current_metrics.outcomes(run, dataset, split, under)
        parts = [each.query for each in outcomes if each.query] if segment else outcomes
        return sum(each.hits or 0 for each in parts), sum(each.marked or 0 for each in parts)

    if current_metrics.is_tuned_on(run.record, split):
        can_hold_out = current_metrics.held_out_rules(run, dataset, split)
        fields |= {"tuned_on_split": True, "held_out": counts(None) if can_hold_out else None}
    for counted in filter(None, [rule, run.record.rule]):
        if curves and not curves.at(counted):
            return fields | {"off_grid": counts(counted), "off_grid_rule": counted}
    return fields


@lru_cache(maxsize=64)
def _curves(run: Run, dataset: Dataset, split: str, segment: int, span: Range) -> Curves | None:
    if segment == 0:  # a run stores the text's
        return current_metrics.curves(run, dataset, split, span)
    pairs = zip(*run.aligned(dataset, split), strict=True)
    having = [(each, found) for each, found in pairs if len(each.segments) > segment]
    documents = [each.segments[segment] for each, _ in having]
    return Curves.of(documents, [found.segments[segment] for _, found in having], span)


def licence_notices(scenes: Iterable[Scene]) -> list[str]:
    return list(dict.fromkeys(scene.licence_notice for scene in scenes if scene.restriction))
