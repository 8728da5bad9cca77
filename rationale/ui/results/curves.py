"""How the metrics move with the cut-off, a swept setting, the epoch or the annotations."""

from collections import defaultdict

import pandas as pd
import streamlit as st

from rationale.evaluation.glossary import METRICS
from rationale.evaluation.rules import KINDS
from rationale.reports import groups, results, trends
from rationale.reports.charts import results as plots
from rationale.reports.titles import annotations
from rationale.ui.messages import Empty
from rationale.ui.results.choosing import Scope, choose_scope
from rationale.ui.widgets import charts, tables, url
from rationale.workspace.workspace import Workspace


def show_cut_off(workspace: Workspace) -> None:
    scope = choose_scope(workspace, usual="dev")
    if not any(group.curves(scope.split) for group in scope.chosen):
        raise Empty("This needs word scores and human evidence, and one of them is missing.")
    if scope.split == "test":
        tables.notices(["These curves are of the test split. Choose a threshold or k on dev."])
    for kind in KINDS:
        chart = plots.f1_against(scope.chosen, scope.split, kind)
        if (rule := url.rule()) and rule.kind == kind:
            chart.add_vline(100 * rule.value if kind == "top-k" else rule.value, line_dash="dot")
        charts.show(chart, kind)
    st.caption("Means over seeds. The words of all documents are pooled, in steps of a hundredth.")


def show_training(workspace: Workspace) -> None:
    scope = choose_scope(workspace, usual="dev")
    _show_sweep(workspace)
    _show_trend("Models that were trained elsewhere", trends.by_epoch(scope.offered, scope.split))
    _show_annotations(scope)
    epochs = [epoch for group in scope.chosen for epoch in group.record.history]
    known = {n: t for n, t in plots.EPOCH_TITLES.items() if any(vars(e)[n] for e in epochs)}
    if known:
        name = url.choose("By epoch", "curve", known, default="dev_map", width=260)
        charts.show(plots.training_curves(scope.chosen, name))
        st.caption("Each system's first seed. The larger point is the epoch that was kept.")
    st.caption("Start a sweep on Train, or retrain on Annotate, and its curve is drawn here too.")


def _show_trend(heading: str, trend: pd.DataFrame, caption: str = "") -> None:
    if titles := {name: METRICS[name].title for name in results.metrics_of(trend)}:
        name = "-".join(heading.lower().split())
        found = trend[trend["metric"] == url.choose(heading, name, titles, width=260)]
        charts.show(trends.chart(found), name)
        tables.show(trends.table(found), name=name, caption=caption)


def _show_annotations(scope: Scope) -> None:
    """Show the learning curves of the user's guided runs, and of the chosen ones."""
    variants = {group.record.variant for group in scope.chosen}
    points = [
        group
        for group in scope.offered
        if annotations(group.record) is None
        or not group.runs[0].shipped
        or group.record.variant in variants
    ]
    caption = (
        f"At 0 is {groups.system_title(trends.UNGUIDED)}, which uses no word label. At “all” is "
        f"{groups.system_title(trends.SUPERVISED)}, which uses those of every training document."
    )
    _show_trend("Learning curve", trends.by_annotations(points, scope.titles, scope.split), caption)


def _show_sweep(workspace: Workspace) -> None:
    """Show the user's runs of one variant on all datasets: at first, the sweep of the URL's run."""
    own = [run for run in workspace.runs.scan().runs if not run.shipped]
    by_variant = defaultdict(list)
    for group in groups.in_workspace(workspace, own):
        if group.having("dev") and group.record.history:
            by_variant[group.record.variant].append(group)
    if not (swept := {name: same for name, same in by_variant.items() if trends.varied(same)}):
        return
    named = (url.get("runs") or "").split(",")
    linked = max(own, key=lambda r: (r.id in named, bool(r.record.sweep), r.record.created)).record
    with st.container(horizontal=True):
        titles = {name: groups.system_title(name) for name in swept}
        chosen = swept[url.choose("Variant", "variant", titles, default=linked.variant)]
        settings = {name: name for name in trends.varied(chosen)}
        usual = next((name for name in (linked.sweep or "").split(", ") if name in settings), None)
        setting = url.choose("Setting", "swept", settings, default=usual)
    caption = "Of a setting that was run twice, the one with more seeds is shown, or the newer."
    _show_trend("Sweep", trends.by_setting(chosen, setting, "dev"), caption)
