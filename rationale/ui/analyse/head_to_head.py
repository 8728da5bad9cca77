"""Set two runs against each other."""

from collections.abc import Sequence

import streamlit as st

from rationale.evaluation.finding import ORDERS
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.significance import LEVEL, paired_bootstrap
from rationale.reports import groups
from rationale.reports.charts import analysis as plots
from rationale.reports.escaping import markdown
from rationale.reports.tables import p_value
from rationale.ui.analyse import choosing, words
from rationale.ui.messages import Empty
from rationale.ui.widgets import charts, tables
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit

_FEW_DOCUMENTS = 20


def show(scored: ScoredSplit, chosen: Sequence[Run]) -> None:
    runs = choosing.with_word_scores(scored, chosen)
    if len(runs) < 2:
        raise Empty("Choose two runs that score words, in the sidebar.")
    with st.container(horizontal=True):
        pair = choosing.choose_pair(runs)
    tables.warn_if_mixed(groups.group(pair, scored.dataset))
    first, second = map(scored.outcomes, pair)
    pairs = [(each, second[id]) for id, each in first.items() if id in second]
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
        for metric in ("map", "token_f1"):
            if gap := paired_bootstrap([[a for a, _ in pairs]], [[b for _, b in pairs]], metric):
                title, explanation = METRICS[metric]
                st.metric(
                    f"Its lead in {title}, in points", f"{100 * gap.value:+.1f}", help=explanation
                )
                verdict = "Significant" if gap.p < LEVEL else "Not significant"
                p = markdown(f"p = {p_value(gap.p)}".replace("= <", "<"))
                interval = f"95% interval {100 * gap.low:+.1f} to {100 * gap.high:+.1f}"
                st.markdown(f"**{verdict}**: {interval}, {p}.")
        caution = " So few documents make it too confident." * (len(ranked) < _FEW_DOCUMENTS)
        st.caption(
            f"A paired bootstrap over documents, for these two seeds.{caution} "
            "Click a point to read it."
        )
    words.show_found_by_one(scored, pair)
