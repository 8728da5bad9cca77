"""Set two runs against each other."""

from collections.abc import Sequence

import streamlit as st

from rationale.evaluation.finding import ORDERS
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.significance import LEVEL, Difference, compare
from rationale.reports import comparison, groups
from rationale.reports.analysed import Analysed
from rationale.reports.charts import analysis as plots
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.reports.tables import p_value
from rationale.ui.analyse import choosing, words
from rationale.ui.messages import Empty
from rationale.ui.widgets import charts, tables
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace, scored: Analysed) -> None:
    if len(runs := choosing.with_word_scores(scored)) < 2:
        raise Empty("Choose two runs that score words, in the sidebar.")
    with st.container(horizontal=True):
        pair = choosing.choose_pair(runs)
    tables.notices([comparison.mixture(groups.group(pair, scored.dataset))])
    first, second = map(scored.outcomes, pair)
    ranked = [(a, second[id]) for id, a in first.items() if a.average_precision is not None]
    series = choosing.series(pair)
    left, right = st.columns([3, 2])
    with left:
        key = f"head-to-head-{scored.split}-{pair[0].id}-{pair[1].id}"
        if point := charts.pick_point(plots.head_to_head(ranked, series), key):
            a, b = ranked[point[1]]
            ahead = (a.average_precision or 0) >= (b.average_precision or 0)
            choosing.open_in_compare(scored, "lead", pair if ahead else pair[::-1], a.id)
    with right:
        wins = sum(lead > 0 for lead in scored.ranked(ORDERS["lead"], pair).values())
        name = markdown(series[0][0])
        st.markdown(f"**{name}** is ahead on {wins} of {len(ranked)} documents with evidence.")
        _show_leads(workspace, scored, pair)
    words.show_found_by_one(scored, pair)


def _show_leads(workspace: Workspace, scored: Analysed, runs: Sequence[Run]) -> None:
    """Show the first run's lead, and test it for the two runs and for their systems."""
    found = comparison.groups_of(workspace, scored.dataset.id, scored.split)
    home = {run.id: group for group in found for run in group.runs}
    ours, theirs = (home[run.id] for run in runs)
    first, second = ([list(scored.outcomes(run).values())] for run in runs)
    for metric in ("map", "token_f1"):
        gap, about = compare(first, second, metric), METRICS[metric]
        assert gap is not None
        lead = f"{100 * gap.value:+.1f}"
        st.metric(f"Its lead in {about.title}, in points", lead, help=about.explanation)
        if ours == theirs:
            continue
        verdict = "they differ" if gap.p < LEVEL else "chance could explain it"
        lines = [f"**As two runs, {verdict}**: {_described(gap)}."]
        # Other seeds are measured at their own cut-offs, which only MAP ignores.
        if scored.rule is None or metric == "map":
            lines += _as_systems(ours, theirs, scored.split, metric)
        st.markdown("  \n".join(lines))
    if ours == theirs:
        caption = "These are seeds of one system, so the lead is the luck of the seed."
    else:
        caption = (
            "Another seed may change a run's lead. To compare the systems takes two seeds of "
            "each. Both tests are paired permutation tests."
        )
    st.caption(f"{caption} Click a point to read it.")


def _as_systems(ours: Group, theirs: Group, split: str, metric: str) -> list[str]:
    seeds = [len(group.outcomes(split)) for group in (ours, theirs)]
    if min(seeds) < 2 or (gap := comparison.difference(ours, theirs, split, metric)) is None:
        return []
    verdict = "significant" if gap.p < LEVEL else "not significant"
    return [
        f"**As systems, {verdict}**: {100 * gap.value:+.1f} over {seeds[0]} and {seeds[1]} seeds, "
        f"{_described(gap)}."
    ]


def _described(gap: Difference) -> str:
    p = markdown(f"p = {p_value(gap.p)}".replace("= <", "<"))
    return f"95% interval {100 * gap.low:+.1f} to {100 * gap.high:+.1f}, {p}"
