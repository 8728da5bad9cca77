"""Correct a document's evidence, and bring the originals back."""

from functools import partial
from typing import Any

import streamlit as st

from rationale import access
from rationale.data.dataset import Dataset
from rationale.ui.messages import confirm
from rationale.ui.widgets import evidence, url
from rationale.viewer.scene import Scene
from rationale.wording import plural
from rationale.workspace.corrections import Change
from rationale.workspace.workspace import Workspace


def is_switched_on() -> bool:
    offered = not access.is_read_only() and not url.get("annotator")
    return offered and url.flag("Correct the evidence", "correct", widget=st.sidebar.toggle)


def in_steady_order(documents: dict[str, str], is_correcting: bool) -> dict[str, str]:
    """Return the documents as they were listed when correcting began, so that Next skips none."""
    moving = ("doc", "words", "view", "open", "correct")
    choices = {name: value for name, value in url.query().items() if name not in moving}
    earlier, ids = st.session_state.get("listed-documents", (None, []))
    if not is_correcting or earlier != choices:
        ids = list(documents)
        st.session_state["listed-documents"] = choices, ids
    return {id: documents.get(id, "") for id in ids}


def to_correct(scene: Scene, dataset: Dataset) -> Scene:
    """Return the scene with evidence to mark in every segment, and no selection or target."""
    name = scene.evidence_name if scene.text.target is None else dataset.about.evidence_name
    segments = [each.having(evidence=each.evidence or [], target=None) for each in scene.segments]
    return scene.having(selection=None, segments=segments, evidence_name=name)


def options(workspace: Workspace, dataset: Dataset, split: str, id: str) -> dict[str, Any]:
    """Return the options of `evidence.show` for correcting a document."""
    return {
        "marking": True,
        "seen": workspace.corrections.read(dataset).version,
        "undoable": workspace.corrections.undoable(dataset, split, id),
        "resettable": id in dataset.split(split).corrected,
        "advice": "Drag to mark or unmark.",
    }


def store(workspace: Workspace, mark: evidence.Gesture) -> None:
    """Store a change for the document, and any annotator, that the view showed when it was made."""
    where = mark.subject
    change = Change(
        client=mark.sender,
        number=mark.number,
        action=mark.action,
        words=range(mark.start, mark.stop),
        in_query=mark.segment > 0,
        annotator=where.get("annotator"),
        seen=mark.seen,
    )
    workspace.corrections.apply(where["dataset"], where["split"], where["doc"], change)


def list_corrected(workspace: Workspace, dataset: Dataset) -> None:
    corrected = workspace.corrections.corrected(dataset)
    if not corrected:
        return
    count = plural(len(corrected), "document")
    with st.sidebar, url.section(f"Corrected: {count}", "corrected"):
        st.caption("Tables use your corrections, but those from Analyse's review only if you ask.")
        splits = " and ".join(dict.fromkeys(split for split, _ in corrected))
        st.caption(f"They are in {splits}. To read them, choose “Corrected” under “Show”.")
        if not access.is_read_only() and st.button("Reset them all"):
            consequence = (
                f"This brings back the original evidence of {count} in {dataset.about.title}. "
                "Undo, on a document, brings its correction back."
            )
            reset = partial(workspace.corrections.reset, dataset)
            confirm("Reset the corrections?", consequence, "Bring back the originals", reset)
