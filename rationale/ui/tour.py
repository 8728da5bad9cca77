"""A short tour, offered until someone has finished or declined it in this workspace."""

from contextlib import suppress

import streamlit as st

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.workspace.workspace import Workspace

_STOPS = {
    "compare": "On the left is the evidence that was marked; beside it, the words that each model "
    "chose. Drag **Threshold** and watch them change. Drag over words to note or export them.",
    "analyse": "Find the documents worth reading, and what a run gets wrong. Click a row or a bar "
    "to go to the place in the text.",
    "results": "Every run's figures on the real corpora, beside baselines and the published ones.",
    "try": "Score any text, or let the class mark its own evidence and then reveal the model's.",
    "losses": "Train a real head in seconds, and scrub through its epochs to see what a loss does.",
    "sana": "Click a word to take its attention away, and watch the prediction move.",
    "datasets": "Get the real corpora, or import your own. **Prepare for a lecture** "
    "fetches and encodes a dataset, so that nothing needs the network afterwards.",
}
_SEEN = "tour-seen"


def show(workspace: Workspace, page: str) -> None:
    slot = st.empty()  # always there, so that the elements after it keep their places
    if not st.session_state.get("touring") or page not in _STOPS:
        return
    pages = list(_STOPS)
    number = pages.index(page) + 1
    with slot.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Tour, {number} of {len(pages)}.** {_STOPS[page]}", width="stretch")
        if number < len(pages) and st.button("Next stop", type="primary"):
            st.switch_page(f"pages/{pages[number]}.py")
        st.button("End the tour", on_click=_end, args=(workspace,))


def offer(workspace: Workspace) -> None:
    if st.session_state.get("touring"):
        return
    new = not (workspace.home / _SEEN).exists() and _SEEN not in st.session_state
    with st.sidebar.container(horizontal=True):
        label = "New here? Take the tour" if new else "Take the tour"
        if st.button(label, type="primary" if new else "tertiary"):
            st.session_state["touring"] = True
            st.switch_page("pages/compare.py")
        if new:
            st.button("No", type="tertiary", on_click=_end, args=(workspace,))


def _end(workspace: Workspace) -> None:
    st.session_state.update({"touring": False, _SEEN: True})
    with suppress(RationaleError):  # in a read-only workspace, it is simply offered again
        access.require_writing("Ending the tour for everyone")
        atomic.write_text(workspace.home / _SEEN, "")
