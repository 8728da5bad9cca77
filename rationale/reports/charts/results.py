"""Charts of stored runs: metrics, decision rules, costs and training."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rationale.evaluation.costs import Epoch
from rationale.evaluation.curves import grid
from rationale.evaluation.metrics import ERASER_TITLES, METRIC_TITLES
from rationale.evaluation.rules import GRID, Kind
from rationale.reports.charts.frame import framed
from rationale.reports.escaping import plotly as text
from rationale.reports.groups import Group
from rationale.reports.results import Row

EPOCH_TITLES = {
    "dev_loss": "Dev loss",
    "train_loss": "Training loss",
    "dev_map": "Dev MAP (%)",
    "dev_token_f1": "Dev token F1 (%)",
    "dev_document_f1": "Dev document F1 (%)",
}
_GREY = "#8c8c8c"


def metric_bars(rows: Sequence[Row], metric: str) -> go.Figure:
    """Published figures are hatched, and named as published."""
    shown = [(row, figure) for row in rows if (figure := row.figures.get(metric))]
    means = [100 * figure.mean for _, figure in shown]
    spreads = [100 * (figure.deviation or 0) for _, figure in shown]
    names = [text(row.name) for row, _ in shown]
    bars = go.Bar(
        y=names,
        x=means,
        error_x={"array": spreads, "color": _GREY, "thickness": 1.5, "width": 0},
        marker={
            "color": [row.colour for row, _ in shown],
            "pattern": {"shape": ["/" if row.kind == "published" else "" for row, _ in shown]},
        },
        hovertext=[text(f"{figure.percent()}, {row.setup}") for row, figure in shown],
        hoverinfo="y+text",
        orientation="h",
    )
    title = f"{(METRIC_TITLES | ERASER_TITLES)[metric]} (%)"
    return _ranked(bars, names, np.add(means, spreads).tolist(), [f"{m:.1f}" for m in means], title)


def cost_bars(table: pd.DataFrame, column: str, colours: dict[str, str]) -> go.Figure:
    known = table.dropna(subset=column)
    names, values = [text(name) for name in known["System"]], list(known[column])
    bars = go.Bar(
        y=names,
        x=values,
        marker={
            "color": [colours.get(name, _GREY) for name in known["System"]],
            "pattern": {"shape": ["" if name in colours else "/" for name in known["System"]]},
        },
        hovertext=[text(each) for each in known["Hardware"]],
        orientation="h",
    )
    return _ranked(
        bars, names, values, [f"{v:,.0f}" if v >= 100 else f"{v:.3g}" for v in values], column
    )


def _ranked(
    bars: go.Bar, names: list[str], ends: list[float], labels: list[str], title: str
) -> go.Figure:
    """Bars from the top down, each with its figure past its end."""
    figures = go.Scatter(
        x=ends,
        y=names,
        text=[f" {label}" for label in labels],
        mode="text",
        textposition="middle right",
        hoverinfo="skip",
        cliponaxis=False,
    )
    chart = framed([bars, figures], x=title, y="", height=90 + 25 * len(names))
    chart.update_xaxes(range=[0, 1.18 * max(ends, default=1)])
    chart.update_yaxes(range=[len(names) - 0.5, -0.5], dtick=1)
    return chart.update_layout(showlegend=False, margin={"r": 36, "t": 8})


def _along(group: Group, split: str, kind: Kind, figure: str) -> list[float] | None:
    """A token figure at each value of the rule, as the mean over seeds in percent."""
    curves = group.curves(split)
    figures = [[getattr(counts, figure) for counts in each.along(kind)] for each in curves]
    return (100 * np.mean(figures, axis=0)).tolist() if figures else None


def _line(group: Group, x: Sequence[float], y: Sequence[float], **style: object) -> go.Scatter:
    dash = "dash" if group.record.uses_word_labels else "dot" if not group.record.encoder else None
    line = {"color": group.colour, "width": 2.5, "dash": dash}
    return go.Scatter(x=x, y=y, name=text(group.title), line=line, **{"mode": "lines", **style})


def f1_against(groups: Sequence[Group], split: str, kind: Kind, floor: float | None) -> go.Figure:
    """`floor` is the F1 of marking every word of each positive document."""
    top_k = kind == "top-k"
    steps = (GRID * 100 if top_k else GRID).tolist()

    def own_steps(group: Group) -> list[float]:
        return list(steps[1:] if top_k else grid(kind, group.record.score_range).tolist())

    lines = [
        _line(group, own_steps(group), f1[top_k:])
        for group in groups
        if (f1 := _along(group, split, kind, "f1"))
    ]
    if floor is not None:
        name, style = "Every word of each positive document", {"color": _GREY, "dash": "longdash"}
        ends = [steps[0], steps[-1]]
        lines.append(go.Scatter(x=ends, y=[100 * floor] * 2, name=name, line=style, mode="lines"))
    x = "Decision rule's k (% of each document's words)" if top_k else "Threshold on the score"
    return framed(lines, x=x, y="Token F1 (%)", legend_beside=True).update_yaxes(rangemode="tozero")


def precision_recall(groups: Sequence[Group], split: str) -> go.Figure:
    lines = []
    for group in groups:
        recall, precision = (_along(group, split, "threshold", f) for f in ("recall", "precision"))
        counts = [curves.marked["threshold"] for curves in group.curves(split)]
        if recall and precision:
            steps = int(np.all(counts, axis=0).sum())  # precision needs a marked word
            hover = [
                f"threshold {value:g}"
                for value in grid("threshold", group.record.score_range)[:steps]
            ]
            lines.append(_line(group, recall[:steps], precision[:steps], hovertext=hover))
    chart = framed(lines, x="Token recall (%)", y="Token precision (%)", legend_beside=True)
    return chart.update_yaxes(rangemode="tozero")


def _epoch_values(history: Sequence[Epoch], name: str) -> list[float | None]:
    scale = 1 if name.endswith("loss") else 100
    return [None if (v := getattr(epoch, name)) is None else scale * v for epoch in history]


def training_curves(groups: Sequence[Group], name: str) -> go.Figure:
    """A line for each seed. The larger point is the epoch that was kept."""
    lines = []
    for group in groups:
        for index, run in enumerate(group.seeds.values()):
            history, values = run.record.history, _epoch_values(run.record.history, name)
            if any(value is not None for value in values):
                sizes = [11 if each.number == run.record.best_epoch else 4 for each in history]
                lines.append(
                    _line(
                        group,
                        [each.number for each in history],
                        values,  # type: ignore[arg-type]
                        mode="lines+markers",
                        marker={"size": sizes},
                        legendgroup=group.title,
                        showlegend=index == 0,
                    )
                )
    return framed(lines, x="Epoch", y=EPOCH_TITLES[name], legend_beside=True)


def live_loss(losses: Sequence[tuple[float, float]], history: Sequence[Epoch]) -> go.Figure:
    epochs = [each.number for each in history]
    lines = [
        go.Scatter(
            x=[x for x, _ in losses], y=[y for _, y in losses], name="training", mode="lines"
        ),
        go.Scatter(
            x=epochs, y=_epoch_values(history, "dev_loss"), name="dev", mode="lines+markers"
        ),
    ]
    return framed(lines, x="Epoch", y="Loss", height=260)


def live_metrics(history: Sequence[Epoch]) -> go.Figure:
    epochs = [each.number for each in history]
    names = {"dev_map": "MAP", "dev_token_f1": "token F1", "dev_document_f1": "document F1"}
    lines = [
        go.Scatter(x=epochs, y=_epoch_values(history, name), name=title, mode="lines+markers")
        for name, title in names.items()
    ]
    return framed(lines, x="Epoch", y="On dev (%)", height=260)
