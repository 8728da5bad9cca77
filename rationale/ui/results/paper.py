"""Put a table together for a paper, with its references."""

from collections.abc import Sequence

import streamlit as st

from rationale.evaluation.glossary import METRICS
from rationale.reports import citations, comparison
from rationale.reports.comparison import Comparison, System
from rationale.reports.paper import DEFAULT_METRICS, Paper
from rationale.ui.messages import Empty
from rationale.ui.results import choosing
from rationale.ui.results.details import USUAL_BASELINE
from rationale.ui.widgets import tables, url
from rationale.workspace.workspace import Workspace

_USUAL_VARIANTS = ("weighted", USUAL_BASELINE, "evidence-rate", "evidence-rate-auto")
_ROWS_AT_FIRST = 6
_NO_BASELINE = "none"


def show(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace, several=True)
    offered = comparison.across(scope.groups)
    systems = choosing.choose_among(
        offered, "Systems, in the table's order", "rows", _usual(offered)
    )
    left, right = st.columns([3, 2])
    with left:
        metrics = _choose_metrics(Comparison.of(workspace, systems, scope.split, METRICS))
    with right:
        baseline = _choose_baseline(systems)
    with st.container(horizontal=True):
        trivial = url.flag("Add the trivial baselines", "trivial", widget=st.checkbox)
        published = url.flag("Add published values", "published", widget=st.checkbox)
    found = Comparison.of(workspace, systems, scope.split, metrics)
    paper = Paper.of(found.keeping(trivial=trivial, published=published), baseline)
    tables.show_typeset(paper.table())
    with st.container(horizontal=True):
        tables.offer_files(scope.name, paper.file)
        references = citations.bibtex(paper.comparison, corrected_by_holm=bool(paper.tests))
        st.download_button(
            "BibTeX",
            references,
            f"{scope.name}.bib",
            on_click="ignore",
            icon=":material/download:",
            help="For the published datasets and methods in this table.",
            disabled=not references,
        )


def _usual(offered: Sequence[System]) -> list[System]:
    """Return a few well-known shipped systems, and the user's newest."""
    shown = comparison.shown_at_first(offered)
    own = [each for each in shown if not each.first.runs[0].shipped]
    known = [
        each
        for each in shown
        if each not in own
        and each.first.record.variant in _USUAL_VARIANTS
        and each.first.record.mode == "frozen"
    ]
    own.sort(key=lambda each: each.first.record.created)
    return [*known, *own[-_ROWS_AT_FIRST:]] if own or len(known) > 1 else shown[:_ROWS_AT_FIRST]


def _choose_metrics(everything: Comparison) -> list[str]:
    titles = {name: METRICS[name].title for name in everything.metrics}
    # Several datasets' columns fill the page.
    usual = [name for name in DEFAULT_METRICS if name in titles]
    usual = usual[:2] if len(everything.titles) > 2 else usual
    if not (chosen := url.several("Metrics", "metrics", titles, default=usual, wrap=True)):
        raise Empty("Choose at least one metric.")
    return chosen


def _choose_baseline(systems: Sequence[System]) -> System | None:
    by_id = {each.id: each for each in systems} if len(systems) > 1 else {}
    usual = (id for id, each in by_id.items() if each.first.record.variant == USUAL_BASELINE)
    titles = {id: each.title for id, each in by_id.items()} | {_NO_BASELINE: "No tests"}
    return by_id.get(
        url.choose("Test the others against", "against", titles, default=next(usual, None))
    )
