"""Correct a document's evidence, list the corrected documents, and bring their originals back."""

from functools import partial
from typing import Any

import streamlit as st

from rationale import access
from rationale.data.dataset import Dataset
from rationale.reports.escaping import markdown
from rationale.ui.messages import messages
from rationale.ui.widgets import evidence, url
from rationale.viewer.scene import Scene
from rationale.workspace.corrections import Change
from rationale.workspace.current_metrics import documents
from rationale.workspace.workspace import Workspace

_LISTED = 400


def is_switched_on() -> bool:
    with st.sidebar:
        return not access.is_read_only() and url.flag("Correct the evidence", "correct")


def to_correct(scene: Scene, dataset: Dataset) -> Scene:
    """Return the scene without a selection, or a supervision target in the evidence's place."""
    name = scene.evidence_name if scene.target is None else dataset.about.evidence_name
    return scene.having(selection=None, target=None, evidence_name=name)


def options(workspace: Workspace, dataset: Dataset, split: str, id: str) -> dict[str, Any]:
    """Return the arguments that make `evidence.show` store each change."""
    return {
        "marking": True,
        "marksQuery": True,
        "on_mark": partial(store, workspace),
        "seen": workspace.corrections.read(dataset).version,
        "undoable": workspace.corrections.undoable(dataset, split, id),
        "resettable": id in dataset.split(split).corrected,
        "advice": "Drag over words to mark or unmark them.",
    }


def store(workspace: Workspace, mark: evidence.Mark) -> None:
    """Store a change for the document, and any annotator, that the view showed when it was made."""
    where = mark.subject
    change = Change(
        client=mark.sender,
        number=mark.number,
        action=mark.action,
        words=range(mark.start, mark.stop),
        in_query=mark.in_query,
        annotator=where.get("annotator"),
        seen=mark.seen,
    )
    workspace.corrections.apply(where["dataset"], where["split"], where["doc"], change)


def list_corrected(workspace: Workspace, dataset: Dataset) -> None:
    corrected = workspace.corrections.corrected(dataset)
    if not corrected:
        return
    with st.sidebar, url.section(f"Corrected: {documents(len(corrected))}", "corrected"):
        st.caption("Every page measures the runs against the corrected evidence.")

        def go() -> None:
            if chosen := st.session_state["corrected-document"]:
                url.put(split=chosen[0], doc=chosen[1], words=None)

        st.session_state["corrected-document"] = None
        st.selectbox(
            "Open a corrected document",
            corrected[:_LISTED],
            None,
            format_func=lambda each: f"{each[1]} ({each[0]})",
            key="corrected-document",
            on_change=go,
        )
        if len(corrected) > _LISTED:
            st.caption(f"These are the first {_LISTED}. “Show: Corrected” has all of a split's.")
        if not access.is_read_only() and st.button("Reset them all"):
            _confirm_reset(workspace, dataset, len(corrected))


@st.dialog("Reset the corrections?")
def _confirm_reset(workspace: Workspace, dataset: Dataset, count: int) -> None:
    st.markdown(
        f"This brings back the original evidence of {documents(count)} in "
        f"{markdown(dataset.about.title)}. Undo, on a document, brings its correction back."
    )
    with messages():
        if st.button("Bring back the originals", type="primary"):
            workspace.corrections.reset(dataset)
            st.rerun()
