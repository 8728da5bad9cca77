"""Swept runs as a table and a chart, like Tables 6.1-6.7 of Bujel 2022."""

from collections import defaultdict
from collections.abc import Sequence
from textwrap import wrap

import pandas as pd
import plotly.graph_objects as go

from rationale.evaluation.metrics import METRIC_TITLES
from rationale.models.encoders.reading import encoder_title
from rationale.reports import groups
from rationale.reports.charts.frame import framed
from rationale.reports.escaping import plotly as text
from rationale.reports.results import Figure
from rationale.workspace.run import Run

METRICS = ("document_f1", "token_f1", "map")
_LEGEND_CHARACTERS = 30  # what fits under one of three charts on a projector

Points = dict[str, dict[object, list[Run]]]  # line -> swept value -> runs of different seeds


def settings(run: Run) -> dict[str, object]:
    record = run.record
    fixed = {"encoder": encoder_title(record.encoder), "mode": record.mode, "seed": record.seed}
    return {**record.options, **fixed}


def varied(runs: Sequence[Run]) -> list[str]:
    """The settings in which these runs differ, the seed last."""
    values = defaultdict(set)
    for run in runs:
        for name, value in settings(run).items():
            values[name].add(value)
    swept = {name for run in runs for name in (run.record.sweep or "").split(", ")}
    names = [name for name in values if len(values[name]) > 1]
    return sorted(names, key=lambda name: (name not in swept, name == "seed"))


def points(runs: Sequence[Run], swept: str) -> Points:
    """Runs share a line only if they differ in nothing but the swept setting and the seed."""
    others = [name for name in varied(runs) if name not in (swept, "seed")]
    lines: Points = defaultdict(lambda: defaultdict(list))
    newest = {}
    for run in sorted(runs, key=lambda run: run.record.created):
        values = settings(run)
        if swept in values:
            line = ", ".join(
                [run.record.dataset, *(f"{n}={values[n]}" for n in others if n in values)]
            )
            newest[line, values[swept], run.record.seed] = run
    for (line, value, _), run in sorted(newest.items(), key=lambda item: _order(item[0][1])):
        lines[line][value].append(run)
    return lines


def _order(value: object) -> tuple[float, str]:
    try:
        return float(str(value)), ""
    except ValueError:
        return float("inf"), str(value)


def _figure(runs: Sequence[Run], metric: str) -> Figure | None:
    return Figure.of([run.metrics("dev").get(metric) for run in runs])


def measured(lines: Points) -> list[str]:
    """Without evidence there are no word metrics."""
    runs = [run for line in lines.values() for same in line.values() for run in same]
    return [metric for metric in METRICS if _figure(runs, metric)] or [METRICS[0]]


def _values(lines: Points) -> list[object]:
    return sorted({value for line in lines.values() for value in line}, key=_order)


def table(lines: Points, swept: str) -> pd.DataFrame:
    """A row for each value, and the dev figures for each line."""

    def cell(runs: Sequence[Run], metric: str) -> str:
        return figure.percent() if (figure := _figure(runs, metric)) else "–"

    return pd.DataFrame(
        {swept: str(value)}
        | {
            f"{name}: {METRIC_TITLES[metric]}": cell(line.get(value, []), metric)
            for name, line in lines.items()
            for metric in measured(lines)
        }
        for value in _values(lines)
    )


def chart(lines: Points, swept: str, metric: str) -> go.Figure:
    traces = []
    for name, line in lines.items():
        figures = {value: f for value, runs in line.items() if (f := _figure(runs, metric))}
        traces.append(
            go.Scatter(
                x=[text(str(value)) for value in figures],
                y=[100 * each.mean for each in figures.values()],
                error_y={"array": [100 * (each.deviation or 0) for each in figures.values()]},
                name="<br>".join(map(text, wrap(name, _LEGEND_CHARACTERS))),
                mode="lines+markers",
                showlegend=True,
            )
        )
    height = 320 + 20 * sum(trace.name.count("<br>") + 1 for trace in traces)
    figure = framed(traces, x=text(swept), y=f"Dev {METRIC_TITLES[metric]} (%)", height=height)
    order = [text(str(value)) for value in _values(lines)]
    return figure.update_xaxes(type="category", categoryorder="array", categoryarray=order)


def variant_title(run: Run) -> str:
    return groups.title(run).partition(" (")[0]
