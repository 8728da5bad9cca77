"""What all charts share."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import plotly.graph_objects as go

from rationale.evaluation.glossary import Floats
from rationale.reports import escaping

SYMBOLS = 20  # of Plotly's markers, those that are easy to tell apart
_LABEL_CHARACTERS = 42
_FONT_SIZE = 15
_LEGEND_ROW, _TALLEST = 22, 600


def framed(
    traces: list[Any],
    *,
    x: str,
    y: str,
    height: int = 420,
    legend_beside: bool = False,
    notes: Sequence[str] = (),
) -> go.Figure:
    """Return a figure with titled axes, and its legend below or beside.

    The notes go with the figure, and are printed under it.
    """
    if legend_beside:
        named = sum(trace.showlegend is not False for trace in traces)
        height = max(height, min(120 + _LEGEND_ROW * named, _TALLEST))
    axis = {"tickfont": {"size": _FONT_SIZE - 1}, "automargin": True}
    layout = {
        "xaxis": {**axis, "title": {"text": x, "font": {"size": _FONT_SIZE}}},
        "yaxis": {**axis, "title": {"text": y, "font": {"size": _FONT_SIZE}}},
        "legend": {
            **({} if legend_beside else {"orientation": "h", "yref": "container", "y": 0}),
            "font": {"size": _FONT_SIZE - 1},
            "tracegroupgap": 0,
        },
        "font": {"size": _FONT_SIZE},
        "margin": {"l": 10, "r": 10, "t": 24, "b": 10},
        "height": height,
        "meta": [note for note in notes if note],
    }
    return go.Figure(traces, layout)


def label(name: str, width: int = _LABEL_CHARACTERS) -> str:
    """Break a name into lines, so that a long one leaves the chart its room."""
    return "<br>".join(
        map(escaping.plotly, wrap(name, width, break_long_words=len(name) > _LABEL_CHARACTERS))
    )


def point(index: int, name: str, colour: str, x: Sequence[float], y: Sequence[float]) -> go.Scatter:
    """Return one system's points, whose shape tells it from the others in a chart."""
    marker = {"color": colour, "size": 15, "symbol": index % SYMBOLS}
    return go.Scatter(x=x, y=y, name=label(name), marker=marker, mode="markers", showlegend=True)


def error_bars(values: Floats, low: Floats, high: Floats) -> dict[str, object]:
    return {
        "array": (high - values).clip(0).tolist(),
        "arrayminus": (values - low).clip(0).tolist(),
    }


def notes_of(figure: go.Figure) -> list[str]:
    return list(figure.layout.meta or ())
