"""Lead from a count to its passages, and from a passage to its place in Compare."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import streamlit as st

from rationale.analysis import passages
from rationale.analysis.passages import Passage
from rationale.data import rewriting
from rationale.data.document import Document, Marks
from rationale.evaluation.words import Words
from rationale.reports.escaping import markdown
from rationale.ui.widgets import address, pick_table, url
from rationale.ui.widgets.pick_table import Link
from rationale.viewer.segment import word_details

LISTED = 100
_OPENING = 140  # characters that stand for a whole document

Found = Mapping[Passage, str]  # each with a note, which may be empty


@dataclass(frozen=True)
class Listing:
    """A cell that opens a list of passages. The URL's `pick` names the list that is open."""

    link: Link
    title: str
    find: Callable[[], Found]
    view: Mapping[str, str] = field(default_factory=dict)  # what else Compare is to be told


def open_document(id: str, words: tuple[int, int] | None, **more: str) -> NoReturn:
    """Open a document of the chosen split in Compare, with these words selected."""
    shared = {name: url.get(name) for name in address.SHARED}
    url.go("compare", {**shared, "doc": id, "words": url.selection_text(words), **more})


def under(words: Words, mask: Marks) -> Found:
    """Return stretches under the mask from all over the split, with their annotated corrections."""
    by_id = {each.id: each for each in words.documents}
    found = passages.examples(words, mask, LISTED)
    return {each: word_details(by_id[each.document]).get(each.start, "") for each in found}


def whole(document: Document) -> Passage:
    """Return the opening of a document, as a passage that selects no words."""
    opening = document.text[:_OPENING] + ("…" if len(document.text) > _OPENING else "")
    return Passage(document=document.id, start=0, end=0, text="", before=opening, after="")


def of_phrase(document: Document, phrase: str) -> Passage:
    """Return a phrase's first place in the text, or else the whole document."""
    places = rewriting.find(document, phrase) if phrase else []
    return passages.within(document, places[0].start, places[0].stop) if places else whole(document)


def show(found: Found, view: Mapping[str, str] = {}, *, key: str, height: int) -> None:
    """List passages in their contexts. A click on one opens it in Compare."""
    by_target = {str(number): each for number, each in enumerate(found)}
    rows: list[pick_table.Row] = [
        {
            "Passage": Link(each.text, target, each.before, each.after),
            "Note": found[each] or None,
            "Document": each.document if key == "passages" else None,
        }
        for target, each in by_target.items()
    ]
    if (target := pick_table.show(rows, key=key, label="Passages", height=height)) in by_target:
        chosen = by_target[target]
        # Compare selects only words of the text, and not those of the query.
        selects = chosen.start < chosen.end and url.get("part") != "query"
        open_document(chosen.document, (chosen.start, chosen.end) if selects else None, **view)


def table(rows: Sequence[Mapping[str, Any]], **look: Any) -> str | None:
    """Draw a table, and the list of the cell that was clicked. Return any other link's target."""
    drawn = [{n: c.link if isinstance(c, Listing) else c for n, c in row.items()} for row in rows]
    target = pick_table.show(drawn, **look)
    listings = {c.link.target: c for row in rows for c in row.values() if isinstance(c, Listing)}
    if target in listings:
        url.put(pick=target)
    for listing in listings.values():
        open_if_picked(listing)
    return None if target in listings else target


def open_if_picked(listing: Listing) -> None:
    """Show the list in a dialog, which is in sight wherever its link stood."""

    @st.dialog("In the text", width="large", on_dismiss=lambda: url.put(pick=None))
    def draw() -> None:
        found = listing.find()
        some = f"{LISTED} are listed. " if len(found) == LISTED else ""
        st.markdown(f"**{markdown(listing.title)}** {some}Click one to read it in Compare.")
        show(found, listing.view, key="passages", height=13)

    if url.get("pick") == listing.link.target:
        draw()
