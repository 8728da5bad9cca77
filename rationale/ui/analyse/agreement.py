"""Who agrees with whom: one matrix over annotators and runs, whose cells lead to documents."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from rationale.analysis import passages
from rationale.analysis.analysed import Analysed
from rationale.evaluation.finding import densest
from rationale.evaluation.likeness import Compared, likeness, most_different
from rationale.reports import raters
from rationale.reports.raters import Rater
from rationale.ui.widgets import concordance, url
from rationale.ui.widgets.concordance import Found, Listing
from rationale.ui.widgets.pick_table import Link

_BY_OVERLAP = "F1 between the words that the two mark, from 0 (none shared) to 1 (the same)."
_BY_RANK = "Spearman's correlation of the scores within each document, averaged, from −1 to 1."


def show(scored: Analysed) -> None:
    if len(compared := raters.raters(scored)) < 2:
        return
    with st.container(horizontal=True):
        st.markdown("**Who agrees with whom**", width="stretch")
        by_rank = url.flag("By rank correlation", "rank")
    pairs = raters.compare(scored, compared)

    def cell(first: Rater, second: Rater) -> Listing | str:
        shared = pairs.get((first.id, second.id), ())
        if (value := likeness(shared, by_rank=by_rank)) is None:
            return "–"
        link = Link(f"{value:z.2f}", f"pair:{first.id}:{second.id}", shade=max(value, 0))
        title = f"Where {first.title} and {second.title} differ most."
        find = partial(_differences, scored, first, second, shared, by_rank)
        annotator = first.annotator or second.annotator
        return Listing(link, title, find, {"annotator": annotator} if annotator else {})

    # The columns bear the rows' numbers, since their titles would not fit.
    numbered = dict(enumerate(compared, 1))
    rows = [
        {"Annotator or run": f"{number}. {first.title}"}
        | {f"With {column}": cell(first, second) for column, second in numbered.items()}
        for number, first in numbered.items()
    ]
    concordance.table(rows, key="agreement", label="Agreement", height=len(rows))
    lines = [
        _BY_RANK if by_rank else _BY_OVERLAP,
        "Each pair is compared on shared texts.",
    ]
    if scored.dataset.task.has_query:
        lines.append("The query's words are left out.")
    if (count := len(scored.dataset.split(scored.split).annotators)) > raters.MOST_ANNOTATORS:
        lines.append(f"Of {count} annotators, the {raters.MOST_ANNOTATORS} busiest are shown.")
    st.caption(" ".join(lines))


def _differences(
    scored: Analysed, first: Rater, second: Rater, shared: Sequence[Compared], by_rank: bool
) -> Found:
    found = {}
    for each in most_different(shared, by_rank=by_rank)[: concordance.LISTED]:
        document, counts = scored.documents[each.id], each.counts
        one, other = (rater.opinion(scored, document) for rater in (first, second))
        place = densest(one[0] != other[0]) if one and other else None
        passage = passages.within(document, *place) if place else concordance.whole(document)
        found[passage] = f"{counts.differing} words differ, {counts.hits} agree"
    return found
