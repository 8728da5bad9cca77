"""What kinds of mistake: the runs side by side, and beside them the kind that was clicked."""

from collections.abc import Iterator, Sequence
from typing import Any

import streamlit as st

from rationale.analysis.analysed import Analysed
from rationale.analysis.summary import Analysis
from rationale.evaluation.metrics import count_classes
from rationale.reports.analysed import analysis, kinds_table
from rationale.ui.analyse import breakdown, choosing, confusion
from rationale.ui.widgets import pick_table, tables, url
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_CLASSES = "classes"  # the kind that is of documents, and not of words
_TABLE_WIDTHS = (0.5, 0.56, 0.62, 0.68)  # its share of the page, for one run, two, three or more


def show(workspace: Workspace, scored: Analysed) -> None:
    choosing.require_runs(scored)
    found = analysis(scored)
    rows = [row for row in _rows(found) if any(row[title] for title in found.titles.values())]
    links = [cell.target for row in rows for cell in row.values() if isinstance(cell, Link)]
    wanted = (url.get("kind"), _largest(found), *links)
    picked = next((each for each in wanted if each in links), None)
    width = _TABLE_WIDTHS[: len(scored.runs)][-1]
    left, right = st.columns([width, 1 - width])
    with left:
        target = pick_table.show(rows, key="kinds", label="Kinds", picked=picked, height=15)
        if target not in (None, picked):
            url.put(kind=target, pick=None)
            st.rerun()
        if choosing.has_evidence(scored):
            st.caption("Wrong words (and their spans), each in the first kind that fits.")
            tables.offer_files(kinds_table(found), "kinds-of-error", type="tertiary")
        else:
            st.caption(choosing.NO_EVIDENCE)
    with right:
        kind, _, id = (picked or "").partition(":")
        for run in (run for run in scored.runs if run.id == id):
            if kind == _CLASSES:
                confusion.show(scored, run)
            else:
                breakdown.show(scored, run, kind)


def _largest(found: Analysis) -> str | None:
    """Return the cell with the most wrong words of one kind."""
    sizes = {f"{e.kind}:{id}": e.words for id, run in found.runs.items() for e in run.errors}
    return max(sizes, key=sizes.__getitem__, default=None)


def _rows(found: Analysis) -> Iterator[dict[str, Any]]:
    """Yield how much each run marks, its wrong words of each kind, and its wrong classes."""
    scored, people = found.scored, found.people

    def row(title: str, cells: Sequence[Any]) -> dict[str, Any]:
        return {"Kind": title} | dict(zip(found.titles.values(), cells, strict=True))

    runs = found.runs.values()
    share = f" (people: {people.marked_share:.1%})" if people.marked_share else ""
    shares = [None if each.marked_share is None else f"{each.marked_share:.1%}" for each in runs]
    yield row(f"Words marked{share}", shares)
    length = f" (people: {people.span_length:.1f})" if people.span_length else ""
    lengths = [each.span_length and f"{each.span_length:.1f}" for each in runs]
    yield row(f"Words in a span{length}", lengths)
    for kind, title in breakdown.TITLES.items():
        yield row(title, [_cell(found, run, kind) for run in scored.runs])
    yield row("Documents with the wrong class", [_wrong_classes(scored, r) for r in scored.runs])


def _cell(found: Analysis, run: Run, kind: str) -> Link | str | None:
    if not found.runs[run.id].errors:
        return None
    mask = breakdown.wrong_words(found.scored, run, kind)
    words, spans = mask.sum(), found.scored.words.firsts(mask).sum()
    return Link(f"{words:,}", f"{kind}:{run.id}", after=f" ({spans:,})") if words else "0"


def _wrong_classes(scored: Analysed, run: Run) -> Link | None:
    outcomes = [each for each in scored.outcomes(run).values() if each.label is not None]
    if not count_classes(outcomes):
        return None
    wrong = sum(not each.is_right for each in outcomes)
    return Link(f"{wrong:,}", f"{_CLASSES}:{run.id}", after=f" of {len(outcomes):,}")
