"""The view that Results opens on: systems by datasets, on one metric."""

from collections.abc import Sequence

import streamlit as st

from rationale.evaluation.glossary import METRICS
from rationale.reports import overview, results
from rationale.reports.comparison import Comparison
from rationale.reports.escaping import markdown
from rationale.reports.results import Footnotes
from rationale.ui.messages import Empty
from rationale.ui.results import choosing
from rationale.ui.widgets import charts, tables, url
from rationale.workspace.workspace import Workspace

_METRICS = ("map", "token_f1", "query_map", "document_f1", "document_accuracy")


def choose_metric(names: Sequence[str], parameter: str = "metric") -> str:
    """Return one of these metrics, having said what it measures."""
    if not names:
        raise Empty("This split has neither labels nor evidence to measure these runs against.")
    titles = {name: METRICS[name].title for name in names}
    with st.container(horizontal=True, vertical_alignment="center"):
        metric = url.segments("Metric", parameter, titles, label_visibility="collapsed")
        st.caption(markdown(METRICS[metric].explanation), width="stretch")
    return metric


def show(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace, several=True)
    systems = choosing.choose_systems(scope)
    linked = [name for name in METRICS if name == url.get("metric")]
    comparison = Comparison.of(workspace, systems, scope.split, dict.fromkeys([*_METRICS, *linked]))
    metric, notes = choose_metric(comparison.metrics), Footnotes()
    table = overview.html(comparison, metric, notes)
    st.caption(overview.KEY)
    tables.show_html(table)
    mixture = results.mixture([group for each in systems for group in each.groups.values()])
    cut_offs = comparison.cut_off_note([metric])
    lines = [cut_offs, *notes.lines(), comparison.published_note(), mixture]
    st.caption(markdown("\n".join(filter(None, lines))))
    charts.offer_files(overview.bars(comparison, metric))
    with url.section("What each system is", "about") as section:
        if section.open:
            summaries = {
                row.system: row.summary for rows in comparison.rows.values() for row in rows
            }
            st.markdown(
                "\n".join(f"- **{markdown(k)}**: {markdown(v)}" for k, v in summaries.items() if v)
            )
