"""Set annotators against each other, and choose whose marks are the evidence."""

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.ui.widgets import url
from rationale.ui.widgets.annotators import choose_reference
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
        choose_reference(workspace, dataset)
    return against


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
