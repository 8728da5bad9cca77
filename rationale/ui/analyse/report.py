"""Offer the analysis as one file."""

from functools import partial

import streamlit as st

from rationale.analysis.analysed import Analysed
from rationale.reports.analysed import analysis
from rationale.ui.widgets import downloads
from rationale.viewer.exports import findings
from rationale.workspace.workspace import Workspace

_TITLES = {".html": "HTML", ".md": "Markdown", ".tex": "LaTeX"}


def offer(workspace: Workspace, scored: Analysed) -> None:
    with st.popover("Report", icon=":material/download:"):
        st.caption("The findings, the counts, and three coloured examples of each kind of error.")
        found = analysis(scored)
        if downloads.has_consent(findings.needing_consent(found)):
            row = st.container(horizontal=True)
            for suffix, title in _TITLES.items():
                name = f"{scored.dataset.name}-{scored.split}-analysis{suffix}"
                content = partial(findings.render, found, suffix)
                row.download_button(title, content, name, on_click="ignore")
