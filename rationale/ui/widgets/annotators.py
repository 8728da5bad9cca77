"""Choose whose marks are the evidence, and rename an annotator."""

from collections.abc import Sequence

import streamlit as st

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import MAJORITY, UNION
from rationale.ui.messages import messages
from rationale.ui.widgets import url
from rationale.workspace.stored import LONGEST_NAME
from rationale.workspace.workspace import Workspace

_REFERENCES = {UNION: "Anyone's marks (union)", MAJORITY: "Marks of more than half (majority)"}


def choose_reference(workspace: Workspace, dataset: Dataset) -> None:
    """Draw the choice of whose marks are the evidence, and store any change."""
    ids = [id for id in (*dataset.annotators, dataset.reference) if id not in _REFERENCES]
    own = {id: f"Only {dataset.annotator_name(id)}" for id in ids}
    titles = url.distinct(_REFERENCES | own)

    def changed(reference: str) -> None:
        with messages():
            workspace.corrections.choose_reference(dataset, reference)

    st.selectbox(
        "What counts as evidence",
        list(titles),
        format_func=titles.__getitem__,
        disabled=access.is_read_only(),
        help="It holds for every page, metric and training.",
        width=360,
        **url.controlled(f"reference-{dataset.id}", dataset.reference, changed),
    )


@st.dialog("Rename an annotator")
def rename(workspace: Workspace, dataset: Dataset, ids: Sequence[str]) -> None:
    """Ask for another name for one of these annotators."""
    names = url.distinct({id: dataset.annotator_name(id) for id in ids})
    with messages(), st.form("rename-annotator", border=False):
        id = st.selectbox("Annotator", ids, format_func=names.__getitem__, disabled=len(ids) == 1)
        name = st.text_input("New name", max_chars=LONGEST_NAME)
        st.caption("All of this person's marks go by the new name.")
        if st.form_submit_button("Save the name", type="primary"):
            workspace.corrections.rename_annotator(dataset, id, name)
            st.rerun()
