"""Systems by datasets, with each published value under ours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from rationale.reports.charts.frame import error_bars, framed, label
from rationale.reports.groups import GREY

_NAME_CHARACTERS, _TITLE_CHARACTERS = 22, 20  # on a line
_FRAME, _ROW = 150, 42  # pixels
_HEADROOM = 1.25  # beyond the longest bar, for its number


@dataclass(frozen=True, kw_only=True)
class Bar:
    system: str  # a published value stands under ours if they have the same system
    dataset: str  # its title
    value: float
    colour: str = GREY
    published: bool = False
    interval: tuple[float, float] | None = None

    @property
    def end(self) -> float:
        return max(self.value, self.interval[1]) if self.interval else self.value


def by_dataset(bars: Sequence[Bar], axis: str, notes: Sequence[str] = ()) -> go.Figure:
    """Return a panel for each dataset and a row for each system, in the order they are met."""
    datasets = list(dict.fromkeys(bar.dataset for bar in bars))
    systems = list(dict.fromkeys(map(_row, bars)))
    chart = framed([], x="", y="", height=_FRAME + _ROW * len(systems), notes=notes)
    titles = [label(each, _TITLE_CHARACTERS) for each in datasets]
    chart.set_subplots(1, len(titles), shared_yaxes=True, column_titles=titles)
    for published in sorted({bar.published for bar in bars}):
        own = [bar for bar in bars if bar.published == published]
        for column, dataset in enumerate(datasets, 1):
            if drawn := [bar for bar in own if bar.dataset == dataset]:
                chart.add_traces(_traces(drawn), rows=1, cols=column)
        name = "Published" if published else "Ours"
        key = go.Bar(x=[None], y=[None], name=name, marker=_marker(GREY, published))
        chart.add_trace(key.update(orientation="h", offsetgroup=name, showlegend=True))
    longest = _HEADROOM * max(bar.end for bar in bars)
    chart.update_xaxes(range=[0, longest], title_text=label(axis, _TITLE_CHARACTERS), nticks=4)
    first = chart.layout.xaxis
    chart.update_xaxes(tickfont=first.tickfont, title_font=first.title.font)
    chart.update_yaxes(type="category", categoryarray=systems, autorange="reversed", dtick=1)
    chart.update_layout(dragmode=False, legend={"itemclick": False, "itemdoubleclick": False})
    return chart.update_layout(scattermode="group", bargap=0.16, margin={"t": 44, "r": 24})


def _row(bar: Bar) -> str:
    return label(bar.system, _NAME_CHARACTERS)


def _marker(colour: object, published: bool) -> dict[str, object]:
    pattern = {"shape": "/" if published else "", "size": 6, "solidity": 0.35}
    return {"color": colour, "pattern": pattern, "line": {"color": colour, "width": 1}}


def _traces(bars: Sequence[Bar]) -> list[go.Bar | go.Scatter]:
    """Return the bars, which are all ours or all published, and their numbers."""
    source = "Published" if bars[0].published else "Ours"
    values = np.array([bar.value for bar in bars])
    ends = np.array([bar.interval or (None, None) for bar in bars], float)
    shared = {"y": list(map(_row, bars)), "orientation": "h", "offsetgroup": source}
    drawn = go.Bar(
        x=values.tolist(),
        name=f"{label(bars[0].dataset)}, {source.lower()}",
        marker=_marker([bar.colour for bar in bars], bars[0].published),
        error_x=error_bars(values, *ends.T) | {"thickness": 1.5, "width": 0, "color": GREY},
        hovertemplate="%{y}: %{x:.2f}",
    )
    numbers = go.Scatter(  # a bar's own text would lie on its interval
        x=[bar.end for bar in bars],
        text=[f" {bar.value:.1f}" for bar in bars],
        textfont={"style": "italic"} if bars[0].published else {"weight": "bold"},
        textposition="middle right",
        mode="text",
        hoverinfo="skip",
        cliponaxis=False,
    )
    return [each.update(showlegend=False, **shared) for each in (drawn, numbers)]
