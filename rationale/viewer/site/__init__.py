"""A whole split with some runs as one HTML file, which needs neither Python nor a network.

The file holds two compressed blocks: the scenes as JSON, and all scores as 32-bit numbers.
split.js reads them, and hands one scene at a time to the app's own evidence view.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from datetime import date
from html import escape
from pathlib import Path
from typing import Any

from rationale.analysis.analysed import Analysed
from rationale.data.dataset import Dataset
from rationale.data.prediction import Prediction, Scores
from rationale.errors import RationaleError
from rationale.evaluation.finding import ORDERS
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.rules import Rule
from rationale.reports.analysed import analysis
from rationale.viewer.column import Column, Scale
from rationale.viewer.exports import findings, html
from rationale.viewer.scene import Scene
from rationale.workspace import current_metrics
from rationale.workspace.notes import Note
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace

MAX_SCORES = 20_000_000  # words times rows of scores; that makes a file of about 100 MB

_FOLDER = Path(__file__).parent
_NEED_NO_RULE = ("map", "query_map", "document_f1", "document_accuracy")
# What differs from one document's scene to the next, apart from the scores.
_OF_A_SCENE = {"id", "label", "label_name", "evidence_name"}
_OF_A_SEGMENT = {"words", "gaps", "sentence_starts", "evidence", "target", "details"}
_OF_A_COLUMN = {"probabilities", "predicted", "scores_for", "unread", "given", "remarks"}


def notes_on(workspace: Workspace, dataset: Dataset, split: str) -> list[Note]:
    """Return the notes on the documents of a split."""
    return [
        note
        for note in workspace.notes.shown()
        if note.link.get("dataset") in (dataset.id, dataset.name)
        and note.link.get("split") == split
        and note.link.get("doc") in dataset.split(split).positions
    ]


def page(
    dataset: Dataset,
    split: str,
    runs: Sequence[Run],
    rule: Rule | None = None,
    notes: Sequence[Note] = (),
) -> str:
    """Return the whole file. It opens under `rule`, or else under each run's own."""
    documents = dataset.split(split)
    words = sum(size for size, _ in documents.sizes())
    rows = sum(_rows(run, split) for run in runs)
    if words * max(1, rows) > MAX_SCORES:
        raise RationaleError(
            f"A site holds at most {MAX_SCORES:,} scores. The {split} split of {dataset.name} has "
            f"{words:,} words, and these runs give each {rows} scores. Choose fewer runs, or a "
            "smaller split."
        )
    example = max(documents, key=lambda each: len(each.segments))
    shared = Scene.of(dataset, split, example.id, runs).having(rule=rule)
    scores, scenes = _ScoreBlock(), []
    for document in documents:
        predictions = [run.prediction(split, document) for run in runs]
        scene = Scene.of_predictions(document, dataset.about, runs, predictions)
        scenes.append(_particular(scene, predictions, scores))
    content = {
        "shared": shared.model_dump(mode="json"),
        "documents": scenes,
        "classes": dataset.classes,
        "orders": _orders(ScoredSplit(dataset, split), runs),
        "notes": list(map(_note, notes)),
    }
    about = dataset.about
    facts = [about.description, about.credit and f"Data: {about.credit}.", about.licence]
    facts.append(f"Written by Rationale on {date.today()}.")
    scored = Analysed(dataset, split, rule, tuple(runs))
    is_measurable = runs and scored.documents and all(map(scored.can_mark, runs))
    found = findings.for_site(analysis(scored)) if is_measurable else ""
    body = (
        f"<header><h1>{escape(shared.source)}</h1>"
        "<p>Does a model look at the words that were marked as evidence?</p></header>"
        '<div id="site"><noscript>This page needs JavaScript. Open it in a web browser.</noscript>'
        f"</div><footer>{escape(' '.join(filter(None, facts)))}</footer>"
        f'<template id="findings">{found}</template>'
        f'<template id="metrics">{_metrics(dataset, split, runs, shared.columns)}</template>'
        f"{_block('scenes', json.dumps(content).encode())}"
        + _block("scores", b"".join(scores.starts))
    )
    return html.page(shared.source, [shared], body, _FOLDER / "site.js", _FOLDER / "site.css")


