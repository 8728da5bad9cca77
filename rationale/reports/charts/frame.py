"""What all charts share."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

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

    The notes go with the figure, and are printed under it on screen and in files.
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
        "meta": list(notes),
    }
    return go.Figure(traces, layout)


def notes_of(figure: go.Figure) -> list[str]:
    return list(figure.layout.meta or ())
