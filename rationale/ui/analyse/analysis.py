"""The views of the Analyse page that look at documents and slices."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rationale.data.error_types import describe
from rationale.evaluation import slices
from rationale.evaluation.finding import ORDERS, is_right
from rationale.evaluation.significance import paired_bootstrap
from rationale.evaluation.slices import SLICE_METRICS, Slices
from rationale.reports import groups
from rationale.reports.charts import analysis as plots
from rationale.reports.escaping import markdown
from rationale.reports.tables import p_value
from rationale.ui.analyse import word_analysis
from rationale.ui.shell import Empty
from rationale.ui.widgets import charts, concordance, document_browser, sidebar, tables, url
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace

_ERROR_TYPES = 9


def choose(workspace: Workspace) -> tuple[ScoredSplit, list[Run]]:
    dataset, split, runs = sidebar.choose_scored(workspace)
    judged = ScoredSplit(dataset, split, url.rule())
    st.sidebar.caption(f"Rule: {judged.rule or 'each run’s own'}. Change it in Compare.")
    if (
        not dataset.split(split).annotators and not dataset.split(split).corrected
    ) or not judged.words.evidence.any():
        raise Empty(
            "Nobody marked evidence in this split, so there is nothing to judge the runs by. "
            "Compare and SANA show them beside their supervision target, which is not human "
            "evidence.",
            "compare",
        )
    if not (scoring := [run for run in runs if run.record.has_word_scores]):
        raise Empty("Choose at least one run that scores words, in the sidebar, or train one.")
    for run in scoring:
        if (count := len(run.predictions(split))) < len(dataset.split(split)):
            st.warning(
                markdown(
                    f"{groups.title(run)} scored only {count} documents. Figures over words "
                    "count the others' evidence as missed."
                )
            )
    return judged, scoring


def _open(judged: ScoredSplit, order: str, runs: Sequence[Run], id: str) -> None:
    """Compare then steps through the same order, by the same runs."""
    ids = dict.fromkeys([*(run.id for run in runs), *(url.get("runs") or "").split(",")])
    place = judged.place(ORDERS[order], runs, id)
    concordance.open_document(id, place, order=order, runs=",".join(ids))


def documents(judged: ScoredSplit, runs: Sequence[Run]) -> None:
    titles = {name: each.title for name, each in ORDERS.items() if len(runs) > each.needs_second}
    with st.container(horizontal=True):
        name = url.choose("Find", "order", titles, default="worst")
        pair = (
            word_analysis.choose_pair(runs)
            if ORDERS[name].needs_second
            else [word_analysis.choose_run(runs)]
        )
    ranked, outcomes = judged.ranked(ORDERS[name], pair), judged.outcomes(pair[0])
    if not ranked:
        raise Empty("No document of this split is of that kind.")
    split, classes = judged.dataset.split(judged.split), judged.dataset.about.classes
    rows = [
        {
            "Document": id,
            ORDERS[name].measure: float(document_browser.figure(key)),
            "True label": None if each.label is None else classes[each.label],
            "Prediction": {True: "right", False: "wrong", None: None}[is_right(each)],
            "Words": each.words,
            "Evidence": each.evidence,
            "Marked": each.marked,
            "Hits": each.hits,
            "Begins": " ".join(split.documents[split.positions[id]].text[:90].split()),
        }
        for id, key in ranked.items()
        for each in [outcomes[id]]
    ]
    st.caption(
        "AP is average precision, in percent. Click a row to read the document at that place."
    )
    if (row := tables.pick_row(pd.DataFrame(rows), f"documents-{name}", rows=12)) is not None:
        _open(judged, name, pair, list(ranked)[row])


def by_slice(judged: ScoredSplit, runs: Sequence[Run]) -> None:
    ways = slices.slicings(judged.words, judged.dataset.about.classes, judged.subwords(runs))
    with st.container(horizontal=True):
        way = url.choose("Slice by", "slice", {name: name for name in ways})
        metric = url.segments("Metric", "metric", SLICE_METRICS)
    _slice_view(judged, runs, ways[way](), way, metric)


def by_error_type(judged: ScoredSplit, runs: Sequence[Run]) -> None:
    found = slices.by_error_type(judged.words)
    if not found:
        raise Empty("This dataset has no error types. FCE and the sample essays have.")
    commonest = list(found)[:_ERROR_TYPES]
    names = st.multiselect(
        "Error types, the commonest first", list(found), commonest, format_func=describe, wrap=False
    )
    if not names:
        raise Empty("Choose at least one error type.")
    corrections: dict[str | None, Counter[str]] = defaultdict(Counter)
    for document in judged.words.documents:
        for span in document.spans:
            wrong = " ".join(document.text[span.start : span.end].split())[:30] or "∅"
            right = "?" if span.correction is None else span.correction[:30] or "∅"
            corrections[span.type][f"{wrong} → {right}"] += 1
    hints = ["\n".join(text for text, _ in corrections[name].most_common(4)) for name in names]
    _slice_view(
        judged, runs, {describe(name): found[name] for name in names}, "Error type", "recall", hints
    )


def _slice_view(
    judged: ScoredSplit,
    runs: Sequence[Run],
    cut: Slices,
    way: str,
    metric: str,
    hints: Sequence[str] = (),
) -> None:
    words, marked, series = judged.words, list(map(judged.marked, runs)), word_analysis.series(runs)
    figures = slices.measure(words, cut, marked, metric)
    chart = plots.slice_bars(figures, series, x=way, y=SLICE_METRICS[metric], hints=hints)
    point = charts.pick_point(chart, f"slices-{way}")
    st.caption(
        "Lines are 95% intervals, from resampling documents. Click a bar or a row for its errors."
    )
    above = st.container()
    table = pd.DataFrame(
        {
            way: row[0].name,
            "Documents": row[0].documents,
            "Words": row[0].words,
            "Evidence": row[0].evidence,
        }
        | {title: _interval(each) for (title, _), each in zip(series, row, strict=True)}
        for row in figures
    )
    if (row := tables.pick_row(table, f"slice-table-{way}", rows=12)) is not None:
        point = point or (0, row)
    if point is not None and point[0] < len(runs) and point[1] < len(cut):
        run, name = marked[point[0]], list(cut)[point[1]]
        wrong = cut[name] & (run.marks != words.evidence)
        with above:
            title = f"Errors of {series[point[0]][0]} in “{name}”"
            concordance.show(
                words,
                wrong if wrong.any() else cut[name],
                run,
                title=title if wrong.any() else name,
                key="slice",
            )


def _interval(figure: slices.SliceFigure) -> str:
    if figure.value is None:
        return "–"
    if figure.low is None or figure.high is None:
        return f"{100 * figure.value:.1f}"
    return f"{100 * figure.value:.1f} ({100 * figure.low:.1f} to {100 * figure.high:.1f})"


def head_to_head(judged: ScoredSplit, runs: Sequence[Run]) -> None:
    if len(runs) < 2:
        raise Empty("Choose two runs that score words, in the sidebar.")
    with st.container(horizontal=True):
        pair = word_analysis.choose_pair(runs)
    tables.warn_if_mixed(groups.group(pair))
    first, second = map(judged.outcomes, pair)
    pairs = [(each, second[id]) for id, each in first.items() if id in second]
    ranked = [(a, b) for a, b in pairs if a.average_precision is not None]
    series = word_analysis.series(pair)
    left, right = st.columns([3, 2])
    with left:
        if point := charts.pick_point(plots.head_to_head(ranked, series), "head-to-head"):
            a, b = ranked[point[1]]
            ahead = (a.average_precision or 0) >= (b.average_precision or 0)
            _open(judged, "lead", pair if ahead else pair[::-1], a.id)
    with right:
        wins = sum(lead > 0 for lead in judged.ranked(ORDERS["lead"], pair).values())
        name = markdown(series[0][0])
        st.markdown(f"**{name}** is ahead on {wins} of {len(ranked)} documents with evidence.")
        for metric, title in (("map", "MAP"), ("token_f1", "token F1")):
            if gap := paired_bootstrap([[a for a, _ in pairs]], [[b for _, b in pairs]], metric):
                st.metric(f"Its lead in {title}, in points", f"{100 * gap.value:+.1f}")
                st.markdown(
                    f"**{'Significant' if gap.p < 0.05 else 'Not significant'}**: 95% interval "
                    f"{100 * gap.low:+.1f} to {100 * gap.high:+.1f}, {markdown(_p(gap.p))}."
                )
        st.caption(
            "A paired bootstrap over documents, for these two seeds. Click a point to read it."
        )
    word_analysis.only_one_gets(judged, pair)


def _p(value: float) -> str:
    return f"p = {p_value(value)}".replace("= <", "<")
