"""Chart the runs that differ in one setting."""

import streamlit as st

from rationale.evaluation.metrics import METRIC_TITLES
from rationale.reports import sweeps
from rationale.reports.groups import group
from rationale.ui.shell import Empty
from rationale.ui.widgets import charts, tables, url
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace) -> None:
    """The user's own trained runs, on all datasets, as in the thesis' dev tables."""
    runs = [run for run in workspace.runs.scan().runs if run.record.history and not run.shipped]
    by_variant = {
        name: [run for run in runs if run.record.variant == name]
        for name in dict.fromkeys(run.record.variant for run in runs)
    }
    varied = {name: same for name, same in by_variant.items() if sweeps.varied(same)}
    if not varied:
        raise Empty("None of your runs differ in a setting yet. Start a sweep on Train.", "train")
    with st.container(horizontal=True):
        titles = {name: sweeps.variant_title(same[0]) for name, same in varied.items()}
        runs = varied[url.choose("Variant", "variant", titles)]
        swept = url.choose("Setting", "swept", {name: name for name in sweeps.varied(runs)})
    tables.warn_if_mixed(group(runs))
    lines = sweeps.points(runs, swept)
    metrics = sweeps.measured(lines)
    for column, metric in zip(st.columns(len(metrics)), metrics, strict=True):
        with column:
            charts.show(sweeps.chart(lines, swept, metric), METRIC_TITLES[metric])
    caption = "Your runs on dev, in percent: mean ± deviation over seeds."
    tables.show(sweeps.table(lines, swept), name="sweep", caption=caption)
