"""Faithfulness as a table and as charts."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from rationale.evaluation.faithfulness import SHARES, Drop, Faithfulness
from rationale.reports.charts.frame import framed
from rationale.reports.escaping import plotly as text
from rationale.reports.groups import Group
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.run_record import RunFaithfulness

TITLES = {
    "comprehensiveness": "Comprehensiveness (points; higher is better)",
    "sufficiency": "Sufficiency (points; lower is better)",
}


@dataclass(frozen=True)
class Measured:
    group: Group
    run: Run
    found: RunFaithfulness

    def plausibility(self, split: str) -> float | None:
        return current_metrics.measure(self.run, self.group.dataset, split).get("map")


def _points(curve: Sequence[Drop], name: str) -> float:
    return float(100 * getattr(Faithfulness.mean(curve), name))


def table(measured: Sequence[Measured]) -> pd.DataFrame:
    rows = []
    for each in measured:
        figures = each.found.figures
        row: dict[str, object] = {"System": each.group.title}
        for name in TITLES:
            row |= {
                f"{name.capitalize()}, curve": _points(figures.curve, name),
                f"{name[:4].capitalize()}., random order": _points(figures.random_curve, name),
                f"{name[:4].capitalize()}., own rule": _points([figures.own_rule], name),
            }
        rows.append(row | {"Documents": figures.documents, "Model": each.found.model})
    return pd.DataFrame(rows)


def curves(measured: Sequence[Measured], name: str) -> go.Figure:
    """Each run's curve, and one of a random order for each model."""

    def line(curve: Sequence[Drop], title: str, colour: str, dash: str | None) -> go.Scatter:
        return go.Scatter(
            x=[f"{share:.0%}" for share in SHARES],
            y=[100 * getattr(each, name) for each in curve],
            name=text(title),
            line={"color": colour, "dash": dash, "width": 2.5},
            mode="lines+markers",
        )

    lines = [line(m.found.figures.curve, m.group.title, m.group.colour, None) for m in measured]
    by_model = {(m.found.model, m.found.figures.documents): m for m in reversed(measured)}
    lines += [
        line(m.found.figures.random_curve, f"Random order, {model}", m.group.colour, "dot")
        for (model, _), m in by_model.items()
    ]
    chart = framed(lines, x="Top share of the words", y=TITLES[name], height=400 + 22 * len(lines))
    return chart.update_xaxes(type="category")


def against_plausibility(measured: Sequence[Measured], split: str) -> go.Figure:
    points = [
        go.Scatter(
            x=[_points(each.found.figures.curve, "comprehensiveness")],
            y=[100 * plausibility],
            name=text(each.group.title),
            marker={"color": each.group.colour, "size": 16, "symbol": index % 20},
            mode="markers",
        )
        for index, each in enumerate(measured)
        if (plausibility := each.plausibility(split)) is not None
    ]
    x = "Faithfulness: comprehensiveness over the curve (points)"
    chart = framed(points, x=x, y="Plausibility: MAP (%)", height=340, legend_beside=True)
    return chart.update_layout(showlegend=True).update_xaxes(rangemode="tozero")
