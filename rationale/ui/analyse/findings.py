"""The findings, each with its count, its interval and a button for its examples."""

from functools import partial

import streamlit as st

from rationale.analysis.analysed import Analysed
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
        examples = partial(dict.fromkeys, each.examples, "")
        place = {"split": each.split}
        concordance.open_if_picked(Listing(Link("", pick), each.sentence, examples, place))
    st.caption("The largest effect comes first. All are corrected for multiple testing.")
    if not choosing.has_evidence(scored):
        st.caption(choosing.NO_EVIDENCE)
