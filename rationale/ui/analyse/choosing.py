"""Choose the split and the runs to analyse."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from rationale.evaluation.finding import ORDERS
from rationale.reports import groups
from rationale.reports.analysed import QUERY, Analysed
from rationale.reports.charts.analysis import Series
from rationale.ui.messages import Empty
from rationale.ui.widgets import concordance, sidebar, tables, url
from rationale.wording import plural
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_BEGINNING = 70  # characters


def choose(workspace: Workspace) -> Analysed:
    """Return the chosen split and runs, having shown what must be said about their metrics."""
    dataset, split, runs = sidebar.choose_scored(workspace)
    scored = Analysed(dataset, split, url.rule(), tuple(runs))
    cut_off = scored.rule or "each run's default"
    st.sidebar.caption(f"Cut-off for marking a word: {cut_off}. Change it in Compare.")
    titles, concerned = groups.titles(runs), defaultdict(list)
    for run in runs:
        for notice in current_metrics.notices(run, dataset, split, scored.rule):
            concerned[notice].append(titles[run.id])
    tables.notices(f"{'; '.join(names)}: {notice}" for notice, names in concerned.items())
    if not scored.documents:
        raise Empty("These runs have scored no document in common. Choose fewer in the sidebar.")
    if len(runs) > 1 and len(scored.documents) < len(dataset.split(split)):
        shared = plural(len(scored.documents), "document")
        tables.notices([f"All chosen runs are measured on the {shared} that each of them scored."])
    return scored


def choose_segment(scored: Analysed) -> Analysed:
    """Return the split as it is or, if the reader asks, with the queries' words as its words."""
    queries = replace(scored, segment=QUERY)
    if not scored.dataset.task.has_query or not queries.words.evidence.any():
        return scored
    titles = {"text": "Text", "query": scored.dataset.about.query_name}
    is_query = url.segments("Words of", "part", titles, resets=("pick",)) == "query"
    return queries if is_query else scored


def has_evidence(scored: Analysed) -> bool:
    """Return whether people marked any evidence in the split."""
    split = scored.dataset.split(scored.split)
    return bool((split.annotators or split.corrected) and scored.words.evidence.any())


def beginning(scored: Analysed, id: str) -> str:
    text = scored.documents[id].text
    return " ".join(text[:_BEGINNING].split()) + ("…" if len(text) > _BEGINNING else "")


def with_word_scores(scored: Analysed) -> list[Run]:
    """Return the runs whose words can be judged, or say why there are none."""
    if not has_evidence(scored):
        raise Empty(
            "Nobody has marked evidence in this split, so there is nothing to judge the words by. "
            "You can still read each run's words in Compare, or mark some evidence in Annotate.",
            "compare",
        )
    if not (scoring := scored.scoring()):
        raise Empty("Choose a run that scores words in the sidebar, or add one.", "runs")
    if not all(map(scored.can_mark, scoring)):
        raise Empty(
            "A run's threshold was chosen on this split, which has too few documents with evidence "
            "to hold one out. Choose the test split, or set a cut-off in Compare."
        )
    return scoring


def series(runs: Sequence[Run]) -> Series:
    titles, colours = groups.titles(runs), groups.colours(runs)
    return [(titles[run.id], colours[run.id]) for run in runs]


def choose_run(runs: Sequence[Run], label: str = "Run") -> Run:
    id = url.choose(label, "first", groups.titles(runs), resets=("pick",))
    return next(run for run in runs if run.id == id)


def choose_pair(runs: Sequence[Run]) -> list[Run]:
    first = choose_run(runs, "First run")
    others = {id: title for id, title in groups.titles(runs).items() if id != first.id}
    id = url.choose("Second run", "second", others, resets=("pick",))
    return [first, next(run for run in runs if run.id == id)]


def open_in_compare(scored: Analysed, order: str, runs: Sequence[Run], id: str) -> None:
    """Open a document in Compare, which then steps through the same order, by the same runs."""
    ids = dict.fromkeys([*(run.id for run in runs), *(url.get("runs") or "").split(",")])
    place = scored.place(ORDERS[order], runs, id)
    concordance.open_document(id, place, order=order, runs=",".join(ids))
