"""Set the losses' options, train their heads, and scrub through the epochs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from rationale.data.dataset import Dataset
from rationale.models.encoders.reading import encoder_title
from rationale.models.options import Option, options_of
from rationale.models.recipe import Recipe
from rationale.models.variants import SOFT_ATTENTION, VARIANTS
from rationale.operations import machine, playground
from rationale.operations.estimate import words_to_encode
from rationale.operations.playground import Snapshot
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.ui.datasets import description
from rationale.ui.shell import Empty
from rationale.ui.widgets import evidence, url
from rationale.viewer.column import Column
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace

Frames = list[dict[str, Snapshot]]

_FIRST = ("weighted", "mean", "topk-rest0")
_EPOCHS = 8
_STEPS_PER_EPOCH = 8
_WEIGHTS = (0.0, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
_SYMBOLS = {
    "extremes_weight": "γ",
    "regulariser_weight": "γ reg",
    "mean_weight": "γ mean",
    "topk_weight": "w",
    "loss_k": "loss's k",
}


def choose_recipes(dataset: Dataset) -> list[Recipe]:
    titles = {variant.name: variant.title for variant in SOFT_ATTENTION}
    names = st.sidebar.multiselect(
        "Losses", list(titles), _FIRST, format_func=titles.__getitem__, max_selections=3, wrap=True
    )
    if not names:
        raise Empty("Choose at least one loss in the sidebar.")
    shared = {
        "beta": st.sidebar.slider("β, the attention's sharpness", 0.0, 8.0, 2.0, 0.5),
        "initialisation": "normal"
        if st.sidebar.toggle(
            "The thesis' start",
            help="Weights from N(0, 1), which saturates the scores.",
        )
        else "default",
        "epochs": _EPOCHS,
        "patience": _EPOCHS,
        "batch_size": max(2, len(playground.subset(dataset)["train"]) // _STEPS_PER_EPOCH),
    }
    recipes = []
    for variant in (VARIANTS[name] for name in names):
        with st.sidebar.expander(variant.title, expanded=True), st.container(horizontal=True):
            loss = variant.losses[variant.name]
            options = {each.name: _slider(variant.name, each) for each in options_of(loss)}
        recipes.append(
            Recipe.make(dataset=dataset.name, variant=variant.name, options=shared | options)
        )
    return recipes


def explain(recipes: Sequence[Recipe]) -> None:
    with st.expander("The word losses. s is a word's score, and y the document's label.", True):
        for variant in (recipe.definition for recipe in recipes):
            left, right = st.columns([2, 3], vertical_alignment="center")
            left.markdown(f"**{variant.title}.** {variant.description}")
            right.markdown(f"${variant.equation}$")


def _slider(variant: str, option: Option) -> float:
    label, key, default = (
        _SYMBOLS.get(option.name, markdown(option.name)),
        f"{variant}-{option.name}",
        float(option.default),
    )
    if option.high <= 1:
        return st.slider(
            label, 0.01, float(option.high), default, 0.01, key=key, help=markdown(option.help)
        )
    steps = sorted({*_WEIGHTS, default})
    return st.select_slider(
        label, steps, default, "{:g}".format, key=key, help=markdown(option.help)
    )


def train(workspace: Workspace, dataset: Dataset, recipes: Sequence[Recipe]) -> list[Frames]:
    subset = playground.subset(dataset)
    with st.spinner("Measuring this machine"):
        missing = words_to_encode(workspace, subset.values(), recipes[0], machine.measure())
    if missing:
        description.offer_preparing(
            workspace, dataset.name, "The playground needs this dataset encoded."
        )
        return []
    known: dict[str, Frames] = st.session_state.get("trained", {})
    slot = st.empty()
    for recipe in recipes:
        if repr(recipe) not in known:
            with slot, st.spinner(f"Training {recipe.definition.title}"):
                known[repr(recipe)] = playground.watch_training(workspace, dataset, recipe)
    st.session_state["trained"] = {repr(recipe): known[repr(recipe)] for recipe in recipes}
    st.sidebar.caption(
        f"Each head trains on {len(subset['train'])} documents, with "
        f"{encoder_title(recipes[0].encoder)} frozen. It is not stored as a run."
    )
    return [known[repr(recipe)] for recipe in recipes]


def show(dataset: Dataset, recipes: Sequence[Recipe], trained: Sequence[Frames]) -> None:
    if not trained:
        return
    documents = [dataset.split("dev").find(id) for id in trained[0][0]]
    documents.sort(key=lambda document: not document.label)
    titles = {
        each.id: f"Watching {each.id} ({dataset.about.classes[each.label or 0]})"
        for each in documents
    }
    id = url.choose("Dev document to watch", "doc", titles, label_visibility="collapsed")
    frames = [
        {"label": str(epoch or "start"), "columns": [_frame(each[epoch][id]) for each in trained]}
        for epoch in range(len(trained[0]))
    ]
    columns = [
        Column(
            title=recipe.definition.title,
            subtitle=", ".join(
                f"{_SYMBOLS[n]} = {v:g}" for n, v in recipe.options.items() if n in _SYMBOLS
            ),
            colour=groups.variant_colour(recipe.variant),
            rule=recipe.definition.rule,
            probability=None,
            classes=dataset.about.classes,
            scores=_frame(each[-1][id])["scores"],
        )
        for recipe, each in zip(recipes, trained, strict=True)
    ]
    scene = Scene.of_text(dataset.split("dev").find(id), dataset.about, columns).having(
        view="scores"
    )
    evidence.show(scene, key="playground", frames=frames, presentable=True)


def _frame(snapshot: Snapshot) -> dict[str, Any]:
    assert snapshot.prediction.scores is not None
    return {
        "scores": snapshot.prediction.scores.tolist(),
        "pulls": snapshot.pulls.tolist(),
        "probability": snapshot.prediction.probability,
        "note": f"\nsupervises {np.count_nonzero(snapshot.pulls)} of {len(snapshot.pulls)} words",
    }
