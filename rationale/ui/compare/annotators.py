"""Set annotators against each other, and choose whose marks are the evidence."""

import streamlit as st

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import MAJORITY, UNION, Document
from rationale.ui.messages import messages
from rationale.ui.widgets import url
from rationale.viewer.column import MAX_COLUMNS, Column
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace


def choose(workspace: Workspace, dataset: Dataset) -> str:
    """Return the annotator whom the others are set against, or "" to show the runs."""
    names = {id: dataset.annotator_name(id) for id in dataset.annotators}
    if len(names) < 2:
        return ""
    with st.sidebar.expander("Annotators", expanded=bool(url.get("annotator"))):
        titles = {id: f"The others against {name}" for id, name in names.items()}
        against = url.choose("Compare", "annotator", {"": "Runs against the reference"} | titles)
        _choose_reference(workspace, dataset, names)
    return against


def _choose_reference(workspace: Workspace, dataset: Dataset, names: dict[str, str]) -> None:
    merged = {UNION: "Any annotator (union)", MAJORITY: "More than half (majority)"}
    titles = url.distinct(merged | names)
    st.session_state["reference"] = dataset.reference

    def changed() -> None:
        with messages():
            workspace.corrections.choose_reference(dataset, st.session_state["reference"])

    st.selectbox(
        "Reference",
        list(titles),
        format_func=titles.__getitem__,
        key="reference",
        on_change=changed,
        disabled=access.is_read_only(),
        help="Whose marks are the evidence, on every page and in training.",
    )


def set_against(scene: Scene, dataset: Dataset, document: Document, against: str) -> Scene:
    """Return the scene with one annotator's marks as the evidence, and the others as columns."""
    others = [id for id in document.annotations if id != against][:MAX_COLUMNS]

    def compared(part: Scene, text: Document) -> Scene:
        marks = text.annotations.get(against)
        return part.having(
            evidence=None if marks is None else marks.nonzero()[0].tolist(),
            evidence_name=dataset.annotator_name(against),
            target=None,
            columns=[
                Column.of_annotator(id, dataset.annotator_name(id), text, dataset.about)
                for id in others
            ],
        )

    query = scene.query and document.query_part and compared(scene.query, document.query_part)
    return compared(scene, document).having(rule=None, query=query)
