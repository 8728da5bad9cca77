"""Show Plotly charts."""

import plotly.graph_objects as go
import streamlit as st

_CONFIG = {"displaylogo": False, "toImageButtonOptions": {"format": "svg"}}


def show(figure: go.Figure, key: str | None = None) -> None:
    st.plotly_chart(figure, key=key, config=_CONFIG)


def pick_point(figure: go.Figure, key: str) -> tuple[int, int] | None:
    """The trace and the index of the point that the reader has clicked."""
    event = st.plotly_chart(
        figure, key=key, config=_CONFIG, on_select="rerun", selection_mode="points"
    )
    points = event.selection.points
    return (points[0]["curve_number"], points[0]["point_index"]) if points else None
