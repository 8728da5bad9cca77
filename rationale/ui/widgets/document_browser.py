"""Search, filter, order and step through a split's documents."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

import streamlit as st

from rationale.data.dataset import Dataset, Split
from rationale.evaluation.finding import ORDERS, VERDICT_ORDERS, Order
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty
from rationale.ui.widgets import url
from rationale.viewer import site
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace

LIST_ORDER = "error"
NONE_PASSES = "No document passes the search and the filter. Change them in the sidebar."
_PLACE = ("doc", "words", "from")
_LISTED = 400  # documents around the current one; the browser is slow to draw a longer list
_SEARCHED_FOR_EVIDENCE = 50
UNPREDICTED = "none"


class Position(NamedTuple):
    id: str  # of the open document
    titles: dict[str, str]  # of the documents around it, by id

    @property
    def neighbours(self) -> dict[int, str]:
        """The ids of the previous and the next document, by the step that leads there."""
        ids = list(self.titles)
        index = ids.index(self.id)
        return {step: ids[index + step] for step in (-1, 1) if 0 <= index + step < len(ids)}


def choose_documents(
    workspace: Workspace, scored: ScoredSplit, runs: Sequence[Run], *, listed: bool = False
) -> dict[str, str]:
    """Return the ids that pass the sidebar's search and filters, in order, each with a note.

    If they are to be `listed`, the order is chosen above the list, and no document is opened.
    """
    dataset, split = scored.dataset, scored.dataset.split(scored.split)
    if (wanted := url.get("doc")) is not None and wanted not in split.positions:
        where = f"the {scored.split} split of {dataset.about.title}"
        st.warning(markdown(f"The link names a document {wanted}, which is not in {where}."))
        url.put(doc=None, words=None)
    filters = {"all": "All documents"}
    if dataset.task.has_two_classes:
        negative, positive = dataset.classes
        filters |= {"positive": f"True label: {positive}", "negative": f"True label: {negative}"}
    filters |= {
        "wrong": "A run predicts the wrong label",
        "remarks": "A run has remarks",
        "corrected": "Corrected",
        "starred": "Starred",
    }
    sampled = [each for run in runs if len(each := run.predictions(scored.split)) < len(split)]
    shared = set(sampled[0]).intersection(*sampled) if sampled else set()
    if shared:  # then it is the first filter, and so the default
        filters = {"scored": "Scored by every run", **filters}
    orders = _orders(split, runs)
    titles = {"dataset": "As in the dataset"} | {name: each.title for name, each in orders.items()}
    with st.sidebar:
        search = url.text("Search", "q", resets=_PLACE, placeholder="Words or an id")
        chosen = url.choose("Show", "show", filters, resets=_PLACE)
        by_class = _choose_classes(scored, runs)
    choose_order = partial(url.choose, "Order", "order", titles, resets=_PLACE)
    if listed:
        name = choose_order(default=LIST_ORDER, label_visibility="collapsed", width=260)
    else:
        with st.sidebar:
            name = choose_order(help="By the first run.")
    notes = dict.fromkeys(split.ids, "")
    if order := orders.get(name):
        ranked = scored.ranked(order, ranking_runs(name, runs))
        notes = {id: f"{order.measure} {figure(key)}" for id, key in ranked.items()}
    if name in VERDICT_ORDERS:  # documents without a label or a prediction come last
        notes |= {id: "" for id in split.ids if id not in notes}
    if chosen == "all" and not search and by_class is None:
        if not (order or listed or url.get("doc")):
            url.assume(doc=_opening(scored, runs))
        return notes
    kept = shared if chosen == "scored" else _filtered(workspace, scored, runs, chosen)
    kept &= _matching(dataset, scored.split, search) & (kept if by_class is None else by_class)
    return {id: note for id, note in notes.items() if id in kept}


def ranking_runs(order: str | None, runs: Sequence[Run]) -> Sequence[Run]:
    """Return the run, or the pair, by which an order ranks the documents."""
    if order not in ORDERS:
        return runs[:1]
    return [run for run in runs if run.record.has_word_scores][: 1 + ORDERS[order].needs_second]


def _orders(split: Split, runs: Sequence[Run]) -> dict[str, Order]:
    """Return the orders that these runs and this split's evidence allow."""
    return (VERDICT_ORDERS if runs else {}) | {
        name: order
        for name, order in ORDERS.items()
        if len(ranking_runs(name, runs)) > order.needs_second
        and (split.annotators or order.key is None)
    }


