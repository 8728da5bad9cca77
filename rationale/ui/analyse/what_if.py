"""Delete, replace or append a phrase to see which verdicts flip, or train again without it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from rationale import access
from rationale.actions.what_if import can_retrain, retrain_ignoring, retrained
from rationale.analysis.analysed import Analysed
from rationale.evaluation.metrics import summarise
from rationale.operations.what_if import Edit, Effect, what_if, why_not
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems import kinds
from rationale.ui.messages import messages
from rationale.ui.widgets import concordance, queue, url
from rationale.ui.widgets.concordance import Found, Listing
from rationale.ui.widgets.pick_table import Link
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_EDITS = {"delete": "Delete it", "replace": "Replace it", "append": "Append it"}
_COMPARED = {"document_accuracy": "Accuracy", "map": "MAP"}


def show(workspace: Workspace, scored: Analysed, default: str) -> None:
    """Draw the question and its answer. `default` is the phrase until the reader gives one."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        phrase = url.text("What if? Give any phrase", "phrase", default=default).strip()
        how = url.choose("Edit", "edit", _EDITS, label_visibility="collapsed", width=130)
        new = url.text("With", "with").strip() if how == "replace" else ""
    if not phrase:
        st.caption("Type a phrase, click one on the left, or select some words in Compare.")
        return
    with messages():
        _ask(workspace, scored, Edit(new=phrase) if how == "append" else Edit(phrase, new))
    if not (runs := list(filter(can_retrain, scored.runs))):
        st.caption("To retrain without the phrase, choose a run that was trained on this dataset.")
    elif not access.is_read_only():
        _retrain(workspace, scored, runs, phrase)


def _ask(workspace: Workspace, scored: Analysed, edit: Edit) -> None:
    """Score the edited documents on a click. The answer lasts until the question changes."""
    runs = []
    for run in scored.runs:
        server = kinds.abilities(workspace, run).sends_text_to
        if reason := why_not(workspace, run):
            st.caption(markdown(reason))
        elif not server or st.checkbox(markdown(f"Send the documents to {server} for {run.id}")):
            runs.append(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("See which verdicts flip", type="primary", disabled=not runs)
        id = url.get("doc") if url.get("doc") in scored.documents else None
        if id and url.flag("In the whole split", "everywhere"):
            id = None
        where = f"In document {id}" if id else f"In all of {scored.split}"
        st.caption(markdown(where), width="content")
    question = (runs, scored.split, edit, id)
    if is_asked:
        bar = st.progress(0.0, "Loading the models")

        def progress(stage: str, done: float, total: float) -> None:
            bar.progress(min(done / max(total, 1), 1.0), stage)

        st.session_state["what-if"] = question, what_if(workspace, *question, progress)
        bar.empty()
    answered, effects = st.session_state.get("what-if", (None, []))
    if answered == question:
        _show_effects(scored, edit, effects)


def _show_effects(scored: Analysed, edit: Edit, effects: Sequence[Effect]) -> None:
    if not any(each.changed for each in effects):
        st.info(markdown(f"“{edit.old}” does not stand there, so nothing changes."))
        return
    rows = []
    for each in effects:
        title, flips = groups.titles(scored.runs)[each.run.id], len(each.flips)
        link = Link(f"{flips:,}", f"flips:{each.run.id}", after=f" of {each.changed:,}")
        listing = Listing(
            link, f"Verdicts of {title} that flip.", partial(_flips, scored, edit, each)
        )
        row = {"Run": title, "Flipped, of edited": listing if flips else link.text + link.after}
        rows.append(row | {"Accuracy": _moved(each.accuracy_before, each.accuracy_after)})
    concordance.table(rows, key="effects", label="Flipped verdicts", height=4)


def _moved(before: float | None, after: float | None) -> str | None:
    return None if before is None or after is None else f"{before:.1%} → {after:.1%}"


def _flips(scored: Analysed, edit: Edit, effect: Effect) -> Found:
    names = dict[int | None, str](enumerate(scored.dataset.classes))
    return {
        concordance.of_phrase(each.original, edit.old): (
            f"{names[each.before.label]} → {names[each.after.label]}"
        )
        for each in effect.flips[: concordance.LISTED]
    }


def _retrain(workspace: Workspace, scored: Analysed, runs: Sequence[Run], phrase: str) -> None:
    """Offer the same training without the phrase, and then compare its run with the one before."""
    by_id = {run.id: run for run in runs}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = by_id[url.choose("Or train without the phrase", "run", groups.titles(runs))]
        training, made = retrain_ignoring(run, phrase), retrained(workspace, run, phrase)
        if st.button("Ignore it and retrain", disabled=made is not None):
            queue.submit(workspace, training)
    if made is None:
        queue.show(workspace, lambda task: task == training.stored(), brief=True)
    elif made.has_predictions(scored.split):
        pair = replace(scored, runs=(run, made))
        old, new = (summarise(list(pair.outcomes(each).values())) for each in pair.runs)
        moves = {title: _moved(old.get(name), new.get(name)) for name, title in _COMPARED.items()}
        st.success("Retrained. " + " ".join(f"{t}: {move}." for t, move in moves.items() if move))
        view = {"tab": "changes", "runs": f"{run.id},{made.id}", "first": None, "second": None}
        st.button("See what changed", on_click=url.put, kwargs=view)
