"""The forms that start an explainer, or FRESH's second classifier."""

from collections.abc import Callable

import streamlit as st

from rationale.jobs.queue import Queue
from rationale.jobs.requests import Explain, Fresh
from rationale.models.options import options_of
from rationale.models.recipe import Recipe
from rationale.models.variants import VARIANTS
from rationale.operations import fresh
from rationale.operations.explaining import has_model
from rationale.operations.text_scoring import scorable
from rationale.reports import groups
from rationale.systems.explainer_methods import METHODS, Attribution
from rationale.ui.shell import Empty
from rationale.ui.widgets import forms, sidebar
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_SECOND_CLASSIFIERS = ("roberta", "bigru", "bert", "longformer")


def _titles(workspace: Workspace, dataset: str, usable: Callable[[Run], bool]) -> dict[str, str]:
    runs = filter(usable, workspace.runs.of(dataset))
    return {run.id: f"{groups.title(run)}, seed {run.record.seed}" for run in runs}


def choose_model(workspace: Workspace, dataset: str) -> str | None:
    titles = _titles(
        workspace, dataset, lambda run: has_model(workspace, run) and not run.record.explains
    )
    return st.selectbox(
        "Model",
        list(titles),
        None,
        format_func=lambda id: titles.get(id, id),
        accept_new_options=True,
        placeholder="A run, or type a classifier's hub id or folder",
    )


def explain(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace)
    first, second, third = st.columns(3)
    with first:
        model = choose_model(workspace, dataset.name)
    method = second.selectbox("Method", list(METHODS), format_func=METHODS.__getitem__)
    split = third.selectbox(
        "Split", [name for name in ("dev", "test", "train") if name in dataset.splits]
    )
    with st.expander("Options"):
        options = forms.ask(options_of(Attribution()), "attribution")
        positive = st.text_input(
            "A hub classifier's label for class 1",
            placeholder="Found by its name, or else the second of two",
        )
    st.caption(
        "Documents are explained whole. Integrated gradients reads each one about three times a "
        "step, and occlusion once for each hidden stretch, so on a CPU start with a few documents."
    )
    if st.button("Explain", type="primary", disabled=not model) and model:
        Queue(workspace).submit(
            Explain(
                source=model,
                dataset=dataset.name,
                method=method,
                split=split,
                positive=positive.strip() or None,
                options=options,
            )
        )


def full_fresh(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace)
    titles = _titles(
        workspace, dataset.name, lambda run: run.record.has_word_scores and scorable(workspace, run)
    )
    if not titles:
        raise Empty("This needs a run that scores words and holds its weights. Train one first.")
    st.caption(
        "A second classifier is trained and tested on a run's rationale alone. Its accuracy, in "
        "Results, is how much of the label those words carry."
    )
    first, second, third, fourth = st.columns([3, 2, 2, 2])
    id = first.selectbox("Rationale of", list(titles), format_func=titles.__getitem__)
    share = second.slider("Words kept (%)", 1, 100, 20) / 100
    contiguous = (
        third.segmented_control("Shape", ["Top k", "Contiguous"], default="Top k", required=True)
        == "Contiguous"
    )
    variant = fourth.selectbox(
        "Second classifier", _SECOND_CLASSIFIERS, format_func=lambda name: VARIANTS[name].title
    )
    if st.button("Start training", type="primary"):
        recipe = Recipe.make(dataset=dataset.name, variant=variant)
        fresh.check(workspace, workspace.runs.open(id), recipe, share)
        Queue(workspace).submit(
            Fresh(extractor=id, classifier=recipe, share=share, contiguous=contiguous)
        )
