"""The view that Results opens on: systems by datasets, on one metric."""

import streamlit as st

from rationale.evaluation.glossary import METRICS
from rationale.reports import comparison, overview
from rationale.reports.escaping import markdown
from rationale.reports.table import Footnotes
from rationale.ui.results import choosing
from rationale.ui.widgets import charts, tables, url
from rationale.workspace.workspace import Workspace

_METRICS = ("map", "token_f1", "query_map", "document_f1", "document_accuracy")


def show(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace, several=True)
    chosen, notes = choosing.choose_groups(scope), Footnotes()
    metrics = dict.fromkeys([*_METRICS, *(name for name in METRICS if name == url.get("metric"))])
    found = choosing.choose_metric(comparison.measure(workspace, chosen, scope.split, metrics))
    st.caption(overview.KEY)
    tables.show_html(overview.html(found, notes))
    lines = [comparison.cut_off_note(found), *notes.lines(), comparison.published_note(found)]
    st.caption(markdown("\n".join([*lines, comparison.mixture(chosen)])))
    charts.offer_files(overview.bars(found))
    with url.section("What each system is", "about") as section:
        if section.open:
            summaries = dict(zip(found["system"], found["summary"], strict=True))
            lines = [f"- **{markdown(k)}**: {markdown(v)}" for k, v in summaries.items() if v]
            st.markdown("\n".join(lines))
