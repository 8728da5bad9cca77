"""A run's confusion matrix, whose cells lead to their documents."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import streamlit as st

from rationale.evaluation.metrics import Outcome, confusion, count_classes
from rationale.reports import groups
from rationale.reports.analysed import Analysed
from rationale.reports.escaping import markdown
from rationale.ui.analyse.choosing import beginning
from rationale.ui.messages import Empty
from rationale.ui.widgets import concordance, pick_table, picks, url
from rationale.ui.widgets.pick_table import Link
from rationale.wording import plural

LISTED = 200


def show(scored: Analysed) -> None:
    by_id = {
        run.id: run for run in scored.runs if count_classes(list(scored.outcomes(run).values()))
    }
    if not by_id:
        raise Empty("Choose a run that predicts a class, in the sidebar.")
    run = by_id[url.choose("Predictions of", "run", groups.titles(by_id.values()), resets=["pick"])]
    outcomes, classes = list(scored.outcomes(run).values()), scored.dataset.classes
    if not (cells := confusion(outcomes)):
        raise Empty("No document of this split has a label to compare the predictions with.")
    columns: dict[int | None, str] = {n: f"Predicted {name}" for n, name in enumerate(classes)}
    if any(predicted is None for _, predicted in cells):
        columns[None] = "No class"
    totals = Counter(label for label, _ in cells.elements())

    def cell(label: int, predicted: int | None) -> Link:
        count = cells[label, predicted]
        return Link(f"{count:,}", _pick(label, predicted), shade=count / max(totals[label], 1))

    rows = [
        {"True label": name} | {title: cell(label, key) for key, title in columns.items()}
        for label, name in enumerate(classes)
    ]
    picks.table(rows, key="confusion", label="Confusion matrix", height=12)
    st.caption("Each cell counts documents. Click one to list them.")
    for label, predicted in product(range(len(classes)), columns):
        if url.get("pick") == _pick(label, predicted):
            found = [o for o in outcomes if (o.label, o.predicted) == (label, predicted)]
            _list_documents(scored, found, f"Labelled {classes[label]}. {columns[predicted]}")


def _pick(label: int, predicted: int | None) -> str:
    return f"classes:{label}:{predicted}"


def _list_documents(scored: Analysed, found: Sequence[Outcome], title: str) -> None:
    listed = f"the {LISTED} surest" if len(found) > LISTED else "the surest first"
    advice = f", {listed}. Click one to read it" if found else ""
    st.markdown(f"**{markdown(title)}**: {plural(len(found), 'document')}{advice}.")
    sureness = {each.id: 100 * max(each.probabilities) for each in found if each.probabilities}
    ids = sorted((each.id for each in found), key=lambda id: -sureness.get(id, 0))[:LISTED]
    rows = [
        {
            "Document": Link(id, id),
            "Probability (%)": sureness.get(id),
            "Begins": beginning(scored, id),
        }
        for id in ids
    ]
    if rows and (id := pick_table.show(rows, key="confused", label=title)) in ids:
        concordance.open_document(str(id), None)
