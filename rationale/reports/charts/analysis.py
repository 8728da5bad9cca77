"""Charts of where runs go right and wrong. A click on a point names its trace and its index."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from rationale.evaluation.metrics import Outcome
from rationale.evaluation.words import BINS, Marked, Words, bin_edges, score_bins
from rationale.reports.charts.frame import error_bars, framed, label
from rationale.reports.escaping import plotly as text
from rationale.reports.table import Value

Series = Sequence[tuple[str, str]]  # each run's title and colour

EVIDENCE_COLOUR, OTHER_COLOUR = "#e69f00", "#737373"
_TICK_LENGTH, _TITLE_LENGTH = 24, 34  # characters on a line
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
                error_x=error_bars(means, *ends.T) | {"color": OTHER_COLOUR, "thickness": 1.5},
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


def histogram(words: Words, marked: Marked) -> go.Figure:
    """Return the scores of the evidence words, then of the others. Each sums to 100%."""
    bins, edges, traces = score_bins(marked), bin_edges(marked), []
    for name, mask, colour in (
        ("evidence", words.evidence, EVIDENCE_COLOUR),
        ("other words", ~words.evidence, OTHER_COLOUR),
    ):
        counts = np.bincount(bins[mask], minlength=BINS)
        traces.append(
            go.Bar(
                x=((edges[1:] + edges[:-1]) / 2).tolist(),
                y=(100 * counts / max(1, counts.sum())).tolist(),
                hovertext=[f"{count:,} words" for count in counts],
                name=name,
                marker={"color": colour},
            )
        )
    chart = framed(traces, x="Score", y="Share of words (%)", height=240)
    return chart.update_xaxes(range=marked.span)


def head_to_head(pairs: Sequence[tuple[Outcome, Outcome]], series: Series) -> go.Figure:
    """Return a point for each document. Above the diagonal, the first run is ahead."""
    first, second = (
        [100 * (each.average_precision or 0) for each in side] for side in zip(*pairs, strict=True)
    )
    colours = [series[a < b][1] for a, b in zip(first, second, strict=True)]
    marker, ids = {"size": 11, "opacity": 0.75, "color": colours}, [text(a.id) for a, _ in pairs]
    points = go.Scatter(x=second, y=first, hovertext=ids, mode="markers", marker=marker)
    y, x = (label(f"AP of {title} (%)", _TITLE_LENGTH) for title, _ in series)
    top = min(100, 5 + max(*first, *second))
    chart = framed([points], x=x, y=y, height=320)
    return chart.add_shape(type="line", x0=0, y0=0, x1=top, y1=top, line={"color": OTHER_COLOUR})
