"""The findings, each with its count, its interval and a button for its examples."""

import streamlit as st

from rationale.analysis.analysed import Analysed
from rationale.analysis.findings import Finding
from rationale.reports.analysed import analysis
from rationale.reports.escaping import markdown
from rationale.ui.analyse import choosing, mistakes
from rationale.ui.widgets import concordance, url
from rationale.ui.widgets.concordance import Listing
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace, scored: Analysed) -> None:
    choosing.require_runs(scored)
    found = analysis(scored)
    if not found.findings:
        st.markdown(f"{markdown(found.why_none)} Here are the plain counts.")
        mistakes.show(workspace, scored)
        return
    for number, each in enumerate(found.findings, start=1):
        pick = f"finding:{number}"
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            sentence, support = markdown(each.sentence), markdown(each.support)
            st.markdown(f"**{number}.** {sentence}  \n:gray[{support}]", width="stretch")
            if each.phrase:
                view = {"tab": "reliance", "phrase": each.phrase, "edit": None, "doc": None}
                st.button("What if?", key=f"if-{pick}", on_click=url.put, kwargs=view)
            st.button("Examples", key=pick, on_click=url.put, kwargs={"pick": pick})
        concordance.open_if_picked(_examples(each, pick))
    st.caption("The largest effect comes first. All are corrected for multiple testing.")
    if not choosing.has_evidence(scored):
        st.caption(choosing.NO_EVIDENCE)


def _examples(finding: Finding, pick: str) -> Listing:
    found, view = dict.fromkeys(finding.examples, ""), {"split": finding.split}
    return Listing(Link("Examples", pick), finding.sentence, lambda: found, view)
