"""Keep the bar or cell that the reader clicked last in the URL, as `pick`."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from rationale.ui.widgets import pick_table, url


def table(rows: Sequence[pick_table.Row], **arguments: Any) -> None:
    """Draw a table whose links' targets are picks."""
    _put(pick_table.show(rows, picked=url.get("pick"), **arguments))


def keep(source: str, draw: Callable[[str], str | None]) -> None:
    """Draw a chart. `draw` takes the widget's key, and names what is selected in the chart.

    A selection that is no longer the pick is cleared, so that the same click works again.
    """
    memory: dict[str, tuple[int, str | None]] = st.session_state.setdefault("picks", {})
    generation, before = memory.get(source, (0, None))
    if before not in (None, url.get("pick")):
        generation, before = generation + 1, None
    selected = draw(f"{source}-{generation}")
    memory[source] = generation, selected
    # Nothing is selected in a widget that is drawn anew, as after Back. The pick then stays.
    if selected != before:
        _put(selected)


def _put(pick: str | None) -> None:
    if pick not in (None, url.get("pick")):
        url.put(pick=pick)
        st.rerun()
