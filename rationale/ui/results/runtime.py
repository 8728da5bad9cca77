"""What fine-tuning costs, as the thesis compares it, and then what the chosen runs cost."""

import streamlit as st

from rationale.reports import costs, runtime
from rationale.ui.results.choosing import choose_scope
from rationale.ui.widgets import charts, tables
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace) -> None:
    machines = f"Ours is on {runtime.measurements().hardware}, and the thesis' on a Tesla T4."
    st.markdown(f"**Time to fine-tune**, as a share of Longformer soft attention's. {machines}")
    charts.show(runtime.bars(), "runtime")
    left, right = st.columns(2)
    with left:
        st.markdown("**Cost against length**, as we measured it")
        charts.show(runtime.by_length())
    with right:
        st.markdown("**Quality against cost**, as published, over all corpora")
        charts.show(runtime.against_quality())
    tables.show(runtime.table(), name="runtime")

    scope = choose_scope(workspace)
    if (table := costs.table(scope.chosen)).rows:
        st.markdown("**What the chosen runs took**. A frozen run is no measure of fine-tuning.")
        if (chart := costs.against_quality(scope.chosen, scope.split)).data:
            charts.show(chart)
        tables.show(table, name=f"{scope.name}-costs")
