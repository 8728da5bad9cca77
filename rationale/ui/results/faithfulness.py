"""Results' view of faithfulness, and the form that measures it."""

from collections.abc import Sequence

import streamlit as st

from rationale import access
from rationale.jobs.queue import Queue
from rationale.jobs.requests import MeasureFaithfulness
from rationale.operations.explaining import has_model
from rationale.reports import faithfulness as figures
from rationale.reports.groups import Group
from rationale.ui.runs import explaining
from rationale.ui.shell import messages
from rationale.ui.widgets import charts, queue, tables
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace, chosen: Sequence[Group], split: str) -> None:
    measured = []
    for group in chosen:
        with messages():
            found = ((run, workspace.runs.faithfulness(run, split)) for run in group.runs)
            measured += [figures.Measured(group, run, each) for run, each in found if each][:1]
    if measured:
        _figures(measured, split)
    else:
        st.info("None of these runs is measured on this split. ERASER Movies has some.")
    if not access.is_read_only():
        with st.expander("Measure a run", expanded=not measured), messages():
            _offer(workspace, chosen, split)
        queue.show(workspace, lambda task: task.kind == "faithfulness")


def _figures(measured: Sequence[figures.Measured], split: str) -> None:
    if any(each.plausibility(split) is not None for each in measured):
        charts.show(figures.against_plausibility(measured, split), "plausibility")
    for column, name in zip(st.columns(2), figures.TITLES, strict=True):
        with column:
            charts.show(figures.curves(measured, name), name)
    caption = (
        "The fall in the predicted class's probability, in points, without the rationale "
        "(comprehensiveness) and with it alone (sufficiency). A curve's figure is its mean over "
        "the "
        "top 1, 5, 10, 20 and 50% of the words. Only rows of one model compare directly."
    )
    name = f"{measured[0].run.record.dataset}-{split}-faithfulness"
    tables.show(figures.table(measured), name=name, caption=caption)


def _offer(workspace: Workspace, chosen: Sequence[Group], split: str) -> None:
    groups = {
        g.runs[0].id: g
        for g in chosen
        if g.record.has_word_scores and g.runs[0].has_predictions(split)
    }
    first, second, third = st.columns(3)
    id = first.selectbox("Run", list(groups), format_func=lambda id: groups[id].title)
    if id is None:
        return
    run, model = groups[id].runs[0], None
    own = has_model(workspace, run)
    if not own:
        with second:
            model = explaining.choose_model(workspace, run.record.dataset)
    count = third.number_input("Documents; 0 takes all", 0, value=20, step=10)
    st.caption("The model reads each document about eleven times.")
    if st.button("Measure", type="primary", disabled=not (own or model)):
        Queue(workspace).submit(
            MeasureFaithfulness(run=id, split=split, model=model, documents=count)
        )
        st.rerun()
