"""Train a head with each loss, and show one passage's scores at every epoch."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from rationale.data import rewriting
from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.models.recipe import Recipe
from rationale.operations import playground
from rationale.reports import groups
from rationale.ui.playground import losses
from rationale.ui.widgets import evidence, url
from rationale.viewer.column import Column
from rationale.viewer.scene import Scene

_PASSAGE_WORDS = 40  # as many as a column shows on a projector
_NAMED_WORDS = 2
_SETUP = (
    "Each head trains on the labels of 16 sample reviews, and is not stored. Its word features "
    "come with the app: RoBERTa's, reduced by a layer that learned from IMDB's labels."
)


def show(dataset: Dataset, recipes: Sequence[Recipe]) -> None:
    st.sidebar.caption(_SETUP)
    dev = dataset.split("dev")
    titles = {each.id: f"{each.id} ({dataset.classes[each.label or 0]})" for each in dev}
    with st.container(horizontal=True, vertical_alignment="center"):
        id = url.choose("Review", "doc", titles, resets=("words",), label_visibility="collapsed")
        why = "Otherwise the pulls are those on this passage alone, as if it were the document."
        is_whole = url.flag("Whole document", "whole", help=why, resets=("words",))
        with st.spinner("Training"):
            trained = [_trained(repr(recipe), dataset, recipe) for recipe in recipes]
    url.assume(doc=id)
    whole = dev.find(id)
    shown = slice(0, len(whole)) if is_whole else _passage(whole)
    cuts = slice(0, shown.start), slice(shown.stop, len(whole))
    document = rewriting.rewritten(whole, [cut for cut in cuts if cut.start < cut.stop])
    columns = [
        [_column(dataset, whole, shown, recipe, epoch[id]) for epoch in epochs]
        for recipe, epochs in zip(recipes, trained, strict=True)
    ]
    frames = [[list(epoch)] for epoch in zip(*columns, strict=True)]  # (epochs, segments, losses)
    scene = Scene.of_text(document, dataset.about, frames[-1]).having(view="scores")
    scene, frame = evidence.as_in_url(scene), url.get("epoch") or ""
    evidence.show(
        scene,
        key="playground",
        on={"view": evidence.keep_in_url},
        subject={"doc": id},
        frames=frames,
        frame=int(frame[:6]) if frame.isdecimal() else None,
        fixed=scene.view == "scores",  # no rule applies to it, and the lesson needs the room
        presentable=True,
    )


@st.cache_resource(max_entries=64, show_spinner=False)
def _trained(key: str, _dataset: Dataset, _recipe: Recipe) -> playground.Epochs:
    """Train once for all readers. Streamlit looks only at the key, which names the recipe."""
    return playground.watch_training(_dataset, _recipe)


def _passage(document: Document) -> slice:
    """Return the sentences that fit a column and hold the most evidence."""
    sentences, marks = document.sentences, np.asarray(document.evidence)
    fitting = [
        slice(first.start, last.stop)
        for number, first in enumerate(sentences)
        for last in sentences[number:]
        if last == first or last.stop - first.start <= _PASSAGE_WORDS
    ]
    return max(fitting, key=lambda words: (marks[words].sum(), -words.start, words.stop))


def _column(
    dataset: Dataset, document: Document, shown: slice, recipe: Recipe, prediction: Prediction
) -> Column:
    """Return a head's column for the shown words, at one epoch."""
    scores = np.asarray(prediction.scores)[shown]
    pulls = playground.pulls(recipe, scores, document.label or 0).tolist()
    return Column(
        title=recipe.definition.title,
        subtitle=losses.settings_of(recipe),
        colour=groups.variant_colour(recipe.variant),
        rule=recipe.definition.rule,
        probabilities=prediction.probabilities,
        classes=dataset.classes,
        scores=scores.tolist(),
        pulls=pulls,
        note=f"\n{_describe(pulls, document.words[shown])}",
    )


def _describe(pulls: Sequence[int], words: Sequence[str]) -> str:
    """Say how many words the loss reaches, and which way it pulls them."""
    ways = []
    for sign, way in ((1, "up"), (-1, "down")):
        pulled = [f"“{word[:12]}”" for word, pull in zip(words, pulls, strict=True) if pull == sign]
        named = ", ".join(pulled) if len(pulled) <= _NAMED_WORDS else len(pulled)
        if pulled:
            ways.append(f"{named} {way}")
    reached = f"Supervises {np.count_nonzero(pulls)} of {len(pulls)} words"
    return f"{reached}:\n{', '.join(ways)}" if ways else f"{reached}\n"
