"""How the metrics move with the annotations, the cut-off, the epoch or a swept setting."""

from collections import defaultdict

import pandas as pd
import streamlit as st

from rationale.evaluation.rules import KINDS
from rationale.reports import comparison, groups, trends
from rationale.reports.charts import results as plots
from rationale.ui.messages import Empty
from rationale.ui.results import choosing
from rationale.ui.widgets import charts, tables, url
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace) -> None:
    ways = {
        "annotations": ("Number of annotations", _show_annotations),
        "rules": ("Threshold and k", _show_rules),
        "epochs": ("Epochs", _show_epochs),
        "sweeps": ("Your sweeps", _show_sweeps),
    }
    # A cut-off is chosen on dev, whichever split was in view.
    choosing.choose_way("Along", "along", ways, resets=("split",))(workspace)


def _show_trend(trend: pd.DataFrame, name: str, caption: str = "") -> None:
    found = choosing.choose_metric(trend)
    charts.show(trends.chart(found))
    tables.show(trends.table(found), name=name, caption=caption)


def _show_annotations(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace, several=True)
    trend = trends.by_annotations(scope.groups, scope.titles, scope.split)
    if trend.empty:
        raise Empty(
            "This shows how much a few annotated documents help. Mark some in Annotate and "
            "retrain, and each retraining adds a point here."
        )
    caption = (
        f"At 0 is {groups.system_title(trends.UNGUIDED)}, which uses no word label. At “all” is "
        f"{groups.system_title(trends.SUPERVISED)}, which uses those of every training document."
    )
    _show_trend(trend, f"{scope.name}-learning-curve", caption)


def _show_rules(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace, split="dev")
    chosen, split = choosing.choose_groups(scope), scope.split
    if not any(group.curves(split) for group in chosen):
        raise Empty("This needs word scores and human evidence, and one of them is missing.")
    if split == "test":
        tables.notices(["These curves are of the test split. Choose a threshold or k on dev."])
    for kind in KINDS:
        chart = plots.f1_against(chosen, split, kind)
        if (rule := url.rule()) and rule.kind == kind:
            chart.add_vline(100 * rule.value if kind == "top-k" else rule.value, line_dash="dot")
        charts.show(chart, kind)
    charts.show(plots.precision_recall(chosen, split), "precision-recall")
    st.caption("Means over seeds. The words of all documents are pooled, in steps of a hundredth.")


def _show_epochs(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace)
    chosen = choosing.choose_groups(scope)
    outside = trends.by_epoch(scope.groups, scope.split)
    epochs = [epoch for group in chosen for run in group.runs for epoch in run.record.history]
    if not outside.empty:
        st.markdown("**Models that were trained elsewhere**")
        _show_trend(outside, f"{scope.name}-epochs")
    elif not epochs:
        raise Empty("These runs were trained on another dataset, or not at all.")
    if epochs:
        titles = {
            name: title
            for name, title in plots.EPOCH_TITLES.items()
            if any(getattr(epoch, name) is not None for epoch in epochs)
        }
        name = url.segments("Models trained here", "curve", titles, default="dev_map")
        charts.show(plots.training_curves(chosen, name))
        st.caption("A line for each seed. The larger point is the epoch that was kept.")


def _show_sweeps(workspace: Workspace) -> None:
    """Show the user's own runs of one variant, on all datasets, as the thesis' dev tables do."""
    own = [run for run in workspace.runs.scan().runs if not run.shipped]
    by_variant = defaultdict(list)
    for group in groups.in_workspace(workspace, own):
        if group.having("dev") and group.record.history:
            by_variant[group.record.variant].append(group)
    swept = {name: same for name, same in by_variant.items() if trends.varied(same)}
    if not swept:
        raise Empty("None of your runs differ in a setting yet. Start a sweep on Runs.", "runs")
    named = (url.get("runs") or "").split(",")
    linked = next((run.record.variant for run in own if run.id in named), None)
    with st.container(horizontal=True):
        titles = {name: groups.system_title(name) for name in swept}
        chosen = swept[url.choose("Variant", "variant", titles, default=linked)]
        setting = url.choose("Setting", "swept", {name: name for name in trends.varied(chosen)})
    tables.notices([comparison.mixture(chosen)])
    caption = "Of a setting that was run twice, the one with more seeds is shown, or the newer."
    _show_trend(trends.by_setting(chosen, setting, "dev"), "sweep", caption)
