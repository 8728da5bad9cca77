"""The views of the Analyse page that look at single words and their scores."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from rationale.data.document import Marks
from rationale.evaluation import words as counting
from rationale.evaluation.words import KINDS, Marked
from rationale.reports import groups
from rationale.reports.charts import analysis as plots
from rationale.reports.escaping import markdown
from rationale.ui.widgets import charts, concordance, tables, url
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit

_LISTED = 50


def series(runs: Sequence[Run]) -> plots.Series:
    return [(groups.title(run), groups.colour(run)) for run in runs]


def choose_run(runs: Sequence[Run], label: str = "Run", name: str = "first") -> Run:
    by_id = {run.id: run for run in runs}
    return by_id[url.choose(label, name, {id: groups.title(run) for id, run in by_id.items()})]


def choose_pair(runs: Sequence[Run]) -> list[Run]:
    first = choose_run(runs, "First run")
    return [first, choose_run([run for run in runs if run is not first], "Second run", "second")]


def wrong_words(judged: ScoredSplit, runs: Sequence[Run]) -> None:
    words, marked = judged.words, judged.marked(choose_run(runs))
    _frequent(
        judged,
        {
            "Marked wrongly": (marked.false_alarms(words), marked),
            "Missed": (marked.misses(words), marked),
        },
    )


def only_one_gets(judged: ScoredSplit, pair: Sequence[Run]) -> None:
    words, lists = judged.words, {}
    for run, other in (pair, pair[::-1]):
        marked = judged.marked(run)
        mask = marked.hits(words) & judged.marked(other).misses(words)
        lists[f"Evidence that only {groups.title(run)} finds"] = (mask, marked)
    _frequent(judged, lists)


def _frequent(judged: ScoredSplit, lists: Mapping[str, tuple[Marks, Marked]]) -> None:
    """Side by side, the commonest words of each mask. Below, the contexts of the clicked ones."""
    words, clicked = judged.words, []
    for column, (title, (mask, marked)) in zip(st.columns(len(lists)), lists.items(), strict=True):
        found = counting.most_frequent(words, mask, _LISTED)
        table = pd.DataFrame(
            [(each.word, each.count, each.occurrences) for each in found],
            columns=["Word", "Times", "Of its occurrences"],
        )
        with column:
            st.markdown(f"**{markdown(title)}**: {mask.sum():,} words")
            if (row := tables.pick_row(table, f"frequent-{title}", rows=6)) is not None:
                word = found[row].word
                clicked.append(
                    (f"{title}: “{word}”", mask & counting.occurrences(words, word), marked)
                )
    if not clicked:
        st.caption("Click a word to see its contexts.")
    for title, mask, marked in clicked:
        concordance.show(words, mask, marked, title=title, key="word")


def scores(judged: ScoredSplit, runs: Sequence[Run]) -> None:
    words, marked, titles = (
        judged.words,
        list(map(judged.marked, runs)),
        [groups.title(r) for r in runs],
    )
    st.caption("Well-separated histograms mean useful scores. Click a bar to see its words.")
    for start in range(0, len(runs), 3):
        columns = st.columns(min(3, len(runs)))
        for column, title, run in zip(columns, titles[start:], marked[start:], strict=False):
            with column:
                st.markdown(f"**{markdown(title)}**")
                point = charts.pick_point(plots.histogram(words, run), f"histogram-{title}")
            if point is not None:
                kind, (trace, bin) = ("evidence", "other words"), point
                mask = (counting.score_bins(run) == bin) & (words.evidence == (trace == 0))
                low, high = counting.bin_edges(run)[bin : bin + 2]
                heading = f"{title}: {kind[trace]} from {low:.3g} to {high:.3g}"
                concordance.show(words, mask, run, title=heading, key="histogram")

    st.markdown("**Where the score goes**")
    names = ["All words", judged.dataset.about.evidence_name, *titles]
    values = [np.ones(len(words.evidence)), words.evidence, *(run.scores for run in marked)]
    shares = [counting.score_shares(words, each) for each in values]
    if point := charts.pick_point(plots.share_bars(names, shares), "shares"):
        kind_index, row = point
        run = marked[max(0, row - 2)]
        chosen = [True, words.evidence, run.marks][min(row, 2)]
        heading = f"{names[row]}: {KINDS[kind_index]}"
        concordance.show(
            words, (words.kind == kind_index) & chosen, run, title=heading, key="shares"
        )
