"""The tables of Results: every metric of one dataset, and the table for a paper."""

import streamlit as st

from rationale.evaluation.glossary import ERASER_METRICS, METRICS, QUERY_METRICS, THESIS_METRICS
from rationale.reports import citations, comparison, groups, paper, results
from rationale.reports import tables as frames
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty
from rationale.ui.results.choosing import choose_scope
from rationale.ui.widgets import tables, url
from rationale.workspace.workspace import Workspace

_FAMILIES = {
    "Words and documents": THESIS_METRICS,
    "ERASER's metrics": ERASER_METRICS,
    "Evidence in the query": QUERY_METRICS,
}
_NO_TESTS = "none"


def show_metrics(workspace: Workspace) -> None:
    """Show a table for each family of metrics, and for each set of documents that was scored."""
    scope = choose_scope(workspace)
    for number, same in enumerate(groups.by_documents(scope.chosen, scope.split)):
        part = ", on part of the split" if same[0].is_partial(scope.split) else ""
        for family, (heading, metrics) in enumerate(_FAMILIES.items()):
            found = comparison.measure(workspace, same, scope.split, metrics)
            if known := results.metrics_of(found):
                found = results.by_kind(results.ranked(comparison.with_cited(found), known[0]))
                notes = [
                    f"On {scope.split}, in percent, as mean ± deviation over seeds.",
                    comparison.setup_note(found),
                    comparison.cut_off_note(found),
                    comparison.published_note(found),
                ]
                st.markdown(f"**{heading}{part}**")
                name = f"{scope.name}-{number + 1}-{family + 1}"
                tables.show(frames.of_metrics(found), name=name, caption=" ".join(notes))
    with st.expander("What each metric is"):
        every = (THESIS_METRICS | ERASER_METRICS).values()
        st.markdown("\n".join(f"- **{m.title}**: {markdown(m.explanation)}" for m in every))


def show_paper(workspace: Workspace) -> None:
    scope = choose_scope(workspace, several=True)
    titles = {name: METRICS[name].title for name in results.metrics_of(scope.measure(METRICS))}
    usual = [name for name in paper.DEFAULT_METRICS if name in titles]
    if len(scope.titles) > 2:  # their columns fill the page
        usual = usual[:2]
    systems = {each.title: each for each in reversed(scope.chosen)}
    others = {each.id: title for title, each in reversed(systems.items()) if len(systems) > 1}
    baselines = (g.id for g in systems.values() if g.record.variant == comparison.USUAL_BASELINE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metrics = url.several("Metrics", "metrics", titles, default=usual, wrap=True)
        offered, default = others | {_NO_TESTS: "No tests"}, next(baselines, None)
        baseline = others.get(url.choose("Test the others against", "against", offered, default))
        trivial = url.flag("Add the trivial baselines", "trivial", widget=st.checkbox)
        published = url.flag("Add published values", "published", widget=st.checkbox)
    if not metrics:
        raise Empty("Choose at least one metric.")
    found = scope.measure(metrics)
    has_values = found.groupby("system")["value"].transform("count") > 0  # a classifier may not
    found = found[has_values | (found["system"] == baseline)]
    found = paper.arranged(found, baseline, trivial=trivial, published=published)
    tables.show(paper.table(found), name=scope.name)
    references, hint = citations.bibtex(found), "For the published datasets and methods above."
    name = f"{scope.name}.bib"
    tables.offer_file("BibTeX", references.encode, name, help=hint, disabled=not references)
