"""The forms that start explainers, or FRESH's second classifier."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.jobs.requests import Explain, Fresh
from rationale.models.recipe import Recipe
from rationale.models.variants import VARIANTS
from rationale.operations import explaining, fresh
from rationale.operations.machine import Machine
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems.explainer_methods import EXPLAINERS, options_for
from rationale.systems.wording import duration
from rationale.ui.messages import Empty
from rationale.ui.runs import class_matching, device
from rationale.ui.widgets import forms, queue, sidebar, url
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_SECOND_CLASSIFIERS = ("roberta", "bigru", "bert", "longformer")
_SAMPLE = 20  # documents, unless the reader asks for more


def _titles(workspace: Workspace, dataset: str, usable: Callable[[Run], bool]) -> dict[str, str]:
    return groups.titles(filter(usable, workspace.runs.of(dataset)))


def choose_model(workspace: Workspace, dataset: str) -> str | None:
    """Return a run's id, or the classifier that the reader typed, or None until there is one."""
    titles = _titles(workspace, dataset, partial(explaining.explainable, workspace))
    chosen = url.choose(
        "Model",
        "model",
        titles or {"": "Type a Hugging Face id"},
        resets=("label.",),
        accept_new_options=True,
        help="One of this dataset's runs. Or type a classifier's Hugging Face id or folder.",
    )
    return chosen.strip() or None


def show_explainers(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace, shows_text=False)
    split = sidebar.choose_split([name for name, each in dataset.splits.items() if each])
    first, second, third = st.columns([3, 3, 2])
    with first:
        model = choose_model(workspace, dataset.id)
    with second:
        offered = explaining.methods_for(workspace, model or "")
        titles = {name: EXPLAINERS[name].title for name in offered}
        methods = url.several("Methods", "methods", titles, default=offered[:1], wrap=True)
    with third:
        total = len(dataset.split(split))
        size = url.number(
            f"Documents, of {total:,}",
            "documents",
            min(_SAMPLE, total),
            min_value=1,
            max_value=total,
            help="Fewer than all are a fixed sample across the classes, the same for every run.",
        )
    lines = [f"**{titles[name]}**: {markdown(EXPLAINERS[name].summary)}" for name in methods]
    st.caption("  \n".join(lines) or "Choose one method or several. Each becomes a run.")
    hub_labels = class_matching.hub_labels(model) if model and model not in workspace.runs else []
    fit = class_matching.ask(dataset.about, hub_labels)
    measuring = "Measure faithfulness too: does the prediction depend on the marked words?"
    faithfulness = url.flag(measuring, "faithfulness", widget=st.checkbox)
    with url.section("Options", "options"):
        values = forms.ask(
            [each for each in options_for(*methods) if each.name != "sample_size"], "set"
        )
    values["sample_size"] = size if size < total else 0
    if not model or not methods or fit is None:
        st.button("Explain", type="primary", disabled=True)
        return
    tasks = []
    for method in methods:
        options = {each.name: values.get(each.name, each.default) for each in options_for(method)}
        explaining.check(workspace, model, dataset, method, options)
        tasks.append(
            Explain(
                source=model,
                dataset=dataset.id,
                method=method,
                split=split,
                options=options,
                faithfulness=faithfulness,
                **fit,
            )
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Explain", type="primary"):
            queue.submit(workspace, *tasks)
        device.show_estimate(partial(_estimate, workspace, dataset, split, tasks))


def _estimate(
    workspace: Workspace, dataset: Dataset, split: str, tasks: list[Explain], here: Machine
) -> str:
    times = []
    for task in tasks:
        seconds = explaining.estimate_seconds(
            workspace, task.source, dataset, split, task.method, task.options, here
        )
        times.append(f"{EXPLAINERS[task.method].title} about {duration(seconds)}")
    return ", ".join(times) + ", and then faithfulness" * tasks[0].faithfulness


def show_fresh(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace, shows_text=False)
    st.caption(
        "A second classifier is trained and tested on a run's rationale alone. Its accuracy, in "
        "Results, is how much of the label those words carry."
    )
    titles = _titles(workspace, dataset.id, partial(fresh.can_extract, workspace))
    if not titles:
        raise Empty("This needs a run that scores words and holds its weights. Train one first.")
    first, second, third, fourth = st.columns([3, 2, 3, 2])
    with first:
        id = url.choose("Rationale of", "model", titles)
    with second:
        share = url.number(
            "Words kept (%)", "kept", 20, widget=st.slider, min_value=1, max_value=100
        )
    with third:
        shapes = {"top-k": "The best words", "contiguous": "One stretch"}
        contiguous = url.segments("Which words", "shape", shapes) == "contiguous"
    with fourth:
        classifiers = {name: VARIANTS[name].title for name in _SECOND_CLASSIFIERS}
        variant = url.choose("Second classifier", "classifier", classifiers)
    if st.button("Start training", type="primary"):
        recipe = Recipe.make(dataset=dataset.id, variant=variant, preset=dataset.about.preset)
        fresh.check(workspace, workspace.runs.open(id), recipe, share / 100)
        task = Fresh(extractor=id, classifier=recipe, share=share / 100, contiguous=contiguous)
        queue.submit(workspace, task)