def _rows(run: Run, split: str) -> int:
    """Return how many scores a run gives a word: one, or one for each class."""
    found = next(
        (each for each in run.predictions(split).values() if each.scores is not None), None
    )
    return 1 if found is None or found.class_scores is None else len(found.class_scores)


class _ScoreBlock:
    """Rows of scores, one after another. A row that is added twice is kept once."""

    def __init__(self) -> None:
        self.starts: dict[bytes, int] = {}
        self._length = 0

    def add(self, row: Scores, column: Column) -> dict[str, Any]:
        """Return the position of the row's first score, and how the row is shaded."""
        packed, scale = row.astype("<f4").tobytes(), Scale.of(row, column.score_range)
        if packed not in self.starts:
            self.starts[packed] = self._length
            self._length += len(row)
        return {"start": self.starts[packed], "shading": scale.model_dump()}

    def packed(self, column: Column, prediction: Prediction) -> dict[str, Any]:
        """Return what sets a column apart from the shared one, with rows in place of scores."""
        own, by_class = prediction.scores, prediction.class_scores
        return column.model_dump(mode="json", include=_OF_A_COLUMN) | {
            "row": None if own is None else self.add(own, column),
            "class_rows": None if by_class is None else [self.add(row, column) for row in by_class],
        }


def _particular(scene: Scene, found: Sequence[Prediction], scores: _ScoreBlock) -> dict[str, Any]:
    """Return what sets a scene apart from the shared one."""
    segments = [each.model_dump(mode="json", include=_OF_A_SEGMENT) for each in scene.segments]
    for number, segment in enumerate(scene.segments):
        parts = [each.segments[number] for each in found]
        segments[number]["columns"] = list(map(scores.packed, segment.columns, parts))
    return scene.model_dump(mode="json", include=_OF_A_SCENE) | {"segments": segments}


def _metrics(dataset: Dataset, split: str, runs: Sequence[Run], columns: Sequence[Column]) -> str:
    """Return a table of the metrics that need no cut-off. The runs' headers have the others."""
    measured = [current_metrics.measure(run, dataset, split, needed=()) for run in runs]
    names = [name for name in _NEED_NO_RULE if any(m.get(name) is not None for m in measured)]
    heads = (_heading(METRICS[name].title, METRICS[name].explanation) for name in names)
    rows = [_heading("Run", f"In percent, over the {split} split.") + "".join(heads)]
    for column, own in zip(columns, measured, strict=True):
        values = (
            "–" if (value := own.get(name)) is None else f"{100 * value:.1f}" for name in names
        )
        facts = " ".join([column.about, f"({column.subtitle})", *column.notices])
        rows.append(_heading(column.title, facts) + "".join(f"<td>{each}</td>" for each in values))
    return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>" if names else ""


def _heading(title: str, explanation: str) -> str:
    return f"<th>{escape(title)}<small>{escape(explanation)}</small></th>"


def _orders(scored: ScoredSplit, runs: Sequence[Run]) -> dict[str, dict[str, Any]]:
    """Return each order's documents with their values. The page redoes those that need a rule."""
    annotated = scored.dataset.split(scored.split).annotators
    pair = [run for run in runs if run.record.has_word_scores and annotated][:2]
    return {
        name: {
            "title": order.title,
            "measure": order.measure,
            "runs": [runs.index(each) for each in pair],
            "ranked": list(scored.ranked(order, pair).items()),
        }
        for name, order in ORDERS.items()
        if len(pair) > order.needs_second
    }


def _note(note: Note) -> dict[str, Any]:
    return {
        "doc": note.link["doc"],
        "words": note.link.get("words"),
        "remark": note.remark,
        "tag": note.tag,
        "starred": note.starred,
        "day": f"{note.created.astimezone():%Y-%m-%d}",
    }


def _block(name: str, content: bytes) -> str:
    packed = base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()
    return f'<script id="{name}" type="application/gzip">{packed}</script>'
