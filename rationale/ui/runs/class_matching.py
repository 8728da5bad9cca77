"""Show which of a model's labels stands for each class, and let the user change it."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from rationale.data.task import Task
from rationale.errors import RationaleError
from rationale.reports.escaping import markdown
from rationale.systems import hub_runs
from rationale.systems.class_matching import Matching
from rationale.ui.widgets import url


@st.cache_data(ttl=60, show_spinner="Reading the model's labels")
def hub_labels(source: str) -> list[str]:
    """Return a Hugging Face classifier's labels, or none if the source is something else."""
    return (source and hub_runs.labels_of(source)) or []


def ask(task: Task, labels: Sequence[str]) -> dict[str, str] | None:
    """Return the model's label by class, or None while one is still to be chosen.

    Of two classes, only the second needs a label. Nothing is guessed from the labels' order.
    """
    if not labels:
        return {}
    classes = task.classes[1:] if task.has_two_classes else task.classes
    proposed: dict[str, str] = {}
    guesses: list[str] = []
    with suppress(RationaleError):  # the names do not settle it, so the user does
        found = Matching(notice=guesses.append).find(task, labels, "")
        proposed = dict(zip(classes, found, strict=True))
    titles = {"": "Choose a label", **{label: label for label in labels}}
    chosen = {}
    with st.container(horizontal=True):
        for name in classes:
            question = markdown(f"The model's label for “{name}”")
            default = "" if guesses else proposed.get(name)
            chosen[name] = url.choose(question, f"label.{name}", titles, default=default, width=260)
    if not all(chosen.values()):
        st.caption("The model names its labels in its own way. Say which is which.")
        return None
    Matching(labels=chosen).find(task, labels, "the model")  # refuses a label that is given twice
    return chosen
