"""What a run relies on, and the dataset's shortcuts. A phrase leads to what-if, beside them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from rationale.analysis.analysed import Analysed
from rationale.analysis.summary import Analysis
from rationale.reports.analysed import analysis
from rationale.ui.analyse import choosing, what_if
from rationale.ui.widgets import concordance, pick_table, url
from rationale.ui.widgets.concordance import Found, Listing
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace, scored: Analysed) -> None:
    choosing.require_runs(scored)
    found, rows = analysis(scored), _rows(analysis(scored))
    left, right = st.columns(2)
    with left:
        clicked = _show_shortcuts(found)
        if rows:
            height = 7 if found.shortcuts else 12
            clicked = (
                concordance.table(rows, key="relied", label="Phrases", height=height) or clicked
            )
            st.caption(
                "Each run's most marked phrases, with their share of its marks where it gives that "
                "class. Click a share for its places, or a phrase to ask what if."
            )
        else:
            st.caption("No run marks one phrase in several documents of this split.")
    if clicked:
        url.put(phrase=clicked.removeprefix("phrase:"), doc=None)
    likeliest = [each.phrase for each in found.shortcuts] + [row["Phrase"].text for row in rows]
    with right, st.container(border=True):
        what_if.show(workspace, scored, default=next(iter(likeliest), ""))


def _show_shortcuts(found: Analysis) -> str | None:
    """List the shortcuts, or ask about the possible ones. Return the target of a click."""
    if not found.shortcuts:
        st.markdown("**No shortcut was found** in the training split.")
        return None
    classes = found.scored.dataset.classes
    rows = [
        {"Shortcuts": Link("What if?", f"phrase:{each.phrase}", f"{each.sentence(classes)} ")}
        for each in found.shortcuts
    ]
    return pick_table.show(rows, key="shortcuts", label="Shortcuts", height=4)


def _rows(found: Analysis) -> list[dict[str, Any]]:
    """Return a row for each phrase and class, with each run's share, the largest first."""
    scored = found.scored
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    every = [(each, id) for id, relied_on in found.relies_on.items() for each in relied_on]
    for each, id in sorted(every, key=lambda pair: -pair[0].share):
        phrase, name, title = each.phrase, scored.dataset.classes[each.label], found.titles[id]
        blank: dict[str, Any] = {"Phrase": Link(phrase, f"phrase:{phrase}"), "Class": name}
        row = rows.setdefault((phrase.lower(), name), blank | dict.fromkeys(found.titles.values()))
        link = Link(f"{each.share:.1%}", f"{id}:{each.label}:{phrase}")
        find = partial(_places, scored, phrase, each.documents)
        row[title] = Listing(link, f"Documents in which {title} marks “{phrase}”.", find)
    return list(rows.values())


def _places(scored: Analysed, phrase: str, ids: Sequence[str]) -> Found:
    documents = [scored.documents[id] for id in ids[: concordance.LISTED]]
    return {concordance.of_phrase(each, phrase): "" for each in documents}
