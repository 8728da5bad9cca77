"""Lead from a group of words to the places where they stand."""

from typing import NoReturn

import numpy as np
import pandas as pd
import streamlit as st

from rationale.data.document import Document, Marks
from rationale.evaluation.words import Marked, Words
from rationale.reports.escaping import markdown
from rationale.ui.widgets import tables, url
from rationale.viewer.scene import word_details

_LISTED = 200
_CONTEXT_WORDS = 7


def open_document(id: str, words: tuple[int, int] | None, **more: str) -> NoReturn:
    url.go("compare", {**url.carried(), "doc": id, "words": url.selection_text(words), **more})


def show(words: Words, mask: Marks, marked: Marked, *, title: str, key: str) -> None:
    """The contexts of the words in the mask. A click on one opens it in Compare."""
    found = np.flatnonzero(mask)
    listed = found[np.linspace(0, len(found) - 1, min(_LISTED, len(found)), dtype=int)]
    spread = f", {_LISTED} of them listed" if len(found) > _LISTED else ""
    st.markdown(
        f"**{markdown(title)}**: {len(found):,} words{spread}. Click one to read it in place."
    )
    if not len(listed):
        return
    places = [(words.documents[words.document[n]], int(words.position[n])) for n in listed]
    table = pd.DataFrame(
        {
            "Context": [_context(*place) for place in places],
            "Score": marked.scores[listed].astype(float).round(2),
            "Marked": marked.marks[listed],
            "Evidence": words.evidence[listed],
            "Correction": [word_details(document).get(n, "") for document, n in places],
            "Document": [document.id for document, _ in places],
        }
    )
    shown = table if table["Correction"].any() else table.drop(columns="Correction")
    if (row := tables.pick_row(shown, f"places-{key}-{title}", decimals=2)) is not None:
        document, position = places[row]
        open_document(document.id, (position, position + 1))


def _context(document: Document, position: int) -> str:
    first = max(0, position - _CONTEXT_WORDS)
    last = min(len(document) - 1, position + _CONTEXT_WORDS)
    before = document.text[document.word_starts[first] : document.word_starts[position]]
    after = document.text[document.word_ends[position] : document.word_ends[last]]
    return " ".join(f"{before}«{document.words[position]}»{after}".split())
