"""Lead from a group of words to the places where they stand."""

import re
from typing import NoReturn

import numpy as np
import streamlit as st

from rationale.data.document import Document, Marks
from rationale.evaluation.words import Marked, Words
from rationale.reports.escaping import markdown
from rationale.ui.widgets import address, pick_table, url
from rationale.ui.widgets.pick_table import Link
from rationale.viewer.segment import word_details
from rationale.wording import plural

_LISTED = 200
_CONTEXT_WORDS = 7
_VERDICTS = {  # by whether the word is marked, and whether it is evidence
    (True, True): "hit",
    (True, False): "false alarm",
    (False, True): "miss",
    (False, False): "rightly left alone",
}


def open_document(id: str, words: tuple[int, int] | None, **more: str) -> NoReturn:
    """Open a document of the chosen split in Compare, with these words selected."""
    shared = {name: url.get(name) for name in address.SHARED}
    url.go("compare", {**shared, "doc": id, "words": url.selection_text(words), **more})


def show(words: Words, mask: Marks, marked: Marked, *, title: str) -> None:
    """List the contexts of the words in the mask. A click on one opens it in Compare."""
    found = np.flatnonzero(mask)
    listed = found[np.linspace(0, len(found) - 1, min(_LISTED, len(found)), dtype=int)]
    spread = f", {_LISTED} of them listed" if len(found) > _LISTED else ""
    advice = "Click one to read it in place." if len(found) else ""
    st.markdown(f"**{markdown(title)}**: {plural(len(found), 'word')}{spread}. {advice}")
    if not len(listed):
        return
    places = {str(n): (words.documents[words.document[n]], int(words.position[n])) for n in listed}
    rows: list[pick_table.Row] = [
        {
            "Context": _context(document, position, target),
            "Score": f"{marked.scores[n]:.3g}",
            "Verdict": _VERDICTS[marked.marks[n], words.evidence[n]],
            "Correction": word_details(document).get(position),
            "Document": document.id,
        }
        for n, (target, (document, position)) in zip(listed, places.items(), strict=True)
    ]
    if (target := pick_table.show(rows, key="contexts", label="Contexts")) in places:
        document, position = places[target]
        of_the_query = url.get("part") == "query"  # Compare selects only words of the text
        open_document(document.id, None if of_the_query else (position, position + 1))


def _context(document: Document, position: int, target: str) -> Link:
    first = max(0, position - _CONTEXT_WORDS)
    last = min(len(document) - 1, position + _CONTEXT_WORDS)
    before = document.text[document.word_starts[first] : document.word_starts[position]]
    after = document.text[document.word_ends[position] : document.word_ends[last]]
    before, after = (re.sub(r"\s+", " ", text) for text in (before, after))
    return Link(document.words[position], target, before, after)
