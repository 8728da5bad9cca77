"""Filter, search and step through a split's documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.evaluation.finding import ORDERS, is_right
from rationale.reports.escaping import markdown
from rationale.ui.shell import Empty
from rationale.ui.widgets import url
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace

_PLACE = ("doc", "words")
_LISTED = 400  # documents around the current one; the browser is slow to draw a longer list


@dataclass(frozen=True)
class Position:
    ids: list[str]
    id: str

    @property
    def steps(self) -> list[int]:
        """The directions in which there is another document."""
        return [step for step in (-1, 1) if 0 <= self.ids.index(self.id) + step < len(self.ids)]

    def step(self, step: int) -> None:
        if step in self.steps:
            url.put(doc=self.ids[self.ids.index(self.id) + step], words=None)


def choose_documents(
    workspace: Workspace, judged: ScoredSplit, runs: Sequence[Run]
) -> dict[str, str]:
    """The ids that pass the sidebar's search and filter, in its order, each with a note."""
    dataset, split = judged.dataset, judged.dataset.split(judged.split)
    negative, positive = dataset.about.classes
    filters = {
        "all": "All documents",
        "positive": f"True label: {positive}",
        "negative": f"True label: {negative}",
        "wrong": "A run predicts the wrong label",
        "starred": "Starred",
    }
    scoring = [run for run in runs if run.record.has_word_scores and split.annotators][:2]
    orders = {"dataset": "As in the dataset"} | {
        name: order.title for name, order in ORDERS.items() if len(scoring) > order.needs_second
    }
    with st.sidebar:
        query = url.text("Search", "q", resets=_PLACE, placeholder="Words or an id")
        chosen = url.choose("Show", "show", filters, resets=_PLACE)
        order = url.choose("Order", "order", orders, resets=_PLACE, help="By the first run.")
    notes = dict.fromkeys(split.ids, "")
    if order in ORDERS:
        ranked = judged.ranked(ORDERS[order], scoring)
        notes = {id: f"{ORDERS[order].measure} {figure(key)}" for id, key in ranked.items()}
    if chosen == "all" and not query:
        return notes
    kept = _filtered(workspace, judged, runs, chosen) & _matching(dataset, judged.split, query)
    return {id: note for id, note in notes.items() if id in kept}


def figure(key: float) -> str:
    return str(key) if isinstance(key, int) else f"{100 * key:.1f}"


def _filtered(
    workspace: Workspace, judged: ScoredSplit, runs: Sequence[Run], chosen: str
) -> set[str]:
    split = judged.dataset.split(judged.split)
    if chosen in ("positive", "negative"):
        labels = zip(split.ids, split.labels, strict=True)
        return {id for id, label in labels if label == (chosen == "positive")}
    if chosen == "wrong":
        outcomes = (each for run in runs for each in judged.outcomes(run).values())
        return {each.id for each in outcomes if is_right(each) is False}
    if chosen == "starred":
        links = [note.link for note in workspace.notes.all() if note.starred]
        here = (judged.dataset.name, judged.split)
        return {link["doc"] for link in links if (link.get("dataset"), link.get("split")) == here}
    return set(split.ids)


@lru_cache(maxsize=16)
def _matching(dataset: Dataset, name: str, query: str) -> frozenset[str]:
    split, wanted = dataset.split(name), _plain(query)
    if not wanted:
        return frozenset(split.ids)
    texts = zip(split.ids, split.table["text"].to_pylist(), strict=True)
    return frozenset(id for id, text in texts if wanted in _plain(f"{id} {text}"))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def check_link(judged: ScoredSplit) -> None:
    wanted = url.get("doc")
    if wanted is not None and wanted not in judged.dataset.split(judged.split).positions:
        where = f"the {judged.split} split of {judged.dataset.about.title}"
        st.warning(markdown(f"The link names a document {wanted}, which is not in {where}."))
        url.put(doc=None, words=None)


def choose_position(documents: dict[str, str]) -> Position:
    """Draw the stepper into the current container."""
    wanted = url.get("doc")
    if wanted is not None and wanted not in documents:
        documents = {wanted: "outside the filter", **documents}
    if not documents:
        raise Empty("No document passes the search and the filter. Change them in the sidebar.")
    ids = list(documents)
    position = Position(ids, wanted if wanted in documents and wanted else ids[0])
    first = max(0, min(ids.index(position.id) - _LISTED // 2, len(ids) - _LISTED))
    titles = {
        id: " · ".join(filter(None, [f"{number} of {len(ids)}", id, documents[id]]))
        for number, id in enumerate(ids[first : first + _LISTED], start=first + 1)
    }
    for step, label, key in ((-1, "Previous", "←"), (1, "Next", "→")):
        st.button(
            f"{key} {label}" if step < 0 else f"{label} {key}",
            disabled=step not in position.steps,
            on_click=position.step,
            args=(step,),
        )
    url.choose("Document", "doc", titles, resets=("words",), label_visibility="collapsed")
    url.put(doc=position.id)
    return position
