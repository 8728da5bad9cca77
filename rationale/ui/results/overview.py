"""The charts that Results opens on: MAP and F1, as systems by datasets."""

from collections.abc import Sequence

import streamlit as st

from rationale.evaluation.glossary import METRICS
from rationale.reports import comparison, overview, results
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty
from rationale.ui.results.choosing import choose_scope
from rationale.ui.widgets import charts
from rationale.workspace.workspace import Workspace

_INTERVAL = "A line is the 95% interval over documents and seeds."
_WITHOUT_EVIDENCE = "document_accuracy"  # is shown where none of a tab's metrics can be


def show_map(workspace: Workspace) -> None:
    _show(workspace, ("map", "query_map"))


def show_f1(workspace: Workspace) -> None:
    _show(workspace, ("token_f1", "document_f1"))


def _show(workspace: Workspace, wanted: Sequence[str]) -> None:
    scope = choose_scope(workspace, several=True)
    found = scope.measure([*wanted, _WITHOUT_EVIDENCE])
    if not (known := results.metrics_of(found)):
        raise Empty("This split has neither labels nor evidence to measure these runs against.")
    for metric in [name for name in known if name in wanted] or known:
        own = found[found["metric"] == metric].dropna(subset="value")
        st.markdown(f"**{METRICS[metric].title}.** {markdown(METRICS[metric].explanation)}")
        charts.show(overview.bars(own), metric)
        notes = [comparison.setup_note(own), comparison.cut_off_note(own), _INTERVAL]
        st.caption(markdown(" ".join([*notes, comparison.published_note(own)])))
    with st.expander("What each system is"):
        summaries = dict(zip(found["system"], found["summary"], strict=True))
        lines = [f"- **{markdown(k)}**: {markdown(v)}" for k, v in summaries.items() if v]
        st.markdown("\n".join(lines))
