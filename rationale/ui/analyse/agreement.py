"""Who agrees with whom: one matrix over annotators and runs, whose cells lead to documents."""

from collections.abc import Sequence
from itertools import permutations

import streamlit as st

from rationale.evaluation.finding import densest
from rationale.evaluation.likeness import Likeness, Measure
from rationale.reports import raters
from rationale.reports.escaping import markdown
from rationale.reports.raters import Rater
from rationale.ui.analyse.confusion import LISTED, beginning
from rationale.ui.messages import Empty
from rationale.ui.widgets import concordance, pick_table, picks, url
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.current_metrics import documents
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit

_TITLES = {"overlap": "Overlap of the marked words", "rank": "Rank correlation of the scores"}
_EXPLANATIONS = {
    "overlap": "F1 between the words that the two mark, from 0 (none shared) to 1 (the same).",
    "rank": "Spearman's correlation within each document, averaged, from −1 to 1. An annotator "
    "scores marked words 1 and the others 0.",
}


def show(scored: ScoredSplit, runs: Sequence[Run]) -> None:
    compared = raters.raters(scored, runs)
    if len(compared) < 2:
        raise Empty(
            "This needs two annotators or runs that mark words. Choose runs in the sidebar."
        )
    chosen = url.segments("Measure", "measure", _TITLES, label_visibility="collapsed")
    measure: Measure = "rank" if chosen == "rank" else "overlap"
    pairs = raters.compare(scored, compared)

    def cell(first: Rater, second: Rater) -> Link | None:
        value = pairs.get((first.id, second.id), Likeness()).value(measure)
        return (
            None
            if value is None
            else Link(f"{value:z.2f}", _pick(first, second), shade=max(value, 0))
        )

    # The columns bear the rows' numbers, since their titles would not fit.
    numbered = dict(enumerate(compared, 1))
    rows = [
        {"Annotator or run": f"{number}. {first.title}"}
        | {f"With {column}": cell(first, second) or "–" for column, second in numbered.items()}
        for number, first in numbered.items()
    ]
    picks.table(rows, key="agreement", label=_TITLES[measure], height=len(rows))
    st.caption(f"{_EXPLANATIONS[measure]} {_small_print(scored)}")
    for first, second in permutations(compared, 2):
        if url.get("pick") == _pick(first, second):
            likeness = pairs.get((first.id, second.id), Likeness())
            _list_documents(scored, first, second, likeness, measure)


def _pick(first: Rater, second: Rater) -> str:
    return f"pair:{first.id}:{second.id}"


def _small_print(scored: ScoredSplit) -> str:
    count = len(scored.dataset.split(scored.split).annotators)
    lines = ["A pair is compared on the documents that both have marked or scored."]
    if scored.dataset.task.has_query:
        lines.append("The query's words are left out.")
    if count > raters.MOST_ANNOTATORS:
        lines.append(f"Of {count} annotators, the {raters.MOST_ANNOTATORS} busiest are shown.")
    return " ".join([*lines, "**Click a cell** for the documents where the pair differ most."])


def _list_documents(
    scored: ScoredSplit, first: Rater, second: Rater, likeness: Likeness, measure: Measure
) -> None:
    found = likeness.most_different(measure)[:LISTED]
    advice = "These differ most. Click one to read it." if found else "None of them differs."
    st.markdown(
        f"**{markdown(first.title)}** and **{markdown(second.title)}** have "
        f"{documents(len(likeness.documents))} in common. {advice if likeness.documents else ''}"
    )
    if not found:
        return
    rows = [
        {
            "Document": Link(each.id, each.id),
            "Only the first marks": each.only_first,
            "Only the second": each.only_second,
            "Both": each.both,
            "Correlation": None if each.correlation is None else f"{each.correlation:z.2f}",
            "Begins": beginning(scored, each.id),
        }
        for each in found
    ]
    if id := pick_table.show(rows, key="differing", label="Documents where the pair differ most"):
        document = scored.dataset.split(scored.split).find(id)
        one, other = (each.opinion(scored, document) for each in (first, second))
        place = densest(one.marks != other.marks) if one and other else None
        annotator = first.annotator or second.annotator
        concordance.open_document(
            document.id, place, **({"annotator": annotator} if annotator else {})
        )
