"""Keep the bar or cell that the reader clicked last in the URL, as `pick`."""

from collections.abc import Callable

import streamlit as st

from rationale.ui.widgets import url


def keep(source: str, draw: Callable[[str], str | None]) -> None:
    """Draw a chart or table. `draw` takes the widget's key, and names what is selected in it.

    A selection that is no longer the pick is cleared, so that the same click works again.
    """
    memory: dict[str, tuple[int, str | None]] = st.session_state.setdefault("picks", {})
    generation, before = memory.get(source, (0, None))
    if before not in (None, url.get("pick")):
        generation, before = generation + 1, None
    selected = draw(f"{source}-{generation}")
    memory[source] = generation, selected
    # Nothing is selected in a widget that is drawn anew, as after Back. The pick then stays.
    if selected not in (None, before):
        url.put(pick=selected)
        st.rerun()
