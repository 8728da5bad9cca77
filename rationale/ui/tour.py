"""A tour of every page."""

import streamlit as st

from rationale.ui.pages import PAGES
from rationale.ui.widgets import url

STOPS = {
    "compare": "The evidence is marked on the words. Each lane under them is a run: the words that "
    "one model chose. Drag **Threshold** and watch them change. Drag over words to note them or "
    "make a figure. **Present** fills the screen.",
    "analyse": "The findings say what stands out, and each further tab answers one question. A "
    "count opens its examples, and an example its place in the text. **Report** saves it all.",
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
    "train": "Train any variant, or load a model from the hub. Its loss and dev metrics are drawn "
    "as they come, and the result opens in Compare.",
    "runs": "Rename, pass on and delete runs. Or make one from another system: import its scores, "
    "ask a language model, or explain a classifier.",
    "thesis": "Each claim of the thesis, with its published chart, ours, and a verdict.",
    "losses": "A small model trains on the sample reviews. Step through its epochs to see each "
    "loss at work.",
    "sana": "Click a word to take its attention away, and watch the prediction move.",
}


def offer() -> None:
    if not url.get("tour") and st.button("Take the tour", type="tertiary", icon=":material/tour:"):
        url.put(tour="1")
        url.go("compare", {})


def show(page: str) -> None:
    """Draw this page's stop, while the reader is on the tour."""
    if not url.get("tour"):
        return
    pages = list(PAGES)
    number = pages.index(page) + 1
    with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f"**Tour, {number} of {len(pages)}.** {STOPS[page]}", width="stretch")
        if number < len(pages) and st.button("Next stop", type="primary", key=f"after-{page}"):
            url.go(pages[number], {})
        st.button("End the tour", on_click=lambda: url.put(tour=None))
