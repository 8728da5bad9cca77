"""Plausibility beside faithfulness, as one table and as charts."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from rationale.evaluation.faithfulness import SHARES, Drop, Faithfulness
from rationale.evaluation.glossary import FAITHFULNESS_METRICS, METRICS
from rationale.reports import results, tables
from rationale.reports.charts.frame import framed
from rationale.reports.charts.results import label
from rationale.reports.groups import Group
from rationale.reports.results import Average, Footnotes, Row
from rationale.workspace.workspace import Workspace

PLAUSIBILITY = ("map", "token_f1", "iou_f1")
AXES = {
    "comprehensiveness": "Comprehensiveness (points; higher is better)",
    "sufficiency": "Sufficiency (points; lower is better)",
}
CAPTION = (
    "Plausibility is agreement with people, in percent. Faithfulness is the fall in the predicted "
    "class's probability, in points, without the rationale (comprehensiveness, higher is better) "
    "and with it alone (sufficiency, lower is better), as the mean over the top 1, 5, 10, 20 and "
    "50% of the words. Only the rows of one model and the same documents compare directly."
)


def rows(workspace: Workspace, chosen: Sequence[Group], split: str) -> list[Row]:
    """Return the groups that score words, the best first among those that compare."""
    found = results.rows(chosen, split, [*PLAUSIBILITY, *FAITHFULNESS_METRICS], workspace)
    scoring = [row for row in found if row.group and row.group.record.has_word_scores]
    ranked = results.ranked(results.ranked(scoring, "map"), "comprehensiveness")
    return sorted(ranked, key=_measured_on)


def _measured_on(row: Row) -> tuple[bool, str, int]:
    """Sort the rows of one model and one sample together, and those not measured last."""
    if (stored := row.faithfulness) is None:
        return True, "", 0
    return False, stored.model, -stored.figures.documents


def table(found: Sequence[Row], notes: Footnotes) -> pd.DataFrame:
    """Return each system's plausibility and faithfulness. The notes name each one's model."""
    metrics = results.measured(found, [*PLAUSIBILITY, *FAITHFULNESS_METRICS])
    return tables.readable(found, metrics, notes).drop(columns="Seeds")


def controls(found: Sequence[Row], notes: Footnotes) -> pd.DataFrame:
    """Return faithfulness under each run's own cut-off, and with the words in a random order."""
    lines = []
    for row in found:
        if stored := row.faithfulness:
            drops = {"default cut-off": stored.figures.own_rule}
            drops["random order"] = Faithfulness.mean(stored.figures.random_curve)
            lines.append(
                {"System": notes.marked(row.name, row.notices)}
                | {
                    f"{METRICS[name].title}, {which}": Average(getattr(drop, name)).percent()
                    for name in FAITHFULNESS_METRICS
                    for which, drop in drops.items()
                }
            )
    return pd.DataFrame(lines)


def curves(found: Sequence[Row], name: str) -> go.Figure:
    """Return each run's curve, and that of a random order for each model."""

    def line(curve: Sequence[Drop], title: str, colour: str, dash: str | None) -> go.Scatter:
        return go.Scatter(
            x=[f"{share:.0%}" for share in SHARES],
            y=[100 * getattr(each, name) for each in curve],
            name=label(title),
            line={"color": colour, "dash": dash, "width": 2.5},
            mode="lines+markers",
        )

    lines, notes = [], Footnotes()
    random_lines: dict[tuple[str, int], go.Scatter] = {}
    for row in found:
        if stored := row.faithfulness:
            values, title = stored.figures, notes.marked(row.name, row.notices)
            lines.append(line(values.curve, title, row.colour, None))
            chance = line(values.random_curve, f"Random order, {stored.model}", row.colour, "dot")
            random_lines.setdefault((stored.model, values.documents), chance)
    lines += random_lines.values()
    chart = framed(
        lines, x="Top share of the words", y=AXES[name], legend_beside=True, notes=notes.lines()
    )
    return chart.update_xaxes(type="category")


def against_plausibility(found: Sequence[Row]) -> go.Figure:
    points, notes = [], Footnotes()
    for index, row in enumerate(found):
        if (x := row.values.get("comprehensiveness")) and (y := row.values.get("map")):
            marker = {"color": row.colour, "size": 16, "symbol": index % 20}
            name = label(notes.marked(row.name, row.notices))
            place = {"x": [100 * x.mean], "y": [100 * y.mean]}
            points.append(go.Scatter(**place, name=name, marker=marker, mode="markers"))
    x_title, y_title = "Faithfulness: comprehensiveness (points)", "Plausibility: MAP (%)"
    chart = framed(points, x=x_title, y=y_title, legend_beside=True, notes=notes.lines())
    return chart.update_layout(showlegend=True).update_xaxes(rangemode="tozero")