def _opening(scored: ScoredSplit, runs: Sequence[Run]) -> str:
    """Return the first document that has evidence, if possible one that no run labels wrongly."""
    split = scored.dataset.split(scored.split)
    sizes = islice(zip(split.ids, split.sizes(), strict=True), _SEARCHED_FOR_EVIDENCE)

    def is_right(id: str) -> bool:
        document = split.find(id)
        predicted = {run.prediction(scored.split, document).label for run in runs}
        return predicted <= {None, document.label}

    ids = [id for id, (_, evidence) in sizes if evidence] or split.ids[:1]
    return next(filter(is_right, ids), ids[0])


def _choose_classes(scored: ScoredSplit, runs: Sequence[Run]) -> set[str] | None:
    """Return the ids of the chosen true and predicted class, or None if neither is chosen."""
    dataset, split = scored.dataset, scored.dataset.split(scored.split)
    if dataset.task.has_two_classes and not (url.get("true") or url.get("predicted")):
        return None  # "Show" covers them, until a confusion matrix leads here
    classes = {"": "Any"} | {str(label): name for label, name in enumerate(dataset.classes)}
    true, predicted = url.choose("True class", "true", classes, resets=_PLACE), ""
    if runs:
        offered = classes | {UNPREDICTED: "No prediction"}
        predicted = url.choose(
            "Predicted class", "predicted", offered, resets=_PLACE, help="By the first run."
        )
    if not true and not predicted:
        return None
    labels = zip(split.ids, split.labels, strict=True)
    kept = {id for id, label in labels if true in ("", str(label))}
    if not predicted:
        return kept
    wanted = None if predicted == UNPREDICTED else int(predicted)
    return kept & {id for id, each in scored.outcomes(runs[0]).items() if each.predicted == wanted}


def figure(key: float) -> str:
    return str(key) if isinstance(key, int) else f"{100 * key:.1f}"


def _filtered(
    workspace: Workspace, scored: ScoredSplit, runs: Sequence[Run], chosen: str
) -> set[str]:
    split = scored.dataset.split(scored.split)
    if chosen in ("positive", "negative"):
        labels = zip(split.ids, split.labels, strict=True)
        return {id for id, label in labels if label == (chosen == "positive")}
    if chosen == "wrong":
        outcomes = (each for run in runs for each in scored.outcomes(run).values())
        return {each.id for each in outcomes if each.is_right is False}
    if chosen == "remarks":
        predictions = (each for run in runs for each in run.predictions(scored.split).values())
        return {each.id for each in predictions if each.remarks}
    if chosen == "corrected":
        return set(split.corrected)
    if chosen == "starred":
        notes = site.notes_on(workspace, scored.dataset, scored.split)
        return {note.link["doc"] for note in notes if note.starred}
    return set(split.ids)


@lru_cache(maxsize=16)
def _matching(dataset: Dataset, name: str, search: str) -> frozenset[str]:
    split, wanted = dataset.split(name), _plain(search)
    if not wanted:
        return frozenset(split.ids)
    texts = split.table["text"].to_pylist()
    if dataset.task.has_query:
        texts = [f"{each.query or ''} {each.text}" for each in split]
    pairs = zip(split.ids, texts, strict=True)
    return frozenset(id for id, text in pairs if wanted in _plain(f"{id} {text}"))


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def locate(documents: dict[str, str]) -> Position:
    """Return where the URL's document, or else the first, stands among these."""
    wanted = url.get("doc")
    if wanted is not None and wanted not in documents:
        documents = {wanted: "outside the filter", **documents}
    if not documents:
        raise Empty(NONE_PASSES)
    ids = list(documents)
    url.assume(doc=(current := wanted or ids[0]))
    first = max(0, min(ids.index(current) - _LISTED // 2, len(ids) - _LISTED))
    titles = {
        id: " · ".join(filter(None, [f"{number} of {len(ids)}", id, documents[id]]))
        for number, id in enumerate(ids[first : first + _LISTED], start=first + 1)
    }
    return Position(current, titles)


def choose_position(documents: dict[str, str]) -> Position:
    """Draw the buttons and the list that lead to a document, and return which one is open."""
    position = locate(documents)
    for step, label in ((-1, "← Previous"), (1, "Next →")):
        to = position.neighbours.get(step)
        st.button(label, disabled=to is None, on_click=url.put, kwargs={"doc": to, "words": None})
    url.choose("Document", "doc", position.titles, resets=("words",), label_visibility="collapsed")
    return position
