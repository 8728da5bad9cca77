"""Plausibility beside faithfulness, and the form that measures the second."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rationale import access
from rationale.evaluation.glossary import FAITHFULNESS_METRICS
from rationale.reports import faithfulness
from rationale.reports.groups import Group
from rationale.ui.messages import messages
from rationale.ui.results import choosing
from rationale.ui.runs import adding
from rationale.ui.widgets import charts, queue, tables, url
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace)
    chosen = choosing.choose_groups(scope)
    found = faithfulness.measure(workspace, chosen, scope.split)
    if is_measured := not faithfulness.measured(found).empty:
        _show_measured(found, f"{scope.name}-faithfulness")
    else:
        st.info(
            "Faithfulness asks whether the model's prediction really depends on the words that it "
            "marks. None of these runs is measured on this split. ERASER Movies has some on test."
        )
    if not access.is_read_only():
        with st.expander("Measure a run", expanded=not is_measured), messages():
            _offer_measuring(workspace, chosen, scope.split)
        queue.show(workspace, lambda task: task.kind == "faithfulness")


def _show_measured(found: pd.DataFrame, name: str) -> None:
    tables.show(faithfulness.table(found), name=name, caption=faithfulness.CAPTION)
    if (chart := faithfulness.against_plausibility(found)).data:
        charts.show(chart)
    with url.section("At each share of the words, and against a random order", "shares") as section:
        if section.open:
            for metric in FAITHFULNESS_METRICS:
                charts.show(faithfulness.curves(found, metric))
            caption = "In points. The random order is averaged over the same shares of the words."
            tables.show(faithfulness.controls(found), name=f"{name}-controls", caption=caption)


def _offer_measuring(workspace: Workspace, chosen: Sequence[Group], split: str) -> None:
    offered = {
        run.id: group.title
        for group in chosen
        for run in group.having(split)[:1]
        if run.record.has_word_scores and run.has_predictions(split)
    }
    if not offered:
        st.caption("None of the chosen systems has word scores for this split.")
        return
    adding.measure_faithfulness(workspace, offered, split)
