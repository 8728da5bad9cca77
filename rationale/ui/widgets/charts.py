"""Show Plotly charts, with their notes and downloads."""

import plotly.graph_objects as go
import streamlit as st

from rationale.reports.charts.frame import notes_of
from rationale.reports.escaping import markdown

_CONFIG = {
    "displaylogo": False,
    "modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]],
    "toImageButtonOptions": {"format": "svg", "filename": "chart"},
}
# The theme's grey is too faint on a projector, and a phone scrolls panels that it cannot fit.
_STYLE = """<style>
.js-plotly-plot :is(.cartesianlayer, .infolayer) text { fill-opacity: 1 !important; }
[class*="st-key-panels-"] { overflow-x: auto; }
[class*="st-key-panels-"] [data-testid="stElementContainer"] { min-width: 760px; }
</style>"""


def show(figure: go.Figure, key: str | None = None, *, downloads: bool = True) -> None:
    """Show a chart and its notes. With `downloads`, its toolbar saves it as SVG."""
    st.html(_STYLE)
    with st.container(key=f"panels-{key}" if "xaxis2" in figure.layout else None):
        st.plotly_chart(figure, key=key, config=_CONFIG | {"displayModeBar": downloads})
    if notes := notes_of(figure):
        st.caption(markdown("\n".join(notes)))
