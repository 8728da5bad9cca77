"""What changed between two runs: their settings, their verdicts and spans, and their metrics."""

import re
from collections.abc import Sequence
from functools import partial

import streamlit as st

from rationale.analysis.analysed import QUERY, Analysed
from rationale.analysis.changes import Changes, Count
from rationale.evaluation.finding import ORDERS
from rationale.evaluation.glossary import METRICS, QUERY_PREFIX
from rationale.evaluation.significance import LEVEL, Difference, compare
from rationale.reports import comparison, groups
from rationale.reports.analysed import changes
from rationale.reports.escaping import markdown
from rationale.reports.tables import p_value
from rationale.ui.analyse import choosing
from rationale.ui.messages import Empty
from rationale.ui.widgets import concordance, pick_table, tables, url
from rationale.ui.widgets.concordance import Listing
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_LONG_HASH = re.compile(r"\b([0-9a-f]{8})[0-9a-f]{8,}\b")  # its start is enough to tell two apart


def show(workspace: Workspace, scored: Analysed) -> None:
    if len(scored.runs) < 2:
        raise Empty("Choose two runs in the sidebar to see what changed between them.")
    choosing.require_runs(scored)
    _compare(workspace, scored, *_choose_pair(scored.runs))


def _choose_pair(runs: Sequence[Run]) -> tuple[Run, Run]:
    titles, by_id = groups.titles(runs), {run.id: run for run in runs}
    with st.container(horizontal=True):
        first = url.choose("From", "first", titles, runs[-2].id, resets=("pick",))
        others = {id: title for id, title in titles.items() if id != first}
        second = url.choose("To", "second", others, runs[-1].id, resets=("pick",))
    return by_id[first], by_id[second]


def _compare(workspace: Workspace, scored: Analysed, before: Run, after: Run) -> None:
    found, pair = changes(workspace, scored, before, after), [after, before]
    both_mark = {before, after} <= set(scored.scoring())
    is_judged = both_mark and choosing.has_evidence(scored)
    tables.notices([comparison.mixture(groups.group(pair, scored.dataset))])
    left, right = st.columns(2)
    with left:
        rows = [_row(each) for each in found.counts]
        concordance.table(rows, key="changes", label="What changed", height=len(rows) + 1)
        if both_mark and st.button("Read where they differ most", icon=":material/sort:"):
            choosing.open_in_compare(scored, "disagreement", pair[::-1])
        _show_settings(found)
    with right:
        if is_judged:
            _show_leads(workspace, scored, after, before)
            if scored.segment != QUERY:
                _offer_leads(scored, after, before)
        elif both_mark:
            st.caption(choosing.NO_EVIDENCE)


def _row(each: Count) -> dict[str, Listing | str | None]:
    find = partial(concordance.under, each.words, each.mask)
    listing = Listing(Link(f"{each.count:,}", each.name), f"{each.title}.", find)
    usual = each.among_seeds and "{:,} to {:,}".format(*each.among_seeds)
    return {"Change": each.title, "Count": listing if each.count else "0", "Between seeds": usual}


def _show_settings(found: Changes) -> None:
    rows = [
        {"What differs": name.replace("_", " "), "From": _text(old), "To": _text(new)}
        for name, (old, new) in (found.settings | found.data).items()
    ]
    if rows:
        pick_table.show(rows, key="settings", label="Settings and data that differ", height=5)
    else:
        st.caption("The two runs have the same settings and data.")


def _text(value: object) -> str | None:
    return None if value is None else _LONG_HASH.sub(r"\1…", str(value))


def _show_leads(workspace: Workspace, scored: Analysed, after: Run, before: Run) -> None:
    """Show how the metrics moved, tested for the two runs and for their systems."""
    found = comparison.groups_of(workspace, scored.dataset.id, scored.split)
    home = {run.id: group for group in found for run in group.runs}
    ours, theirs = home[after.id], home[before.id]
    seeds = [len(group.outcomes(scored.split)) for group in (ours, theirs)]
    first, second = ([list(scored.outcomes(run).values())] for run in (after, before))
    for name in ("map", "token_f1"):
        metric = QUERY_PREFIX + name if scored.segment == QUERY else name
        gap, about = compare(first, second, metric), METRICS[metric]
        assert gap is not None
        lines = [f"**{about.title}: {100 * gap.value:+z.1f} points.**"]
        if ours == theirs:
            lines.append("These are seeds of one system, so that is the luck of the seed.")
        else:
            verdict = "they differ" if gap.p < LEVEL else "chance could explain it"
            lines.append(f"As two runs, {verdict}: {_described(gap)}.")
        # Other seeds are measured at their own cut-offs, which only MAP ignores.
        has_seeds = ours != theirs and min(seeds) > 1 and (scored.rule is None or name == "map")
        if has_seeds and (gap := comparison.difference(ours, theirs, scored.split, metric)):
            verdict = "significant" if gap.p < LEVEL else "not significant"
            over = f"{100 * gap.value:+z.1f} over {seeds[1]} and {seeds[0]} seeds"
            lines.append(f"As systems, {verdict}: {over}, {_described(gap)}.")
        st.markdown(" ".join(lines), help=f"{about.explanation} A paired permutation test.")


def _described(gap: Difference) -> str:
    p = markdown(f"p = {p_value(gap.p)}".replace("= <", "<"))
    return f"95% interval {100 * gap.low:+z.1f} to {100 * gap.high:+z.1f}, {p}"


def _offer_leads(scored: Analysed, after: Run, before: Run) -> None:
    """Lead to the documents that each run ranks better than the other."""
    for pair in ([after, before], [before, after]):
        leads, title = scored.ranked(ORDERS["lead"], pair), groups.titles(scored.runs)[pair[0].id]
        wins = sum(lead > 0 for lead in leads.values())
        label = f"{markdown(title)} is ahead on {wins} of {len(leads)} documents"
        if st.button(label, icon=":material/sort:", disabled=not wins):
            choosing.open_in_compare(scored, "lead", pair)
