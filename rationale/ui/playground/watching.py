"""Train a head with each loss, and show one document's scores at every epoch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.data.task import Task
from rationale.models.encoders.reading import encoder_title
from rationale.models.recipe import Recipe
from rationale.operations import machine, playground
from rationale.operations.estimate import words_to_encode
from rationale.reports import groups
from rationale.ui.datasets import description
from rationale.ui.messages import Empty
from rationale.ui.playground import losses
from rationale.ui.widgets import evidence, url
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
        description.offer_preparing(workspace, dataset.id, reason)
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
    frames: list[dict[str, Any]] = [
        {
            "label": str(epoch or "start"),
            "columns": [
                _frame(recipe, epochs[epoch][document.id], document, dataset.task)
                for recipe, epochs in zip(recipes, trained, strict=True)
            ],
        }
        for epoch in range(min(map(len, trained)))
    ]
    columns = [
        Column(
            title=recipe.definition.title,
            subtitle=losses.settings_of(recipe),
            colour=groups.variant_colour(recipe.variant),
            rule=recipe.definition.rule,
            classes=dataset.classes,
            scores=last["scores"],
            scores_for="" if dataset.task.has_two_classes else dataset.classes[document.label or 0],
        )
        for recipe, last in zip(recipes, frames[-1]["columns"], strict=True)
    ]
    scene = evidence.as_in_url(
        Scene.of_text(document, dataset.about, columns).having(view="scores")
    )
    epoch = url.get("epoch") or ""
    evidence.show(
        scene,
        key="playground",
        subject={"doc": document.id},
        on_state=_keep_in_url,
        frames=frames,
        frame=int(epoch[:6]) if epoch.isdecimal() else None,
        fixed=scene.view == "scores",  # no rule applies to it, and the lesson needs the room
        presentable=True,
        warned=True,
    )


def _keep_in_url(told: evidence.Told) -> None:
    evidence.keep_in_url(told)
    url.put(epoch=None if told.frame is None else str(told.frame))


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


def _frame(
    recipe: Recipe, prediction: Prediction, document: Document, task: Task
) -> dict[str, Any]:
    """Return one column at one epoch, with the scores for the document's own class."""
    label = document.label or 0
    prediction = prediction.for_class(label)
    assert prediction.scores is not None
    scores, words = prediction.scores[: len(document)], document.words
    supervised = scores
    if prediction.query_scores is not None:  # the loss reads the query's words after the text's
        supervised = np.concatenate([scores, prediction.query_scores])
        words = [*words, *(document.query_words or ())]
    wanted = label if task.has_two_classes else int(label in task.evidence_classes)
    pulls = playground.pulls(recipe, supervised, wanted)
    return {
        "scores": scores.tolist(),
        "pulls": pulls[: len(scores)].tolist(),
        "probabilities": prediction.probabilities,
        "note": f"\n{_describe(pulls.tolist(), words)}",
    }


def _describe(pulls: Sequence[int], words: Sequence[str]) -> str:
    """Say how many words the loss reaches, and which way it pulls them."""
    ways = []
    for sign, way in ((1, "up"), (-1, "down")):
        pulled = [f"“{word[:12]}”" for word, pull in zip(words, pulls, strict=True) if pull == sign]
        if pulled:
            ways.append(
                f"{', '.join(pulled) if len(pulled) <= _NAMED_WORDS else len(pulled)} {way}"
            )
    reached = f"Supervises {np.count_nonzero(pulls)} of {len(pulls)} words"
    return f"{reached}:\n{', '.join(ways)}" if ways else f"{reached}\n"
