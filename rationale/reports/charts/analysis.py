"""Chart how runs do on slices of a split."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from rationale.reports.charts.frame import error_bars, framed, label
from rationale.reports.escaping import plotly as text
from rationale.reports.table import Value

Series = Sequence[tuple[str, str]]  # each run's title and colour

_GREY = "#737373"
_TICK_LENGTH = 24  # characters on a line
_FRAME, _BAR = 110, 15  # pixels


def slice_bars(
    sizes: Mapping[str, Mapping[str, int]],
    values: Sequence[Sequence[Value | None]],
    series: Series,
    axes: tuple[str, str],
) -> go.Figure:
    """Return a bar for each run and slice. `sizes` describes the slices."""
    ticks = [label(name, _TICK_LENGTH) for name in sizes]
    hover = ["<br>".join(f"{name}: {n:,}" for name, n in size.items()) for size in sizes.values()]
    traces = []
    for (title, colour), own in zip(series, values, strict=True):
        means = np.array([each and each.mean for each in own], float)
        ends = np.array([(each and each.interval) or (None, None) for each in own], float)
        traces.append(
            go.Bar(
                x=means.tolist(),
                y=ticks,
                orientation="h",
                error_x=error_bars(means, *ends.T) | {"color": _GREY, "thickness": 1.5},
                hovertext=hover,
                hovertemplate="%{x:.1f}%<br>%{hovertext}",
                marker={"color": colour},
                name=text(title),
                showlegend=True,
            )
        )
    height = _FRAME + _BAR * len(series) * (len(sizes) + 1)
    chart = framed(traces, x=label(f"{axes[1]} (%)", _TICK_LENGTH), y=text(axes[0]), height=height)
    return chart.update_yaxes(type="category", autorange="reversed")
