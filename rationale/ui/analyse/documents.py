"""List the documents worth reading."""

from collections.abc import Sequence
from itertools import islice

import streamlit as st

from rationale.evaluation.finding import ORDERS
from rationale.evaluation.metrics import Outcome
from rationale.reports.analysed import Analysed
from rationale.ui.analyse import choosing
from rationale.ui.messages import Empty
from rationale.ui.widgets import pick_table, url
from rationale.workspace.run import Run

_LISTED = 300


def show(scored: Analysed) -> None:
    runs = scored.scoring()
    orders = {name: each for name, each in ORDERS.items() if len(runs) > each.needs_second}
    if len(runs) > 1 and not choosing.has_evidence(scored):
        orders = {"disagreement": ORDERS["disagreement"]}  # the one that needs no evidence
    else:
        runs = choosing.with_word_scores(scored)
    with st.container(horizontal=True):
        titles = {name: each.title for name, each in orders.items()}
        order = ORDERS[name := url.choose("Find", "order", titles, default="worst")]
        runs = choosing.choose_pair(runs) if order.needs_second else [choosing.choose_run(runs)]
    if not (ranked := scored.ranked(order, runs)):
        raise Empty("No document of this split is of that kind.")
    measure = order.measure[0].upper() + order.measure[1:]
    rows: list[pick_table.Row] = [
        {
            "Document": pick_table.Link(id, id),
            measure: 100 * value if "AP" in measure else value,
            **_facts(scored, runs, id),
        }
        for id, value in islice(ranked.items(), _LISTED)
    ]
    more = f" These are the first {_LISTED} of {len(ranked):,}." if len(ranked) > _LISTED else ""
    st.caption(
        f"Click a row to read the document.{more} AP is average precision, in percent: how near "
        "the top the evidence comes when the words are ranked by score. Hits are marked words "
        "that are evidence."
    )
    id = pick_table.show(rows, key="documents", label="Documents", height=11)
    if id is not None and id in ranked:
        choosing.open_in_compare(scored, name, runs, id)


def _facts(scored: Analysed, runs: Sequence[Run], id: str) -> dict[str, str | int | None]:
    """Return a document's cells. A cell of a pair of runs holds the first's and the second's."""
    classes = scored.dataset.classes
    first, *_ = outcomes = [scored.outcomes(run)[id] for run in runs]
    facts: dict[str, str | int | None] = {
        "True label": None if first.label is None else classes[first.label],
        "Words": first.words,
        "Evidence": first.evidence,
    }
    by_run: dict[str, list[str | int | None]] = {
        "Predicted": [_verdict(each, classes) for each in outcomes],
        "Marked": [each.marked for each in outcomes],
        "Hits": [each.hits for each in outcomes],
    }
    for title, values in by_run.items():
        if len(values) == 1:
            facts[title] = values[0]
        else:
            both = " / ".join("–" if each is None else str(each) for each in values)
            facts[f"{title}, first / second"] = None if set(values) == {None} else both
    return facts | {"Begins": choosing.beginning(scored, id)}


def _verdict(outcome: Outcome, classes: Sequence[str]) -> str | None:
    sign = {True: " ✓", False: " ✗", None: ""}[outcome.is_right]
    return None if outcome.predicted is None else classes[outcome.predicted] + sign
