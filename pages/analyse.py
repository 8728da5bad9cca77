"""Say what the chosen runs get wrong and why: the findings, and a tab for each question."""

import streamlit as st

from rationale.ui import shell
from rationale.ui.analyse import changes, choosing, findings, mistakes, reliance, report, review
from rationale.ui.widgets import url

TABS = {
    "findings": ("Findings", findings.show),
    "errors": ("What kinds of mistake?", mistakes.show),
    "reliance": ("What does it rely on?", reliance.show),
    "annotation": ("Is the annotation wrong?", review.show),
    "changes": ("What changed?", changes.show),
}

with shell.page("analyse") as workspace:
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        show = url.view(TABS)
    scored = choosing.choose(workspace)
    with top:
        report.offer(workspace, scored)
    show(workspace, scored)
