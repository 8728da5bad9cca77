"""A run's confusion matrix, whose cells lead to their documents."""

from collections import Counter
from functools import partial

import streamlit as st

from rationale.analysis.analysed import Analysed
from rationale.evaluation.metrics import confusion
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.ui.widgets import concordance
from rationale.ui.widgets.concordance import Found, Listing
from rationale.ui.widgets.document_browser import UNPREDICTED
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.run import Run


def show(scored: Analysed, run: Run) -> None:
    cells, classes = confusion(list(scored.outcomes(run).values())), scored.dataset.classes
    columns: dict[int | None, str] = {n: f"Predicted {name}" for n, name in enumerate(classes)}
    if any(predicted is None for _, predicted in cells):
        columns[None] = "No class"
    totals = Counter(label for label, _ in cells.elements())
    # Compare filters by the first run's class, and so steps through the cell's documents.
    ids = ",".join(each.id for each in dict.fromkeys([run, *scored.runs]))

    def cell(label: int, predicted: int | None) -> Listing | str:
        if not (count := cells[label, predicted]):
            return "0"
        link = Link(f"{count:,}", f"classes:{label}:{predicted}", shade=count / totals[label])
        title = f"Labelled {classes[label]}. {columns[predicted]}, the surest first."
        given = UNPREDICTED if predicted is None else str(predicted)
        view = {"runs": ids, "true": str(label), "predicted": given}
        return Listing(link, title, partial(_surest, scored, run, label, predicted), view)

    rows = [
        {"True label": name} | {title: cell(label, key) for key, title in columns.items()}
        for label, name in enumerate(classes)
    ]
    st.markdown(f"**Confusion matrix**: {markdown(groups.titles(scored.runs)[run.id])}")
    concordance.table(rows, key="confusion", label="Confusion matrix", height=12)
    st.caption("Each cell counts documents. Click one to list them.")


def _surest(scored: Analysed, run: Run, label: int, predicted: int | None) -> Found:
    outcomes = scored.outcomes(run).values()
    cell = [each for each in outcomes if (each.label, each.predicted) == (label, predicted)]
    sureness = {each.id: max(each.probabilities or [0]) for each in cell}
    ids = sorted(sureness, key=sureness.__getitem__, reverse=True)[: concordance.LISTED]
    notes = {id: f"{sureness[id]:.0%} sure" if sureness[id] else "" for id in ids}
    return {concordance.whole(scored.documents[id]): note for id, note in notes.items()}
