"""Charts of where runs go right and wrong. A click on a point names its trace and its index."""

from collections.abc import Sequence
from textwrap import wrap

import numpy as np
import plotly.graph_objects as go

from rationale.evaluation.metrics import Outcome
from rationale.evaluation.slices import SliceFigure
from rationale.evaluation.words import BINS, KINDS, Marked, Words, bin_edges, score_bins
from rationale.reports.charts.frame import framed
from rationale.reports.escaping import plotly as text

Series = Sequence[tuple[str, str]]  # each run's title and colour

EVIDENCE_COLOUR, OTHER_COLOUR = "#e69f00", "#737373"


def slice_bars(
    figures: Sequence[Sequence[SliceFigure]],
    series: Series,
    *,
    x: str,
    y: str,
    hints: Sequence[str] = (),
) -> go.Figure:
    """Return a bar for each slice and run. `figures` has a row for each slice.

    `hints` adds a hover text to each.
    """
    traces = []
    for (title, colour), column in zip(series, zip(*figures, strict=True), strict=True):
        values = np.array([[each.value, each.low, each.high] for each in column], float) * 100
        counts = [
            f"{each.documents:,} documents, {each.words:,} words, {each.evidence:,} of evidence"
            for each in column
        ]
        extra = [text(hint).replace("\n", "<br>") for hint in hints] or [""] * len(counts)
        traces.append(
            go.Bar(
                x=[_tick(each, len(column)) for each in column],
                y=values[:, 0].tolist(),
                error_y={
                    "array": (values[:, 2] - values[:, 0]).tolist(),
                    "arrayminus": (values[:, 0] - values[:, 1]).tolist(),
                    "color": OTHER_COLOUR,
                    "thickness": 1.5,
                },
                hovertext=[f"{count}<br>{hint}" for count, hint in zip(counts, extra, strict=True)],
                hovertemplate="%{y:.1f}%<br>%{hovertext}",
                marker={"color": colour},
                name=text(title),
                showlegend=True,
            )
        )
    return framed(traces, x=text(x), y=f"{y} (%)", height=380).update_xaxes(type="category")


def _tick(figure: SliceFigure, slices: int) -> str:
    lines = wrap(figure.name, max(11, 100 // slices), break_long_words=False)
    return "<br>".join([*map(text, lines), f"{figure.words:,} words"])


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
        for index, (kind, colour) in enumerate(
            zip(KINDS, ("#6b6b6b", "#56b4e9", "#1f63b5"), strict=True)
        )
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
        counts = np.bincount(bins[mask & marked.scored], minlength=BINS)
        traces.append(
            go.Bar(
                x=((edges[1:] + edges[:-1]) / 2).tolist(),
                y=(100 * counts / max(1, counts.sum())).tolist(),
                hovertext=[f"{count:,} words" for count in counts],
                name=name,
                marker={"color": colour},
            )
        )
    return framed(traces, x="Score", y="Share of words (%)", height=300).update_xaxes(
        range=marked.span
    )


def head_to_head(pairs: Sequence[tuple[Outcome, Outcome]], series: Series) -> go.Figure:
    """Return a point for each document. Above the diagonal, the first run is ahead."""
    first, second = (
        [100 * (each.average_precision or 0) for each in side] for side in zip(*pairs, strict=True)
    )
    points = go.Scatter(
        x=second,
        y=first,
        hovertext=[text(each.id) for each, _ in pairs],
        mode="markers",
        marker={
            "size": 11,
            "opacity": 0.75,
            "color": [series[a < b][1] for a, b in zip(first, second, strict=True)],
        },
    )
    y, x = (f"AP of {text(title)} (%)" for title, _ in series)
    top = min(100, 5 + max(*first, *second))
    chart = framed([points], x=x, y=y)
    return chart.add_shape(type="line", x0=0, y0=0, x1=top, y1=top, line={"color": OTHER_COLOUR})
