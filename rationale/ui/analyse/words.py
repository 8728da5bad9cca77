"""Show the single words that runs get wrong, and how their scores are spread."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from rationale.data.document import Marks
from rationale.evaluation import words as counting
from rationale.evaluation.words import BINS, KINDS, Marked
from rationale.reports import groups
from rationale.reports.analysed import Analysed
from rationale.reports.charts import analysis as plots
from rationale.reports.escaping import markdown
from rationale.ui.analyse import choosing
from rationale.ui.widgets import charts, concordance, picks, url
from rationale.ui.widgets.pick_table import Link, Row
from rationale.workspace.run import Run

_LISTED = 50
_HISTOGRAMS_ACROSS = 3

WordLists = Mapping[str, tuple[str, Marks, Marked]]  # by name: a title, the words, and their run
Bars = dict[str, tuple[str, Callable[[], Marks], Marked]]  # the same, by the pick of a bar


def show_wrong_words(scored: Analysed) -> None:
    run = choosing.choose_run(choosing.with_word_scores(scored))
    words, marked = scored.words, scored.marked(run)
    lists = {
        "false-alarms": ("False alarms: marked, but not evidence", marked.false_alarms(words)),
        "misses": ("Misses: evidence, but not marked", marked.misses(words)),
    }
    _commonest(scored, {name: (title, mask, marked) for name, (title, mask) in lists.items()})


def show_found_by_one(scored: Analysed, pair: Sequence[Run]) -> None:
    words, titles, lists = scored.words, groups.titles(pair), {}
    for run, other in (pair, pair[::-1]):
        marked = scored.marked(run)
        mask = marked.hits(words) & scored.marked(other).misses(words)
        lists[run.id] = (f"Evidence that only {titles[run.id]} finds", mask, marked)
    _commonest(scored, lists)


def _commonest(scored: Analysed, lists: WordLists) -> None:
    """Draw each list's commonest words side by side, and the contexts of the one clicked last."""
    for column, (name, (title, mask, _)) in zip(st.columns(len(lists)), lists.items(), strict=True):
        rows: list[Row] = [
            {"Word": Link(word, f"{name}:{word}"), "Times": count, "Of its occurrences": total}
            for word, count, total in counting.most_frequent(scored.words, mask, _LISTED)
        ]
        with column:
            st.markdown(f"**{markdown(title)}** ({mask.sum():,} words)")
            if rows:
                picks.table(rows, key=f"commonest-{list(lists).index(name)}", label=title, height=5)
    name, _, word = (url.get("pick") or "").partition(":")
    if name not in lists or word not in scored.words.vocabulary[0]:
        st.caption("Click a word to see its contexts.")
        return
    title, mask, marked = lists[name]
    places = mask & counting.occurrences(scored.words, word)
    concordance.show(scored.words, places, marked, title=f"{title.split(':')[0]}: “{word}”")


def _pick_bar(chart: go.Figure, name: str, key: str) -> str | None:
    point = charts.pick_point(chart, key)
    return point and f"{name}:{point[0]}:{point[1]}"


def show_scores(scored: Analysed) -> None:
    runs = choosing.with_word_scores(scored)
    words, titles = scored.words, groups.titles(runs)
    st.caption(
        "The further apart the two histograms lie, the better the scores tell evidence from other "
        "words. Click a bar to see its words."
    )
    for start in range(0, len(runs), _HISTOGRAMS_ACROSS):
        columns = st.columns(min(_HISTOGRAMS_ACROSS, len(runs)))
        for column, run in zip(columns, runs[start:], strict=False):
            with column:
                st.markdown(f"**{markdown(titles[run.id])}**")
                chart = plots.histogram(words, scored.marked(run))
                picks.keep(f"histogram-{run.id}", partial(_pick_bar, chart, run.id))
    names = ["All words", scored.dataset.about.evidence_name, *titles.values()]
    bars = _histogram_bars(scored, runs) | _share_bars(scored, runs, names)
    listed = {"": "No bar", **{pick: title for pick, (title, _, _) in bars.items()}}
    if pick := url.choose("List the words of a bar", "pick", listed):
        title, mask, marked = bars[pick]
        concordance.show(words, mask(), marked, title=title)
    st.markdown("**Which kinds of word get the score**")
    scores = (scored.marked(run).scores for run in runs)
    values = [np.ones(len(words.evidence)), words.evidence, *scores]
    chart = plots.share_bars(names, [counting.score_shares(words, each) for each in values])
    picks.keep("shares", partial(_pick_bar, chart, "shares"))


def _histogram_bars(scored: Analysed, runs: Sequence[Run]) -> Bars:
    def in_bar(marked: Marked, evidence: bool, bar: int) -> Marks:
        inside = counting.score_bins(marked) == bar
        return np.asarray(inside & (scored.words.evidence == evidence))

    bars: Bars = {}
    titles = groups.titles(runs)
    for run in runs:
        edges = counting.bin_edges(marked := scored.marked(run))
        for (trace, kind), bar in product(enumerate(("evidence", "other words")), range(BINS)):
            title = f"{titles[run.id]}: {kind} from {edges[bar]:.3g} to {edges[bar + 1]:.3g}"
            bars[f"{run.id}:{trace}:{bar}"] = title, partial(in_bar, marked, not trace, bar), marked
    return bars


def _share_bars(scored: Analysed, runs: Sequence[Run], names: Sequence[str]) -> Bars:
    words, marked = scored.words, [scored.marked(run) for run in runs]
    rows = [(np.ones_like(words.evidence), marked[0]), (words.evidence, marked[0])]
    rows += [(each.marks, each) for each in marked]

    def in_bar(mask: Marks, kind: int) -> Marks:
        return np.asarray(mask & (words.kind == kind))

    return {
        f"shares:{kind}:{row}": (f"{names[row]}: {KINDS[kind]}", partial(in_bar, mask, kind), run)
        for (row, (mask, run)), kind in product(enumerate(rows), range(len(KINDS)))
    }
