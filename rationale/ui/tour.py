"""The welcome on the first screen, and a tour of every page."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from rationale import access, atomic
from rationale.errors import RationaleError
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems import kinds
from rationale.ui.widgets import address, url
from rationale.workspace.workspace import Workspace

STOPS = {
    "compare": "On the left is the evidence that was marked. Each further column is a run: the "
    "words that one model chose. Drag **Threshold** and watch them change. Drag over words to "
    "note them or make a figure. **Present** fills the screen.",
    "analyse": "Find the documents worth reading, the kinds of error that a run makes, and who "
    "agrees with whom. Click a row or a bar to go to its place in the text.",
    "try": "Score any text. In a lecture, let the class mark its own evidence first, and then "
    "reveal the model's.",
    "annotate": "If your documents have no evidence yet, mark some here, and a model learns from "
    "your marks.",
    "notes": "Each note from Compare keeps its view. Star the best ones to present them as "
    "slides, or download them all as a report of the meeting.",
    "results": "See how each system does on the real corpora, beside baselines and published "
    "results, and download the table for a paper.",
    "datasets": "Get a published corpus, or import your own file. **Prepare for a lecture** "
    "fetches all that a dataset needs, so that nothing needs the network afterwards.",
    "runs": "Train a model, load one from the hub, ask a language model or import scores. Rename, "
    "share and delete runs here too, and free disk space or restore from the trash.",
    "losses": "Train a small model in seconds, and step through its epochs to see a loss at work.",
    "sana": "Click a word to take its attention away, and watch the prediction move.",
}
_SEEN = "tour-seen"


def offer() -> None:
    if not url.get("tour") and st.button("Take the tour", type="tertiary", icon=":material/tour:"):
        url.put(tour="1")
        url.go("compare", {})


def show(workspace: Workspace, page: str, pages: Sequence[str]) -> None:
    """Draw this page's stop while the reader is on the tour, or else the welcome."""
    if not url.get("tour"):
        if page == "compare" and _is_new(workspace):
            _welcome(workspace)
        return
    number = pages.index(page) + 1
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Tour, {number} of {len(pages)}.** {STOPS[page]}", width="stretch")
        if number < len(pages) and st.button("Next stop", type="primary", key=f"after-{page}"):
            url.go(pages[number], {})
        st.button("End the tour", on_click=_end, args=(workspace,))


def _is_new(workspace: Workspace) -> bool:
    """Return whether the reader came without a link, to a workspace that nobody has toured."""
    seen = _SEEN in st.session_state or (workspace.home / _SEEN).exists()
    return not seen and "dataset" in address.current().place.assumed


def _welcome(workspace: Workspace) -> None:
    ids = [id for id in (url.get("runs") or "").split(",") if id in workspace.runs]
    runs = [workspace.runs.open(id) for id in ids[:2]]
    summaries = {groups.title(run): kinds.describe(run.record).summary for run in runs}
    lines = [f"**{markdown(title)}**: {markdown(text)}" for title, text in summaries.items()]
    with st.container(horizontal=True, vertical_alignment="center", key="welcome"):
        st.caption("  \n".join(lines), width="stretch")
        st.button("Hide this", type="tertiary", on_click=_end, args=(workspace,))


def _end(workspace: Workspace) -> None:
    url.put(tour=None)
    st.session_state[_SEEN] = True
    with suppress(RationaleError):  # a read-only workspace welcomes each visitor again
        access.require_writing("Ending the tour for everyone")
        atomic.write_text(workspace.home / _SEEN, "")
