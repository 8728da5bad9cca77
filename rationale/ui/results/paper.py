"""Put a table together for a paper, with its references."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from rationale.evaluation.glossary import METRICS
from rationale.reports import citations, comparison, paper, results
from rationale.reports.groups import Group
from rationale.ui.messages import Empty
from rationale.ui.results import choosing
from rationale.ui.widgets import tables, url
from rationale.workspace.workspace import Workspace

_USUAL_VARIANTS = ("weighted", comparison.USUAL_BASELINE, "evidence-rate", "evidence-rate-auto")
_ROWS_AT_FIRST = 6


def show(workspace: Workspace) -> None:
    scope = choosing.choose_scope(workspace, several=True)
    label = "Systems, in the table's order"
    chosen = choosing.choose_among(scope.groups, label, "rows", _usual(scope.groups))
    left, right = st.columns([3, 2])
    with left:
        metrics = _choose_metrics(comparison.measure(workspace, chosen, scope.split, METRICS))
    with right:
        baseline = choosing.choose_baseline(chosen, "Test the others against", optional=True)
    with st.container(horizontal=True):
        trivial = url.flag("Add the trivial baselines", "trivial", widget=st.checkbox)
        published = url.flag("Add published values", "published", widget=st.checkbox)
    found = comparison.measure(workspace, chosen, scope.split, metrics)
    found = paper.arranged(found, baseline, trivial=trivial, published=published)
    tables.show(paper.table(found), name=scope.name)
    references, hint = citations.bibtex(found), "For the published datasets and methods above."
    name = f"{scope.name}.bib"
    tables.offer_file("BibTeX", references.encode, name, help=hint, disabled=not references)


def _usual(offered: Sequence[Group]) -> list[Group]:
    """Return a few well-known shipped systems, and the user's newest."""
    shown = comparison.shown_at_first(offered)
    own = sorted((g for g in shown if not g.runs[0].shipped), key=lambda each: each.record.created)
    frozen = (each for each in shown if each not in own and each.record.mode == "frozen")
    known = [each for each in frozen if each.record.variant in _USUAL_VARIANTS]
    return [*known, *own[-_ROWS_AT_FIRST:]] if own or len(known) > 1 else shown[:_ROWS_AT_FIRST]


def _choose_metrics(everything: pd.DataFrame) -> list[str]:
    titles = {name: METRICS[name].title for name in results.metrics_of(everything)}
    usual = [name for name in paper.DEFAULT_METRICS if name in titles]
    if everything["dataset"].nunique() > 2:  # their columns fill the page
        usual = usual[:2]
    if not (chosen := url.several("Metrics", "metrics", titles, default=usual, wrap=True)):
        raise Empty("Choose at least one metric.")
    return chosen
