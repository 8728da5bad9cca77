"""Choose the split, the runs and the cut-off to analyse."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from rationale.analysis.analysed import QUERY, Analysed
from rationale.evaluation.finding import ORDERS
from rationale.evaluation.rules import AS_MANY
from rationale.reports import groups
from rationale.ui.messages import Empty
from rationale.ui.widgets import concordance, sidebar, tables, url
from rationale.wording import plural
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

NO_EVIDENCE = "Nobody has marked evidence in this split, so no word counts as a mistake."


def choose(workspace: Workspace) -> Analysed:
    """Return the chosen split and runs, having shown what must be said about their metrics."""
    dataset, split, runs = sidebar.choose_scored(workspace, first_looks=False)
    scored = Analysed(dataset, split, url.rule(), tuple(runs))
    if not scored.documents:
        raise Empty("These runs have scored no document in common. Choose fewer in the sidebar.")
    queries = replace(scored, segment=QUERY)
    with st.sidebar:
        if dataset.task.has_query and has_evidence(queries):
            parts = {"text": "Text", "query": dataset.about.query_name}
            if url.choose("Words of", "part", parts, resets=("pick",)) == "query":
                scored = queries
        why = "In each document, every run marks as many words as people did. Not in Compare."
        if has_evidence(scored) and url.flag("Equal budgets", "equal", help=why, resets=("pick",)):
            scored = replace(scored, rule=AS_MANY)
        else:
            st.caption(f"Cut-off: {scored.rule or 'each run’s own'}. Change it in Compare.")
    titles, concerned = groups.titles(runs), defaultdict(list)
    for run in runs:
        for notice in current_metrics.notices(run, dataset, split, scored.rule):
            concerned[notice].append(titles[run.id])
    tables.notices(f"{'; '.join(names)}: {notice}" for notice, names in concerned.items())
    if len(runs) > 1 and len(scored.documents) < len(dataset.split(split)):
        shared = plural(len(scored.documents), "document")
        tables.notices([f"All chosen runs are measured on the {shared} that each of them scored."])
    return scored


def has_evidence(scored: Analysed) -> bool:
    return bool(scored.words.evidence.any())


def require_runs(scored: Analysed) -> None:
    """End the page with the way out, unless there are runs whose marks can be counted fairly."""
    if not scored.runs:
        raise Empty("Choose a run in the sidebar, or train one.", "train")
    if has_evidence(scored) and not all(map(scored.can_mark, scored.scoring())):
        raise Empty(
            "A run's threshold was chosen on this split, which has too few documents with evidence "
            "to hold one out. Choose the test split, or switch to equal budgets."
        )


def open_in_compare(scored: Analysed, order: str, runs: Sequence[Run]) -> None:
    """Open the first document of an order in Compare, which then steps through the rest."""
    id = next(iter(scored.ranked(ORDERS[order], runs) or scored.documents))
    ids = dict.fromkeys([*(run.id for run in runs), *(url.get("runs") or "").split(",")])
    place = scored.place(ORDERS[order], runs, id)
    concordance.open_document(id, place, order=order, runs=",".join(ids))
