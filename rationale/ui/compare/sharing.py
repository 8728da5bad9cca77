"""Offer the whole split, with the chosen runs, as one HTML file to send to someone."""

from collections.abc import Sequence

import streamlit as st

from rationale.reports.escaping import markdown
from rationale.ui.messages import messages
from rationale.ui.widgets import licence
from rationale.viewer import site
from rationale.workspace.current_metrics import documents
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace


def button(workspace: Workspace, scored: ScoredSplit, runs: Sequence[Run]) -> None:
    if st.button("Site", icon=":material/send:", help="This split as one file, to send to anyone."):
        _dialog(workspace, scored, runs)


@st.dialog("Save this split as a site")
def _dialog(workspace: Workspace, scored: ScoredSplit, runs: Sequence[Run]) -> None:
    dataset, split = scored.dataset, scored.split
    st.markdown(
        f"One HTML file with the {documents(len(dataset.split(split)))} of "
        f"{markdown(dataset.about.title)}, {split}, the chosen runs and their metrics. It opens "
        "in a browser, without Python or a network. Search, order, threshold and k work in it."
    )
    if not licence.allows(site.licence_notice(dataset.about)):
        return
    with messages():
        notes = site.notes_on(workspace, dataset, split)
        if notes and not st.checkbox(f"Include the notes on this split ({len(notes)})"):
            notes = []
        with st.spinner("Writing the file"):
            content = site.page(dataset, split, runs, scored.rule, notes).encode()
        st.download_button(
            f"Download the site ({max(0.1, len(content) / 1e6):.1f} MB)",
            content,
            f"{dataset.name}-{split}.html",
            "text/html",
            type="primary",
            on_click="ignore",
        )
