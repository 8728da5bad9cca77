"""Draw a Plotly chart again with Matplotlib, which needs no browser to write PDF and SVG."""

import html
import io
import re
from collections.abc import Sequence
from itertools import zip_longest
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from rationale.reports.charts.frame import notes_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = {"pdf": "PDF", "svg": "SVG"}
_WIDTH, _PIXELS_AN_INCH = 6.5, 110  # the width is that of a page, in inches
_DASHES = {"dot": ":", "dash": "--", "longdash": (0, (8, 3))}
_MARKERS = "osDPX^v<>"
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")  # Okabe and Ito's


def content(chart: go.Figure, format: str) -> bytes:
    """Return the chart and its notes as a file in one of FORMATS."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # A dollar sign in a name is not mathematics, and publishers refuse Type 3 fonts.
    with rc_context({"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9}):
        figure = Figure(figsize=(_WIDTH, chart.layout.height / _PIXELS_AN_INCH))
        draw(chart, figure)
        figure.savefig(file := io.BytesIO(), format=format, bbox_inches="tight")
    return file.getvalue()


def draw(chart: go.Figure, figure: "Figure") -> None:
    """Draw the chart's panels side by side, with one legend and the notes."""
    drawn = [trace for trace in chart.data if trace.type == "bar" or trace.mode != "text"]
    panels = sorted({trace.xaxis or "x" for trace in drawn}) or ["x"]
    along = "y" if any(trace.orientation == "h" for trace in drawn) else "x"
    given = [*(chart.layout[f"{along}axis"].categoryarray or ())]
    given += [place for trace in drawn for place in trace[along]]
    categories = list(dict.fromkeys(each for each in given if isinstance(each, str)))
    # Bars that share a slot stand at the same side of their place.
    slots = list(dict.fromkeys(t.offsetgroup or id(t) for t in drawn if t.type == "bar"))
    step = 1 if categories else min(np.diff(sorted(set(given))), default=1)
    row, named = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0], []
    for index, trace in enumerate(drawn):
        axes, across = row[panels.index(trace.xaxis or "x")], "x" if along == "y" else "y"
        places = _numbers([categories.index(x) if x in categories else x for x in trace[along]])
        values, colour = _numbers(trace[across]), _colour(trace, index)
        errors = {f"{across}err": _errors(trace[f"error_{across}"])}
        if trace.type == "bar":
            width = 0.8 * step / len(slots)
            places += width * (slots.index(trace.offsetgroup or id(trace)) - (len(slots) - 1) / 2)
            style = {"color": colour, "hatch": 4 * (trace.marker.pattern.shape or ""), **errors}
            mark = (axes.barh if along == "y" else axes.bar)(places, values, width, **style)
        else:
            mark = _draw_points(axes, trace, places, values, colour, errors)
        if trace.name and trace.showlegend is not False:
            named.append((mark, _plain(trace.name)))
    if categories:
        getattr(row[0], f"set_{along}ticks")(range(len(categories)), list(map(_plain, categories)))
    for axes, title in zip_longest(row, chart.layout.annotations[: len(row)]):
        _draw_frame(chart, axes, title.text if title else "")
    if named:
        beside: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        row[-1].legend(*zip(*named, strict=True), **beside)
    if notes := "\n".join(fill(note, 110) for note in notes_of(chart)):
        below: Any = {"xycoords": (row[0], row[0].xaxis.label), "textcoords": "offset points"}
        row[0].annotate(notes, (0, 0), (0, -6), va="top", fontsize=7.5, **below)


def _draw_points(
    axes: "Axes", trace: go.Scatter, x: Any, y: Any, colour: Any, errors: dict[str, Any]
) -> object:
    marker = _MARKERS[(trace.marker.symbol or 0) % len(_MARKERS)]
    sizes = np.square(np.divide(trace.marker.size or 6, 1.6))
    if "lines" not in trace.mode:
        return axes.scatter(x, y, sizes, colour, marker=marker)
    dashes = _DASHES.get(trace.line.dash, "-")
    axes.errorbar(x, y, color=colour, linestyle="none", linewidth=1, **errors)
    if "markers" in trace.mode:
        axes.scatter(x, y, sizes, color=colour, marker=marker)
    shown = marker if "markers" in trace.mode else ""
    return axes.plot(
        x, y, color=colour, linestyle=dashes, marker=shown, markersize=np.sqrt(sizes.min())
    )[0]


def _draw_frame(chart: go.Figure, axes: "Axes", title: str) -> None:
    axes.set_title(_plain(title))
    for name in "xy":
        axis = chart.layout[f"{name}axis"]
        axes.set(**{f"{name}label": _plain(axis.title.text or "")})
        if axis.type == "log":
            axes.set(**{f"{name}scale": "log"})
        if axis.rangemode == "tozero":
            axes.set(**{f"{name}lim": (min(0, getattr(axes, f"get_{name}lim")()[0]), None)})
    axes.yaxis.set_inverted(chart.layout.yaxis.autorange == "reversed")
    axes.spines[["top", "right"]].set_visible(False)


def _numbers(values: Sequence[float | None]) -> Any:
    return np.array(values, float)


def _errors(given: Any) -> Any:
    if given.array is None:
        return None
    below = given.array if given.arrayminus is None else given.arrayminus
    return np.abs([_numbers(below), _numbers(given.array)])


def _colour(trace: Any, index: int) -> Any:
    of_line = trace.line.color if trace.type == "scatter" else None
    found = of_line or trace.marker.color or _COLOURS[index % len(_COLOURS)]
    if isinstance(found, str) and found.startswith("rgb"):
        return "#" + "".join(f"{int(part):02x}" for part in re.findall(r"\d+", found))
    return found if isinstance(found, str) else list(found)


def _plain(label: str) -> str:
    return html.unescape(label.replace("<br>", "\n"))
