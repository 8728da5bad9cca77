"""Break the runs' errors down: by word, class, error type or score, or by a slice of the split."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import streamlit as st

from rationale.data.error_types import describe
from rationale.evaluation import slices
from rationale.evaluation.glossary import METRICS
from rationale.evaluation.slices import SLICE_METRICS, Slices
from rationale.reports.charts import analysis as plots
from rationale.ui.analyse import choosing, confusion, queries, words
from rationale.ui.messages import Empty
from rationale.ui.widgets import charts, concordance, picks, url
from rationale.ui.widgets.pick_table import Link, Row
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit

_ERROR_TYPES_SHOWN = 9
_HINT_LENGTH = 30  # characters


def show(scored: ScoredSplit, runs: Sequence[Run]) -> None:
    ways = {
        "words": ("Word", words.show_wrong_words),
        "classes": ("Class (confusion matrix)", confusion.show),
        "error-types": ("Error type", _by_error_type),
        "scores": ("Score", words.show_scores),
        "slices": ("Length, position or metadata", _by_slice),
    }
    typed = any(
        span.type for document in scored.words.documents for span in document.reference_spans
    )
    if not typed and url.get("by") != "error-types":
        del ways["error-types"]
    titles = {name: title for name, (title, _) in ways.items()}
    with st.container(horizontal=True, gap="large"):
        way = url.choose(
            "Break the errors down by",
            "by",
            titles,
            default="words" if choosing.has_evidence(scored) else "classes",
            resets=("pick",),
            widget=st.radio,
            horizontal=True,
        )
        scored = scored if way == "classes" else queries.choose_part(scored)
    ways[way][1](scored, runs if way == "classes" else choosing.with_word_scores(scored, runs))


def _by_slice(scored: ScoredSplit, runs: Sequence[Run]) -> None:
    ways = slices.slicings(scored.words, scored.dataset.classes, scored.subwords(runs))
    with st.container(horizontal=True):
        way = url.choose("Slice by", "slice", {name: name for name in ways}, resets=("pick",))
        metric = url.segments("Metric", "metric", SLICE_METRICS)
    _show_slices(scored, runs, ways[way](), way, metric)


def _by_error_type(scored: ScoredSplit, runs: Sequence[Run]) -> None:
    found = slices.by_error_type(scored.words)
    if not found:
        raise Empty("This dataset has no error types. FCE and the sample essays have.")
    titles = url.distinct({name: describe(name) for name in found})
    commonest = list(found)[:_ERROR_TYPES_SHOWN]
    label = "Error types, the commonest first"
    if not (names := url.several(label, "types", titles, default=commonest, wrap=False)):
        raise Empty("Choose at least one error type.")
    corrections: dict[str | None, Counter[str]] = defaultdict(Counter)
    for document in scored.words.documents:
        for span in document.reference_spans:
            wrong = " ".join(document.text[span.start : span.end].split())[:_HINT_LENGTH] or "∅"
            right = "?" if span.correction is None else span.correction[:_HINT_LENGTH] or "∅"
            corrections[span.type][f"{wrong} → {right}"] += 1
    hints = ["\n".join(text for text, _ in corrections[name].most_common(4)) for name in names]
    chosen = {titles[name]: found[name] for name in names}
    _show_slices(scored, runs, chosen, "Error type", "recall", hints)


def _show_slices(
    scored: ScoredSplit,
    runs: Sequence[Run],
    cut: Slices,
    way: str,
    metric: str,
    hints: Sequence[str] = (),
) -> None:
    """Draw a bar and a cell for each run and slice, and the errors of the one clicked last."""
    names, series = list(cut), choosing.series(runs)
    values = slices.measure(scored.words, cut, [scored.marked(run) for run in runs], metric)
    title, explanation = METRICS[f"token_{metric}"]
    chart = plots.slice_bars(values, series, x=way, y=title, hints=hints)
    rows: list[Row] = [
        {
            "Slice": row[0].name,
            "Documents": row[0].documents,
            "Words": row[0].words,
            "Evidence": row[0].evidence,
            **{
                f"{name}: {title}": Link(_interval(each), f"{run.id}:{each.name}")
                for (name, _), run, each in zip(series, runs, row, strict=True)
            },
        }
        for row in values
    ]

    def bar(key: str) -> str | None:
        point = charts.pick_point(chart, key)
        return point and f"{runs[point[0]].id}:{names[point[1]]}"

    scope = f"{scored.split}-{way}-{names}-{[run.id for run in runs]}"
    st.caption(
        f"**{title}.** {explanation} Lines and brackets are 95% intervals over the slice's "
        "documents that every run scored. Click a bar or a cell for its errors."
    )
    picks.keep(f"slice-bars-{scope}", bar)
    picks.table(rows, key="slices", label=f"{title} by slice", height=12)
    id, _, name = (url.get("pick") or "").partition(":")
    for run, (run_title, _) in zip(runs, series, strict=True):
        if run.id == id and name in cut:
            marked = scored.marked(run)
            wrong = cut[name] & (marked.marks != scored.words.evidence) & marked.scored
            heading = f"Errors of {run_title} in “{name}”"
            concordance.show(scored.words, wrong, marked, title=heading)


def _interval(measured: slices.SliceFigure) -> str:
    if measured.value is None:
        return "–"
    if measured.low is None or measured.high is None:
        return f"{100 * measured.value:.1f}"
    return f"{100 * measured.value:.1f} ({100 * measured.low:.1f} to {100 * measured.high:.1f})"
