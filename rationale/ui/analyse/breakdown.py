"""Break one kind of mistake down: into examples, words, error types or slices."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import streamlit as st

from rationale.analysis import kinds
from rationale.analysis.analysed import Analysed
from rationale.data.document import Marks
from rationale.data.error_types import describe
from rationale.evaluation import slices
from rationale.evaluation import words as counting
from rationale.evaluation.glossary import METRICS, Metric
from rationale.evaluation.rules import AS_MANY
from rationale.evaluation.slices import Slices
from rationale.reports import groups
from rationale.reports.charts import analysis as plots
from rationale.reports.escaping import markdown
from rationale.reports.table import Value
from rationale.ui.analyse import choosing
from rationale.ui.widgets import charts, concordance, url
from rationale.ui.widgets.concordance import Listing
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.run import Run

_ALL = "all"
TITLES = {_ALL: "All wrong words"} | {kind.name: kind.title for kind in kinds.KINDS}
# The order in which Compare steps through the documents that have most of a kind.
_ORDERS = {_ALL: "worst"} | {
    kind.name: "misses" if kind.side == "miss" else "false-alarms" for kind in kinds.KINDS
}
_WORDS_LISTED = 50
_TYPES_CHARTED = 6
_RUNS_ACROSS = 3  # with more, there is room only for the counts of the run that was clicked


def wrong_words(scored: Analysed, run: Run, kind: str) -> Marks:
    if kind == _ALL:
        return np.asarray(kinds.numbers(scored, run) != kinds.RIGHT)
    return kinds.mask(scored, run, kind)


def show(scored: Analysed, run: Run, kind: str) -> None:
    words, wrong = scored.words, wrong_words(scored, run, kind)
    cuts = slices.slicings(words, scored.dataset.classes, scored.subwords())
    ways = {"examples": "Examples", "words": "By word"}
    if any(span.type for each in words.documents for span in each.reference_spans):
        ways["error-types"] = "By annotated error type"
    ways |= {name: f"By {name[0].lower()}{name[1:]}" for name in cuts}
    with st.container(gap="xxsmall"):
        st.markdown(f"**{TITLES[kind]}**: {markdown(groups.titles(scored.runs)[run.id])}")
        way = url.choose("Breakdown", "by", ways, resets=("pick",), label_visibility="collapsed")
    runs = scored.scoring() if len(scored.runs) <= _RUNS_ACROSS else [run]
    if way == "examples":
        concordance.show(concordance.under(words, wrong), key="examples", height=10)
        if st.button("Read the worst documents in Compare", icon=":material/sort:"):
            choosing.open_in_compare(scored, _ORDERS[kind], [run])
    elif way == "words":
        commonest = [word for word, _, _ in counting.most_frequent(words, wrong, _WORDS_LISTED)]
        cut = {word: counting.occurrences(words, word) for word in commonest}
        _count(scored, runs, kind, "Word", cut, height=12)
    elif way == "error-types":
        cut = {describe(name): mask for name, mask in slices.by_error_type(words).items()}
        commonest_types = dict(islice(cut.items(), _TYPES_CHARTED))
        # Only evidence has a type, so this is recall, which a run can raise by marking more.
        _chart(
            replace(scored, rule=AS_MANY), "Error type", commonest_types, METRICS["token_recall"]
        )
        _count(scored, runs, kind, "Error type", cut, height=4)
    else:
        cut = cuts[way]()
        _count(scored, runs, kind, way, cut, height=5)
        _chart(scored, way, cut, METRICS["token_f1"])


def _count(
    scored: Analysed, runs: Sequence[Run], kind: str, way: str, cut: Slices, height: int
) -> None:
    """Draw each run's wrong words of this kind in each slice. A click lists them."""
    rows: list[dict[str, Any]] = [{way: name} for name in cut]
    for run in runs:
        wrong, title = wrong_words(scored, run, kind), groups.titles(scored.runs)[run.id]
        for row, (name, mask) in zip(rows, cut.items(), strict=True):
            own = wrong & mask
            link = Link(f"{own.sum():,}", f"{run.id}:{name}")
            heading = f"{TITLES[kind]}, {title}. {way}: “{name}”."
            find = partial(concordance.under, scored.words, own)
            row[title] = Listing(link, heading, find) if own.any() else "0"
    for row, mask in zip(rows, cut.values(), strict=True):
        row["Out of"] = int(mask.sum())
    concordance.table(rows, key="slices", label=f"{TITLES[kind]}: {way}", height=height)


def _chart(scored: Analysed, way: str, cut: Slices, metric: Metric) -> None:
    """Draw the runs' values with their intervals, on the slices that have evidence."""
    words, runs = scored.words, scored.scoring()
    judged = [name for name, mask in cut.items() if words.evidence[mask].any()]

    def value(run: Run, mask: Marks) -> Value | None:
        mean, ends = slices.measure(words, mask, scored.marked(run), metric)
        interval = ends and (100 * ends[0], 100 * ends[1])
        return None if mean is None else Value(100 * mean, ".1f", interval=interval)

    if judged:
        sizes = {name: slices.size(words, cut[name]) for name in judged}
        values = [[value(run, cut[name]) for name in judged] for run in runs]
        title = metric.title + (" at equal budgets" if scored.rule == AS_MANY else "")
        titles, colours = groups.titles(runs), groups.colours(runs)
        series = [(titles[run.id], colours[run.id]) for run in runs]
        charts.show(plots.slice_bars(sizes, values, series, (way, title)), "bars")
