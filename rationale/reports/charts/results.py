"""Charts of stored runs: decision rules and training."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rationale.evaluation.costs import Epoch
from rationale.evaluation.curves import grid
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.rules import GRID, Kind, Rule
from rationale.reports import results
from rationale.reports.charts.frame import framed, label
from rationale.reports.groups import GREY, Group, for_one_chart
from rationale.reports.groups import group as regrouped
from rationale.reports.table import Footnotes, each_of
from rationale.workspace.current_metrics import evidence_changes

EPOCH_TITLES = {
    "dev_loss": "Dev loss",
    "train_loss": "Training loss",
    "dev_map": "Dev MAP (%)",
    "dev_token_f1": "Dev token F1 (%)",
    "dev_document_f1": "Dev document F1 (%)",
}
_NO_RUNS_OWN = Rule("top-k", 1)  # a curve is of every cut-off, however a run chose its own


def _line(group: Group, name: str, x: object, y: object, **style: object) -> go.Scatter:
    dash = "dash" if group.record.uses_word_labels else "dot" if not group.record.encoder else None
    line = {"color": group.colour, "width": 2.5, "dash": dash}
    return go.Scatter(x=x, y=y, name=label(name), line=line, **{"mode": "lines", **style})


def f1_against(groups: Sequence[Group], split: str, kind: Kind) -> go.Figure:
    """Return token F1 at each threshold or k, above the trivial baseline."""
    top_k, lines, notes = kind == "top-k", [], Footnotes()
    drawn, left_out = for_one_chart(groups, split)
    steps, first = (100 * GRID, 1) if top_k else (GRID, 0)  # k is never 0
    for group in drawn:
        if curves := group.curves(split):
            seeds = [each for each in curves if each.span == curves[0].span]
            notices = group.notices(split, _NO_RUNS_OWN)
            if len(seeds) < len(curves):
                notices.append(f"Of {len(seeds)} of its seeds: the others have another range.")
            name = notes.marked(results.name_of(group, split), notices)
            x = steps if top_k else grid(kind, seeds[0].span)
            y = 100 * np.mean([each.along(kind, METRICS["token_f1"]) for each in seeds], axis=0)
            lines.append(_line(group, name, x[first:].tolist(), y[first:].tolist()))
    floor = results.measure(drawn, split, ["token_f1"]).head(1).dropna(subset="value")
    for each in each_of(floor[floor["kind"] == results.BASELINE]):
        name, ends = label(notes.marked(each.name, each.notes)), [steps[0], steps[-1]]
        style = {"line": {"color": GREY, "dash": "longdash"}, "mode": "lines"}
        lines.append(go.Scatter(x=ends, y=[100 * each.value] * 2, name=name, **style))
    axis = "Words marked, k (% of each document)" if top_k else "Threshold on the score"
    below = notes.lines() + left_out
    chart = framed(lines, x=axis, y=f"Token F1 on {split} (%)", legend_beside=True, notes=below)
    return chart.update_yaxes(rangemode="tozero")


def _by_epoch(history: Sequence[Epoch], name: str) -> tuple[list[int], list[float]]:
    """Return the epochs that have a value, and those values."""
    known = [epoch for epoch in history if getattr(epoch, name) is not None]
    scale = 1 if name.endswith("loss") else 100
    return [each.number for each in known], [scale * getattr(each, name) for each in known]


def training_curves(groups: Sequence[Group], name: str) -> go.Figure:
    """Return a line for each system's first seed. The larger point is the epoch that was kept."""
    trained = [each.runs[0] for each in groups if each.record.history]
    # An epoch cannot be measured again, so the evidence is the one that the runs had then.
    drawn, notes = for_one_chart(regrouped(trained), "dev")
    shown, lines = {run for each in drawn for run in each.runs}, []
    for group in groups:
        x, y = _by_epoch(group.record.history, name)
        if x and group.runs[0] in shown:
            marker = {"size": [11 if number == group.record.best_epoch else 4 for number in x]}
            lines.append(_line(group, group.title, x, y, mode="lines+markers", marker=marker))
    if any(each.dataset and evidence_changes(each.dataset, "dev") for each in groups):
        notes.insert(0, "Measured during training, on the evidence as it was then.")
    return framed(lines, x="Epoch", y=EPOCH_TITLES[name], legend_beside=True, notes=notes)


def _live_line(history: Sequence[Epoch], name: str, title: str) -> go.Scatter:
    x, y = _by_epoch(history, name)
    return go.Scatter(x=x, y=y, name=title, mode="lines+markers")


def live_loss(losses: Sequence[tuple[float, float]], history: Sequence[Epoch]) -> go.Figure:
    x, y = [x for x, _ in losses], [y for _, y in losses]
    lines = [
        go.Scatter(x=x, y=y, name="training", mode="lines"),
        _live_line(history, "dev_loss", "dev"),
    ]
    return framed(lines, x="Epoch", y="Loss", height=260)


def live_metrics(history: Sequence[Epoch]) -> go.Figure:
    names = ("map", "token_f1", "document_f1")
    lines = [_live_line(history, f"dev_{name}", METRICS[name].title) for name in names]
    return framed(lines, x="Epoch", y="On dev (%)", height=260)
