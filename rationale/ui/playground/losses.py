"""Choose the playground's losses and their options, and show their equations."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rationale.models.recipe import Recipe
from rationale.models.variants import SOFT_ATTENTION, VARIANTS
from rationale.models.variants.variant import Variant
from rationale.operations import playground
from rationale.options import Option, options_of
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty
from rationale.ui.widgets import url

_FIRST = ("weighted", "mean", "topk-rest0")
# Sixteen documents give few steps, so each is a large one.
_TRAINING = {"epochs": 8, "patience": 8, "batch_size": 4, "learning_rate": 0.01}
_WEIGHTS = (0.0, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)
_SYMBOLS = {
    "extremes_weight": "γ",
    "regulariser_weight": "γ reg",
    "mean_weight": "γ mean",
    "topk_weight": "w",
    "loss_k": "k",
}


def choose() -> list[Recipe]:
    """Return a recipe for each chosen loss."""
    titles = {variant.name: variant.title for variant in SOFT_ATTENTION}
    with st.sidebar:
        names = url.several("Losses", "losses", titles, default=_FIRST, max_selections=3, wrap=True)
        options = {name: _choose_options(VARIANTS[name]) for name in names}
        with url.section("Settings of all heads", "heads"):
            limits: dict[str, Any] = {"min_value": 0.0, "max_value": 8.0, "step": 0.5}
            beta = url.number("Focus of attention (β)", "beta", 2.0, widget=st.slider, **limits)
            why = "The thesis draws them from N(0, 1), which saturates the scores."
            as_thesis = url.flag("The thesis' starting weights", "thesis", help=why)
    if not names:
        raise Empty("Choose at least one loss in the sidebar.")
    shared = _TRAINING | {"beta": beta, "initialisation": "normal" if as_thesis else "default"}
    return [
        Recipe.make(dataset=playground.SAMPLE, variant=name, options=shared | own)
        for name, own in options.items()
    ]


def _choose_options(variant: Variant) -> dict[str, float]:
    return {each.name: _slider(variant, each) for each in options_of(variant.losses[variant.name])}


def _slider(variant: Variant, option: Option) -> float:
    symbol = _SYMBOLS.get(option.name, "")
    label = markdown(f"{variant.title}, {symbol}: {option.label.lower()}")
    name, default = f"{variant.name}.{option.name}", float(option.default)
    if option.high <= 1:
        limits: dict[str, Any] = {"min_value": 0.01, "max_value": float(option.high), "step": 0.01}
        return url.number(label, name, default, widget=st.slider, **limits)
    steps = {f"{step:g}": f"{step:g}" for step in sorted({*_WEIGHTS, default})}
    return float(url.choose(label, name, steps, default=f"{default:g}", widget=st.select_slider))


def settings_of(recipe: Recipe) -> str:
    """Return the loss's options in the equations' symbols, such as "γ = 10"."""
    options = recipe.options.items()
    return ", ".join(f"{_SYMBOLS[name]} = {value:g}" for name, value in options if name in _SYMBOLS)


def explain(recipes: Sequence[Recipe]) -> None:
    st.markdown("**The word losses.** *s* is a word's score, and *y* the document's label, 0 or 1.")
    for variant in (recipe.definition for recipe in recipes):
        left, right = st.columns([2, 3], vertical_alignment="center")
        left.markdown(f"**{variant.title}.** {variant.description}")
        right.markdown(f"${variant.equation}$")
