"""Mount ES modules as a Streamlit component, and hear each of its numbered changes in order.

A component is drawn again from the server's state at each reply, and Streamlit merges messages
that come close together. So the browser keeps every change until a reply acknowledges its
number, and sends again what is left. viewer/evidence/outbox.js is that end.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from pydantic_core import to_json

from rationale.errors import RationaleError
from rationale.reports.escaping import markdown
from rationale.viewer import modules

_RECEIVERS = "component-receivers"


@cache
def declared(entry: Path, *styles: Path) -> Callable[..., Any]:
    """Return the function that draws a module's default export as a component."""
    name, script = f"{entry.parent.name}_{entry.stem}", modules.script(entry)
    return st.components.v2.component(name, js=script, css=modules.style(*styles) or None)


def catch_up() -> None:
    """Hear the changes that have arrived but are not acknowledged, before a page is drawn.

    A click right after a drag stops the run that the drag began, and with it the drag's callback.
    """
    for receive in list(st.session_state.get(_RECEIVERS, {}).values()):
        receive()


def mount(folder: Path, *, key: str, data: object, on_change: Callable[[Any], None]) -> None:
    """Draw the view.js of a folder, which is given `data`.

    A change may come again after a reload, so whatever stores it must go by its `number`.
    """
    acknowledged: dict[str, int] = st.session_state.setdefault(f"{key}-acknowledged", {})
    refusals: list[str] = st.session_state.setdefault(f"{key}-refusals", [])

    def received() -> None:
        outbox = st.session_state.get(key, {}).get("outbox") or {}
        for change in outbox.get("changes", ()):
            if change["number"] > acknowledged.get(change["sender"], 0):
                try:
                    on_change(change)
                except RationaleError as error:
                    refusals.append(f"A change was not saved. {error}")
                acknowledged[change["sender"]] = change["number"]

    st.session_state.setdefault(_RECEIVERS, {})[key] = received
    # The place is kept even when it is empty, since a component that moves is mounted anew.
    with st.empty():
        if refusals:
            st.error(markdown("\n".join(dict.fromkeys(refusals))))
    # Strings, since Streamlit would import pandas to see whether a list is a table.
    text = to_json(data, inf_nan_mode="null").decode()
    sent = {"name": key, "json": text, "acknowledged": json.dumps(acknowledged)}
    draw = declared(folder / "view.js", modules.SHARED_STYLE, folder / "view.css")
    draw(key=key, data=sent, on_outbox_change=received)
    refusals.clear()
