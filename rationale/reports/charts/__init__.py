"""Plotly charts, in type large enough for a projector."""
