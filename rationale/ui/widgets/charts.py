"""Show Plotly charts, with their notes and downloads."""

import re
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from rationale.reports.charts import files
from rationale.reports.charts.frame import notes_of
from rationale.reports.escaping import markdown
from rationale.ui.widgets.tables import offer_file

_CONFIG = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage"]}
# The theme's grey is too faint on a projector, and a phone scrolls panels that it cannot fit.
_STYLE = """<style>
.stPlotlyChart :is(.cartesianlayer, .infolayer) text { fill: currentColor !important; }
[class*="st-key-panels-"] { overflow-x: auto; }
[class*="st-key-panels-"] [data-testid="stElementContainer"] { min-width: 760px; }
</style>"""


def show(figure: go.Figure, key: str | None = None, *, downloads: bool = True) -> None:
    st.html(_STYLE)
    with st.container(key=f"panels-{key}" if "xaxis2" in figure.layout else None):
        st.plotly_chart(figure, key=key, config=_CONFIG)
    _add_footer(figure, key, downloads)


def pick_point(figure: go.Figure, key: str) -> tuple[int, int] | None:
    """Show a chart, and return the trace and the index of the point that the reader has clicked."""
    event = st.plotly_chart(
        figure, key=key, config=_CONFIG, on_select="rerun", selection_mode="points"
    )
    _add_footer(figure, key, downloads=True)
    points = event.selection.points
    return (points[0]["curve_number"], points[0]["point_index"]) if points else None


def _add_footer(figure: go.Figure, key: str | None, downloads: bool) -> None:
    if notes := notes_of(figure):
        st.caption(markdown("\n".join(notes)))
    if downloads:
        offer_files(figure, key)


def offer_files(figure: go.Figure, key: str | None = None) -> None:
    """Offer a chart as PDF and SVG. It is drawn only once the reader asks for it."""
    axes = f"{figure.layout.yaxis.title.text} {figure.layout.xaxis.title.text}"
    name = "-".join(re.findall(r"\w+", axes.lower())[:8])
    with st.container(horizontal=True):
        for format, title in files.FORMATS.items():
            content, own_key = partial(files.content, figure, format), f"{key or name}-{format}"
            offer_file(
                f"Chart as {title}", content, f"{name}.{format}", key=own_key, type="tertiary"
            )
