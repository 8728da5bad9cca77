"""Who agrees with whom: one matrix over annotators and runs, whose cells lead to documents."""

from collections.abc import Sequence
from itertools import permutations

import streamlit as st

from rationale.evaluation.finding import densest
from rationale.evaluation.likeness import Compared, likeness, most_different
from rationale.reports import raters
from rationale.reports.analysed import Analysed
from rationale.reports.escaping import markdown
from rationale.reports.raters import Rater
from rationale.ui.analyse.choosing import beginning
from rationale.ui.analyse.confusion import LISTED
from rationale.ui.messages import Empty
from rationale.ui.widgets import concordance, pick_table, picks, url
from rationale.ui.widgets.pick_table import Link
from rationale.wording import plural

_TITLES = {"overlap": "Overlap of the marked words", "rank": "Rank correlation of the scores"}
_EXPLANATIONS = {
    "overlap": "F1 between the words that the two mark, from 0 (none shared) to 1 (the same).",
    "rank": "Spearman's correlation within each document, averaged, from −1 to 1. An annotator "
    "scores marked words 1 and the others 0.",
}


def show(scored: Analysed) -> None:
    if len(compared := raters.raters(scored)) < 2:
        raise Empty(
            "This needs two annotators or runs that mark words. Choose runs in the sidebar."
        )
    measure = url.segments("Measure", "measure", _TITLES, label_visibility="collapsed")
    pairs, by_rank = raters.compare(scored, compared), measure == "rank"

    def cell(first: Rater, second: Rater) -> Link | str:
        if (value := likeness(pairs.get((first.id, second.id), ()), by_rank=by_rank)) is None:
            return "–"
        return Link(f"{value:z.2f}", _pick(first, second), shade=max(value, 0))

    # The columns bear the rows' numbers, since their titles would not fit.
    numbered = dict(enumerate(compared, 1))
    rows = [
        {"Annotator or run": f"{number}. {first.title}"}
        | {f"With {column}": cell(first, second) for column, second in numbered.items()}
        for number, first in numbered.items()
    ]
    picks.table(rows, key="agreement", label=_TITLES[measure], height=len(rows))
    st.caption(f"{_EXPLANATIONS[measure]} {_small_print(scored)}")
    for first, second in permutations(compared, 2):
        if url.get("pick") == _pick(first, second):
            _list_documents(scored, first, second, pairs.get((first.id, second.id), ()), by_rank)


def _pick(first: Rater, second: Rater) -> str:
    return f"pair:{first.id}:{second.id}"


def _small_print(scored: Analysed) -> str:
    count = len(scored.dataset.split(scored.split).annotators)
    lines = ["A pair is compared on the documents that both have marked or scored."]
    if scored.dataset.task.has_query:
        lines.append("The query's words are left out.")
    if count > raters.MOST_ANNOTATORS:
        lines.append(f"Of {count} annotators, the {raters.MOST_ANNOTATORS} busiest are shown.")
    return " ".join([*lines, "**Click a cell** for the documents where the pair differ most."])


def _list_documents(
    scored: Analysed, first: Rater, second: Rater, shared: Sequence[Compared], by_rank: bool
) -> None:
    found = most_different(shared, by_rank=by_rank)[:LISTED]
    advice = "These differ most. Click one to read it." if found else "None of them differs."
    st.markdown(
        f"**{markdown(first.title)}** and **{markdown(second.title)}** have "
        f"{plural(len(shared), 'document')} in common. {advice if shared else ''}"
    )
    if not found:
        return
    rows = [
        {
            "Document": Link(each.id, each.id),
            "Only the first marks": each.counts.marked - each.counts.hits,
            "Only the second": each.counts.evidence - each.counts.hits,
            "Both": each.counts.hits,
            "Correlation": None if each.correlation is None else f"{each.correlation:z.2f}",
            "Begins": beginning(scored, each.id),
        }
        for each in found
    ]
    if id := pick_table.show(rows, key="differing", label="Documents where the pair differ most"):
        one, other = (each.opinion(scored, scored.documents[id]) for each in (first, second))
        place = densest(one[0] != other[0]) if one and other else None
        annotator = first.annotator or second.annotator
        concordance.open_document(id, place, **({"annotator": annotator} if annotator else {}))
