"""Show how a model fits a dataset, and let the user say what the names do not settle."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rationale.data.class_matching import LabelMatcher
from rationale.data.dataset import About
from rationale.reports.escaping import markdown
from rationale.systems import hub_runs
from rationale.systems.class_matching import Matching, settled_order
from rationale.ui.widgets import url

_ORDERS = {None: "", True: "text", False: "query"}  # `text_first`, as the address spells it


@st.cache_data(ttl=60, show_spinner="Reading the model's labels")
def hub_labels(source: str) -> list[str]:
    """Return a Hugging Face classifier's labels, or none if the source is something else."""
    return (source and hub_runs.labels_of(source)) or []


def ask(about: About, labels: Sequence[str], order: bool | None = None) -> dict[str, Any] | None:
    """Return an action's `labels` and `text_first`, or None while one is still to be chosen.

    Of two classes, only the second needs a label. `order` is `text_first` if nothing settles it.
    """
    if not labels:
        return {}
    task = about.task
    proposed = dict(zip(LabelMatcher(task.classes).match(labels), labels, strict=True))
    titles = {"": "Choose a label", **{label: label for label in labels}}
    chosen = {}
    with st.container(horizontal=True):
        for number, name in list(enumerate(task.classes))[1 if task.has_two_classes else 0 :]:
            question, default = markdown(f"The model's label for “{name}”"), proposed.get(number)
            chosen[name] = url.choose(question, f"label.{name}", titles, default=default, width=240)
        text_first = ask_order(about, labels, order) if task.has_query else False
    if text_first is None or not all(chosen.values()):
        st.caption("The model's own names do not settle this. Choose above.")
        return None
    Matching(labels=chosen).find(task, labels, "the model")  # refuses a label that is given twice
    return {"positive": None, "labels": chosen, "text_first": text_first}


def ask_order(about: About, labels: Sequence[str], order: bool | None = None) -> bool | None:
    """Return whether the model reads the text before the query, or None until that is chosen."""
    settled = settled_order(about, labels)
    first = url.choose(
        "The model reads first",
        "label.-first",
        {"": "Choose one", "text": "The text", "query": f"The {about.query_name.lower()}"},
        default=_ORDERS[order if settled is None else settled],
        width=240,
        help="As it was trained. An inference model reads the premise first.",
    )
    return first == "text" if first else None
