"""Plausibility beside faithfulness, and the form that measures the second."""

import streamlit as st

from rationale import access
from rationale.reports import faithfulness
from rationale.ui.messages import messages
from rationale.ui.results.choosing import choose_scope
from rationale.ui.runs import adding
from rationale.ui.widgets import charts, queue, tables
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace) -> None:
    scope = choose_scope(workspace)
    found, name = faithfulness.measure(workspace, scope.chosen, scope.split), scope.name
    if is_measured := not faithfulness.measured(found).empty:
        table, controls = faithfulness.table(found), faithfulness.controls(found)
        tables.show(table, name=f"{name}-faithfulness", caption=faithfulness.CAPTION)
        if (chart := faithfulness.against_plausibility(found)).data:
            charts.show(chart)
        caption = "In points. The random order is averaged over the same shares of the words."
        tables.show(controls, name=f"{name}-controls", caption=caption)
    else:
        st.info(
            "Faithfulness asks whether the model's prediction really depends on the words that it "
            "marks. None of these runs is measured on this split. ERASER Movies has some on test."
        )
    offered = {
        run.id: group.title
        for group in scope.chosen
        for run in group.having(scope.split)[:1]
        if run.record.has_word_scores and run.has_predictions(scope.split)
    }
    if offered and not access.is_read_only():
        with st.expander("Measure a run", expanded=not is_measured), messages():
            adding.measure_faithfulness(workspace, offered, scope.split)
        queue.show(workspace, lambda task: task.kind == "faithfulness")
