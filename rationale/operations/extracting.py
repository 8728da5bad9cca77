"""Turn texts that are in no dataset into a row for each phrase that a run marks."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rationale.data import words
from rationale.data.document import Document
from rationale.data.new_texts import TextColumns
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.operations.attention_targets import targeter
from rationale.operations.text_scoring import TORCH
from rationale.systems import kinds
from rationale.systems.system import Use
from rationale.training.observer import Observer
from rationale.wording import plural
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_COLUMNS = {"id": "string", "label": "string", "probability": "float", "phrase": "string"}
_COLUMNS |= {"start": "Int64", "end": "Int64", "score": "float"}


def extract(
    workspace: Workspace,
    run: Run,
    source: Any,
    columns: TextColumns,
    rule: Rule | None,
    observer: Observer,
) -> pd.DataFrame:
    """Return the phrases, under the run's own rule by default. A text with none keeps one row."""
    from rationale.training.device import memory_explained

    _check(workspace, run)
    task = run.record.task
    texts = columns.read(source, has_query=task.has_query)
    documents = {id: _document(id, given) for id, given in texts.items() if given[0].strip()}
    use = Use(targets=lambda recipe: targeter(workspace, recipe, observer.progress, cached=False))
    with TORCH, memory_explained():
        system = kinds.open_system(workspace, run, use)
        found = system.predict(list(documents.values()), observer.progress) if documents else []
    if cut := sum(each.unread is not None and bool(each.unread.any()) for each in found):
        observer.notice(f"The run read only a part of {plural(cut, 'text')}, and marks no more.")
    predictions, rows = {each.id: each for each in found}, []
    for id in texts:
        row: dict[str, Any] = {"id": id}
        prediction = predictions.get(id, Prediction(id=id))
        if prediction.probabilities and (label := prediction.label) is not None:
            row |= {"label": task.classes[label], "probability": prediction.probabilities[label]}
        phrases = _phrases(documents.get(id), prediction, rule or run.record.rule)
        rows += [row | each for each in phrases] or [row]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def _check(workspace: Workspace, run: Run) -> None:
    can = kinds.abilities(workspace, run)
    if can.why_not:
        raise RationaleError(can.why_not)
    if not can.word_scores:
        raise RationaleError(f"The run {run.id} scores no words. Explain it, and use that run.")
    if can.sends_text_to:
        raise RationaleError(
            f"The run {run.id} would send every text to {can.sends_text_to}. Choose a run whose "
            "model is on this machine."
        )


def _document(id: str, given: list[str]) -> Document:
    segments = [words.from_text(id, each) for each in given]
    return segments[0].with_segments(segments)


def _phrases(document: Document | None, found: Prediction, rule: Rule) -> Iterator[dict[str, Any]]:
    """Yield each marked phrase of the text as it was given, with its words' mean score."""
    if document is not None and found.scores is not None:
        for first, stop in rule.spans(found):
            start, end = document.word_starts[first], document.word_ends[stop - 1]
            score = found.scores[first:stop].mean(dtype=float)
            yield {"phrase": document.text[start:end], "start": start, "end": end, "score": score}
