"""Charts of where runs go right and wrong. A click on a point names its trace and its index."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np
import plotly.graph_objects as go

from rationale.evaluation.metrics import Outcome
from rationale.evaluation.words import BINS, KINDS, Marked, Words, bin_edges, score_bins
from rationale.reports.charts.frame import error_bars, framed, label
from rationale.reports.escaping import plotly as text
from rationale.reports.table import Value

Series = Sequence[tuple[str, str]]  # each run's title and colour

EVIDENCE_COLOUR, OTHER_COLOUR = "#e69f00", "#737373"
_KIND_COLOURS = ("#6b6b6b", "#56b4e9", "#1f63b5")
_NARROWEST_TICK, _TICKS_ACROSS = 11, 100  # characters


def slice_bars(
    sizes: Mapping[str, Mapping[str, int]],
    values: Sequence[Sequence[Value | None]],
    series: Series,
    axes: tuple[str, str],
    hints: Sequence[str] = (),
) -> go.Figure:
    """Return a bar for each run and slice. `sizes` and `hints` describe the slices."""
    width = max(_NARROWEST_TICK, _TICKS_ACROSS // len(sizes))
    ticks = [f"{label(name, width)}<br>{size['Words']:,} words" for name, size in sizes.items()]
    counts = ("<br>".join(f"{name}: {n:,}" for name, n in size.items()) for size in sizes.values())
    hints = [text(hint).replace("\n", "<br>") for hint in hints]
    hover = ["<br>".join(each) for each in zip_longest(counts, hints, fillvalue="")]
    traces = []
    for (title, colour), own in zip(series, values, strict=True):
        means = np.array([each and each.mean for each in own], float)
        ends = np.array([(each and each.interval) or (None, None) for each in own], float)
        traces.append(
            go.Bar(
                x=ticks,
                y=means.tolist(),
                error_y=error_bars(means, *ends.T) | {"color": OTHER_COLOUR, "thickness": 1.5},
                hovertext=hover,
                hovertemplate="%{y:.1f}%<br>%{hovertext}",
                marker={"color": colour},
                name=text(title),
                showlegend=True,
            )
        )
    chart = framed(traces, x=text(axes[0]), y=f"{axes[1]} (%)", height=380)
    return chart.update_xaxes(type="category")


def share_bars(names: Sequence[str], shares: Sequence[Sequence[float]]) -> go.Figure:
    """Return a trace for each kind of word, and a bar for each name."""
    traces = [
        go.Bar(
            y=[text(name) for name in names],
            x=[100 * row[index] for row in shares],
            name=kind,
            marker={"color": colour},
            texttemplate="%{x:.0f}%",
            orientation="h",
        )
        for index, (kind, colour) in enumerate(zip(KINDS, _KIND_COLOURS, strict=True))
    ]
    chart = framed(traces, x="Share of the sum (%)", y="", height=150 + 36 * len(names))
    chart.update_layout(barmode="stack", legend={"traceorder": "normal"})
    return chart.update_yaxes(autorange="reversed")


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
    chart = framed(traces, x="Score", y="Share of words (%)", height=300)
    return chart.update_xaxes(range=marked.span)


def head_to_head(pairs: Sequence[tuple[Outcome, Outcome]], series: Series) -> go.Figure:
    """Return a point for each document. Above the diagonal, the first run is ahead."""
    first, second = (
        [100 * (each.average_precision or 0) for each in side] for side in zip(*pairs, strict=True)
    )
    colours = [series[a < b][1] for a, b in zip(first, second, strict=True)]
    marker, ids = {"size": 11, "opacity": 0.75, "color": colours}, [text(a.id) for a, _ in pairs]
    points = go.Scatter(x=second, y=first, hovertext=ids, mode="markers", marker=marker)
    y, x = (f"AP of {text(title)} (%)" for title, _ in series)
    top = min(100, 5 + max(*first, *second))
    chart = framed([points], x=x, y=y)
    return chart.add_shape(type="line", x0=0, y0=0, x1=top, y1=top, line={"color": OTHER_COLOUR})
