"""Train a head with each loss, and show one document's scores at every epoch."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.models.encoders.reading import encoder_title
from rationale.models.recipe import Recipe
from rationale.operations import machine, playground
from rationale.operations.estimate import words_to_encode
from rationale.reports import groups
from rationale.ui.messages import Empty
from rationale.ui.playground import losses
from rationale.ui.widgets import evidence, fetching, url
from rationale.viewer.column import Column
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace

Epochs = list[dict[str, Prediction]]  # from before the first, by document id

_OPENING_WORDS = 36  # as many as a column shows on a projector
_NAMED_WORDS = 2


def train(workspace: Workspace, dataset: Dataset, recipes: Sequence[Recipe]) -> list[Epochs]:
    """Return each recipe's predictions, or nothing if the dataset must be encoded first."""
    kept: dict[str, Epochs] = st.session_state.setdefault("trained", {})
    keys = [f"{dataset.fingerprints} {recipe}" for recipe in recipes]
    subset = playground.subset(dataset)
    slot = st.empty()  # one place for all spinners, so that the view below stays mounted
    with slot, st.spinner("Measuring this machine"):
        missing = words_to_encode(workspace, subset.values(), recipes[0], machine.measure())
    if missing:
        reason = "The playground needs this dataset encoded."
        fetching.offer_preparing(workspace, dataset.id, reason)
        return []
    for key, recipe in zip(keys, recipes, strict=True):
        if key not in kept:
            with slot, st.spinner(f"Training {recipe.definition.title}"):
                kept[key] = playground.watch_training(workspace, dataset, recipe)
    st.session_state["trained"] = {key: kept[key] for key in keys}
    st.sidebar.caption(
        f"Each head trains on {len(subset['train'])} documents, with "
        f"{encoder_title(recipes[0].encoder)} frozen. It is not stored as a run."
    )
    return [kept[key] for key in keys]


def show(dataset: Dataset, recipes: Sequence[Recipe], trained: Sequence[Epochs]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        document = _choose_document(dataset, list(trained[0][0]))
        why = "Otherwise the loss is taken over the opening alone, as if that were the document."
        if not url.flag("Whole document", "whole", help=why, resets=("words",)):
            document = _opening(document)
    frames = []  # (epochs, segments)
    for epoch in zip(*trained, strict=False):
        predictions = [each[document.id] for each in epoch]
        by_recipe = map(partial(_columns, dataset, document), recipes, predictions)
        frames.append([list(columns) for columns in zip(*by_recipe, strict=True)])
    scene = Scene.of_text(document, dataset.about, frames[-1]).having(view="scores")
    scene, frame = evidence.as_in_url(scene), url.get("epoch") or ""
    evidence.show(
        scene,
        key="playground",
        on={"view": evidence.keep_in_url},
        subject={"doc": document.id},
        frames=frames,
        frame=int(frame[:6]) if frame.isdecimal() else None,
        fixed=scene.view == "scores",  # no rule applies to it, and the lesson needs the room
        presentable=True,
        warned=True,
    )


def _choose_document(dataset: Dataset, ids: Sequence[str]) -> Document:
    """Return a dev document. The first on offer has the most evidence in its opening."""

    def merit(document: Document) -> tuple[bool, int]:
        marks = _opening(document).evidence
        holds_evidence = document.label in dataset.task.evidence_classes
        return holds_evidence, 0 if marks is None else int(marks.sum())

    documents = sorted(map(dataset.split("dev").find, ids), key=merit, reverse=True)
    if not documents:
        raise Empty("The playground needs dev documents with labels. Choose another dataset.")
    titles = {each.id: f"{each.id} ({dataset.classes[each.label or 0]})" for each in documents}
    id = url.choose(
        "Dev document to watch", "doc", titles, resets=("words",), label_visibility="collapsed"
    )
    url.assume(doc=id)
    return dataset.split("dev").find(id)


def _opening(document: Document) -> Document:
    """Return the first sentences that fit a column, or the first words of a long sentence."""
    ends = [each.stop for each in document.sentences]
    fitting = [end for end in ends if _OPENING_WORDS / 2 <= end <= _OPENING_WORDS]
    opening = document.first(max(fitting, default=_OPENING_WORDS))
    return replace(opening, spans=[s for s in document.spans if s.end <= len(opening.text)])


def _columns(
    dataset: Dataset, document: Document, recipe: Recipe, prediction: Prediction
) -> list[Column]:
    """Return a head's column in each segment at one epoch, for the document's own class."""
    label, task = document.label or 0, dataset.task
    parts = zip(document.segments, prediction.for_class(label).segments, strict=False)
    rows = [np.asarray(found.scores)[: len(part)] for part, found in parts]
    wanted = label if task.has_two_classes else int(label in task.evidence_classes)
    pulls = playground.pulls(recipe, np.concatenate(rows), wanted)
    note = _describe(pulls.tolist(), [word for part in document.segments for word in part.words])
    return [
        Column(
            title=recipe.definition.title,
            subtitle=losses.settings_of(recipe),
            colour=groups.variant_colour(recipe.variant),
            rule=recipe.definition.rule,
            probabilities=prediction.probabilities,
            classes=dataset.classes,
            scores=scores.tolist(),
            scores_for="" if task.has_two_classes else dataset.classes[label],
            pulls=own.tolist(),
            note=f"\n{note}",
        )
        for scores, own in zip(rows, np.split(pulls, [len(document)]), strict=False)
    ]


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
