"""Plausibility beside faithfulness, and the form that measures the second."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rationale import access
from rationale.evaluation.glossary import FAITHFULNESS_METRICS
from rationale.jobs.queue import Queue
from rationale.jobs.requests import MeasureFaithfulness
from rationale.operations.explaining import has_model
from rationale.reports import faithfulness
from rationale.reports.groups import Group
from rationale.ui.messages import messages
from rationale.ui.results import choosing
from rationale.ui.runs import class_matching, explaining
from rationale.ui.widgets import charts, queue, tables, url
from rationale.workspace.workspace import Workspace

_SAMPLE = 20  # documents, unless the reader asks for another number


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
    first, second, third = st.columns(3)
    with first:
        run, model = workspace.runs.open(url.choose("Run", "run", offered)), None
    if not (has_own := has_model(workspace, run)):
        with second:
            model = explaining.choose_model(workspace, run.record.dataset_id)
    with third:
        hint = "They are drawn across the classes, the same for every run. 0 takes all."
        count = url.number("Documents", "documents", _SAMPLE, min_value=0, step=10, help=hint)
    st.caption("The model reads each document about eleven times.")
    about, text_first = workspace.about(run.record.dataset_id), None
    must_choose = about.has_query and model is not None and model not in workspace.runs
    if must_choose:
        text_first = class_matching.ask_order(about, class_matching.hub_labels(model or ""))
    is_ready = (has_own or model) and not (must_choose and text_first is None)
    if st.button("Measure", type="primary", disabled=not is_ready):
        task = MeasureFaithfulness(
            run=run.id, split=split, model=model, sample=count, text_first=text_first
        )
        Queue(workspace).submit(task)
        st.rerun()
