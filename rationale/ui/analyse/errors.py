"""Break the runs' errors down: by word, class, error type or score, or by a slice of the split."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import streamlit as st

from rationale.data.document import Marks
from rationale.data.error_types import describe
from rationale.evaluation import slices
from rationale.evaluation.glossary import METRICS, Metric
from rationale.evaluation.slices import Slices
from rationale.reports.analysed import Analysed
from rationale.reports.charts import analysis as plots
from rationale.reports.table import Value, text_of
from rationale.ui.analyse import choosing, confusion, words
from rationale.ui.messages import Empty
from rationale.ui.widgets import charts, concordance, picks, url
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.run import Run

_METRICS = {name: METRICS[f"token_{name}"] for name in ("f1", "precision", "recall")}
_ERROR_TYPES_SHOWN = 9
_HINTS = 4  # the commonest corrections of an error type
_HINT_LENGTH = 30  # characters


def show(scored: Analysed) -> None:
    ways = {
        "words": ("Word", words.show_wrong_words),
        "classes": ("Class (confusion matrix)", confusion.show),
        "error-types": ("Error type", _by_error_type),
        "scores": ("Score", words.show_scores),
        "slices": ("Length, position or metadata", _by_slice),
    }
    typed = any(span.type for each in scored.words.documents for span in each.reference_spans)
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
        scored = scored if way == "classes" else choosing.choose_segment(scored)
    ways[way][1](scored)


def _by_slice(scored: Analysed) -> None:
    choosing.with_word_scores(scored)
    ways = slices.slicings(scored.words, scored.dataset.classes, scored.subwords())
    with st.container(horizontal=True):
        way = url.choose("Slice by", "slice", {name: name for name in ways}, resets=("pick",))
        metric = url.segments("Metric", "metric", {n: each.title for n, each in _METRICS.items()})
    _show_slices(scored, ways[way](), way, _METRICS[metric])


def _by_error_type(scored: Analysed) -> None:
    choosing.with_word_scores(scored)
    if not (found := slices.by_error_type(scored.words)):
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
    hints = ["\n".join(text for text, _ in corrections[name].most_common(_HINTS)) for name in names]
    chosen = {titles[name]: found[name] for name in names}
    _show_slices(scored, chosen, "Error type", _METRICS["recall"], hints)


def _show_slices(
    scored: Analysed, cut: Slices, way: str, metric: Metric, hints: Sequence[str] = ()
) -> None:
    """Draw a bar and a cell for each run and slice, and the errors of the one clicked last."""
    runs, names, title = choosing.with_word_scores(scored), list(cut), metric.title
    series = choosing.series(runs)
    sizes = {name: slices.size(scored.words, mask) for name, mask in cut.items()}
    values = [[_value(scored, mask, run, metric) for mask in cut.values()] for run in runs]
    chart = plots.slice_bars(sizes, values, series, (way, title), hints)
    rows: list[dict[str, Link | str | int]] = [{"Slice": name, **sizes[name]} for name in names]
    for run, (run_title, _), own in zip(runs, series, values, strict=True):
        for row, name, value in zip(rows, names, own, strict=True):
            row[f"{run_title}: {title}"] = Link(text_of(value), f"{run.id}:{name}")

    def bar(key: str) -> str | None:
        point = charts.pick_point(chart, key)
        return point and f"{runs[point[0]].id}:{names[point[1]]}"

    scope = f"{scored.split}-{way}-{names}-{[run.id for run in runs]}"
    st.caption(
        f"**{title}.** {metric.explanation} Lines and brackets are 95% intervals over the slice's "
        "documents. Click a bar or a cell for its errors."
    )
    picks.keep(f"slice-bars-{scope}", bar)
    picks.table(rows, key="slices", label=f"{title} by slice", height=12)
    id, _, name = (url.get("pick") or "").partition(":")
    for run, (run_title, _) in zip(runs, series, strict=True):
        if run.id == id and name in cut:
            marked = scored.marked(run)
            wrong = cut[name] & (marked.marks != scored.words.evidence)
            heading = f"Errors of {run_title} in “{name}”"
            concordance.show(scored.words, wrong, marked, title=heading)


def _value(scored: Analysed, mask: Marks, run: Run, metric: Metric) -> Value | None:
    value, ends = slices.measure(scored.words, mask, scored.marked(run), metric)
    interval = ends and (100 * ends[0], 100 * ends[1])
    return None if value is None else Value(100 * value, ".1f", interval=interval)
