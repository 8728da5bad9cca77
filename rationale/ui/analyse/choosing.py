"""Choose the split and the runs to analyse."""

from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from rationale.evaluation.finding import ORDERS
from rationale.reports import groups
from rationale.reports.charts.analysis import Series
from rationale.ui.messages import Empty
from rationale.ui.widgets import concordance, sidebar, tables, url
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace


def choose(workspace: Workspace) -> tuple[ScoredSplit, list[Run]]:
    """Return the chosen split and runs, having shown what must be said about their metrics."""
    dataset, split, runs = sidebar.choose_scored(workspace)
    scored = ScoredSplit(dataset, split, url.rule())
    cut_off = scored.rule or "each run's default"
    st.sidebar.caption(f"Cut-off for marking a word: {cut_off}. Change it in Compare.")
    titles = groups.titles(runs)
    concerned = defaultdict(list)
    for run in runs:
        for notice in scored.notices(run):
            concerned[notice].append(titles[run.id])
    tables.notices(f"{'; '.join(names)}: {notice}" for notice, names in concerned.items())
    return scored, runs


def has_evidence(scored: ScoredSplit) -> bool:
    """Return whether people marked any evidence in the split."""
    split = scored.dataset.split(scored.split)
    return bool((split.annotators or split.corrected) and scored.words.evidence.any())


def with_word_scores(scored: ScoredSplit, runs: Sequence[Run]) -> list[Run]:
    """Return the runs whose words can be judged, or say why there are none."""
    if not has_evidence(scored):
        raise Empty(
            "Nobody has marked evidence in this split, so there is nothing to judge the words by. "
            "You can still read each run's words in Compare, or mark some evidence in Annotate.",
            "compare",
        )
    if not (scoring := [run for run in runs if run.record.has_word_scores]):
        raise Empty("Choose a run that scores words in the sidebar, or add one.", "runs")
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


def open_in_compare(scored: ScoredSplit, order: str, runs: Sequence[Run], id: str) -> None:
    """Open a document in Compare, which then steps through the same order, by the same runs."""
    ids = dict.fromkeys([*(run.id for run in runs), *(url.get("runs") or "").split(",")])
    place = scored.place(ORDERS[order], runs, id)
    concordance.open_document(id, place, order=order, runs=",".join(ids))
