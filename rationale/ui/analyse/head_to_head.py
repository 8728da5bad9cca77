"""Set two runs against each other."""

from collections.abc import Sequence

import streamlit as st

from rationale.evaluation.finding import ORDERS
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.metrics import Outcome
from rationale.evaluation.significance import LEVEL, Difference, compare
from rationale.reports import comparison, groups, results
from rationale.reports.charts import analysis as plots
from rationale.reports.escaping import markdown
from rationale.reports.groups import Group
from rationale.reports.tables import p_value
from rationale.ui.analyse import choosing, words
from rationale.ui.messages import Empty
from rationale.ui.widgets import charts, tables
from rationale.workspace import current_metrics
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace, scored: ScoredSplit, chosen: Sequence[Run]) -> None:
    runs = choosing.with_word_scores(scored, chosen)
    if len(runs) < 2:
        raise Empty("Choose two runs that score words, in the sidebar.")
    with st.container(horizontal=True):
        pair = choosing.choose_pair(runs)
    tables.warn_if_mixed(groups.group(pair, scored.dataset))
    # Unlike `scored.outcomes`, these never use a threshold that was tuned on the same document.
    first, second = (
        {
            each.id: each
            for each in current_metrics.outcomes(run, scored.dataset, scored.split, scored.rule)
        }
        for run in pair
    )
    pairs = [(each, second[id]) for id, each in first.items() if id in second]
    pairs = [(a, b) for a, b in pairs if None not in (a.marked, b.marked)]
    ranked = [(a, b) for a, b in pairs if None not in (a.average_precision, b.average_precision)]
    if not ranked:
        raise Empty("These two runs have scored no document with evidence in common.")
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
        _show_leads(workspace, scored, pair, pairs)
    words.show_found_by_one(scored, pair)


def _show_leads(
    workspace: Workspace,
    scored: ScoredSplit,
    runs: Sequence[Run],
    pairs: Sequence[tuple[Outcome, Outcome]],
) -> None:
    """Show the first run's lead, and test it for the two runs and for their systems."""
    found = comparison.groups_of(workspace, scored.dataset.id, scored.split)
    ours, theirs = (
        next(group for group in found if run.id in {each.id for each in group.runs}) for run in runs
    )
    for metric in ("map", "token_f1"):
        gap = compare([[a for a, _ in pairs]], [[b for _, b in pairs]], metric)
        assert gap is not None
        title, explanation = METRICS[metric]
        st.metric(f"Its lead in {title}, in points", f"{100 * gap.value:+.1f}", help=explanation)
        if ours == theirs:
            continue
        verdict = "they differ" if gap.p < LEVEL else "chance could explain it"
        lines = [f"**As two runs, {verdict}**: {_described(gap)}."]
        # Other seeds are measured at their own cut-offs, which only MAP ignores.
        if scored.rule is None or metric == "map":
            lines += _as_systems(ours, theirs, scored.split, metric)
        st.markdown("  \n".join(lines))
    if ours == theirs:
        about = "These are seeds of one system, so the lead is the luck of the seed."
    else:
        about = (
            "Another seed may change a run's lead. To compare the systems takes two seeds of "
            "each. Both tests are paired permutation tests."
        )
    st.caption(f"{about} Click a point to read it.")


def _as_systems(ours: Group, theirs: Group, split: str, metric: str) -> list[str]:
    seeds = [len(group.outcomes(split)) for group in (ours, theirs)]
    if min(seeds) < 2 or (gap := results.difference(ours, theirs, split, metric)) is None:
        return []
    verdict = "significant" if gap.p < LEVEL else "not significant"
    return [
        f"**As systems, {verdict}**: {100 * gap.value:+.1f} over {seeds[0]} and {seeds[1]} seeds, "
        f"{_described(gap)}."
    ]


def _described(gap: Difference) -> str:
    p = markdown(f"p = {p_value(gap.p)}".replace("= <", "<"))
    return f"95% interval {100 * gap.low:+.1f} to {100 * gap.high:+.1f}, {p}"
