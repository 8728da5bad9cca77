"""List short texts, one to a line, in the runs' colours. Each leads to its document."""

from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import Any

import streamlit as st

from rationale import viewer
from rationale.data.dataset import Dataset, Split
from rationale.ui.messages import Empty
from rationale.ui.widgets import component, document_browser, url
from rationale.viewer.scene import Scene
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace

_VIEW = Path(viewer.__file__).with_name("text_list")
_LINES = 30
_SHORT = 40  # words in the median text, which then fits a line or two
_SAMPLED = 200  # documents whose lengths decide it
_OF_A_DOCUMENT = ("doc", "words", "tour", "correct", "annotator")


def suits(dataset: Dataset) -> bool:
    sizes = chain.from_iterable(split.sizes() for split in dataset.splits.values())
    return median(words for words, _ in islice(sizes, _SAMPLED)) <= _SHORT


def is_wanted(split: Split) -> bool:
    """Return whether no document is asked for. One page of texts is listed only on request."""
    is_offered = len(split) > _LINES or url.get("list")
    return bool(is_offered) and not any(map(url.get, _OF_A_DOCUMENT))


def offer() -> None:
    st.button("List", on_click=lambda: url.put(**dict.fromkeys(_OF_A_DOCUMENT), list="1"))


def show(workspace: Workspace, scored: ScoredSplit, runs: Sequence[Run]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        notes = document_browser.choose_documents(workspace, scored, runs, listed=True)
        if not notes:
            raise Empty(document_browser.NONE_PASSES)
        pages = {
            str(n + 1): f"{n + 1} to {min(n + _LINES, len(notes))} of {len(notes)}"
            for n in range(0, len(notes), _LINES)
        }
        first = int(url.choose("Texts", "from", pages, label_visibility="collapsed", width=190))
        for label, to in (("← Previous", str(first - _LINES)), ("Next →", str(first + _LINES))):
            st.button(label, disabled=to not in pages, on_click=url.put, kwargs={"from": to})
        st.caption(f"Cut-off: {scored.rule or 'each run’s own'}. Click a text to open it.")
    order = url.get("order") or document_browser.LIST_ORDER
    shown = document_browser.ranking_runs(order, runs)
    ids = list(notes)[first - 1 :][:_LINES]
    rows = [_row(scored, shown, id) | {"note": notes[id]} for id in ids]
    component.mount(
        _VIEW, key="list", data=rows, on_change=lambda row: url.put(doc=row["id"], order=order)
    )


def _row(scored: ScoredSplit, runs: Sequence[Run], id: str) -> dict[str, Any]:
    """Return a document as each run marks it or, without runs, with its evidence."""
    document = scored.dataset.split(scored.split).find(id)
    predictions = [run.prediction(scored.split, document) for run in runs]
    scene = Scene.of_predictions(document, scored.dataset.about, runs, predictions)
    segments = scene.segments[::-1]  # any query first
    cells = [
        {
            "title": column.title,
            "verdict": column.verdict,
            "wrong": scene.label is not None and column.predicted not in (None, scene.label),
            "states": [each.states(each.columns[n], scored.rule) for each in segments],
        }
        for n, column in enumerate(scene.columns)
    ]
    alone = {"title": "Text", "states": [each.evidence_states() for each in segments]}
    words = [each.spaced_words for each in reversed(document.segments)]
    return {"id": id, "label": scene.label_name, "words": words, "cells": cells or [alone]}
