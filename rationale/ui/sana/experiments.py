"""The slides' experiments, one after another. They read stored runs only, and need no corpus."""

from collections.abc import Sequence

import streamlit as st

from rationale.evaluation.significance import METHOD
from rationale.reports import comparison, groups, sana
from rationale.reports.groups import Group
from rationale.ui.messages import Empty, messages
from rationale.ui.widgets import tables, url
from rationale.workspace.workspace import Workspace

_SHOWN = {*sana.SYSTEMS, *sana.BASES, *sana.BASES.values(), "bigru-human"}
_SYSTEMS = (
    "Each system is a classifier with attention. *Task-level* supervision trains that attention "
    "towards a word list, and *distillation* towards BERT's attention. *SANA* then drops, "
    "round by round, the words that have no effect on the prediction."
)
_NO_PAIR = "This needs a SANA run, and one trained alike without SANA."


def show(workspace: Workspace) -> None:
    st.caption(_SYSTEMS)
    with st.sidebar:
        own = url.flag("Your own runs", "own", help="In place of the shipped ones.")
    runs = [
        run
        for run in workspace.runs.scan().runs
        if run.shipped != own and "test" in run.record.fingerprints
    ]
    applied = [run for run in runs if run.record.dataset_id == sana.EDITED]
    trained = [run for run in runs if run.record.variant in _SHOWN and not run.record.trained_on]
    edited, chosen = (groups.in_workspace(workspace, each) for each in (applied, trained))
    if own:  # each experiment shows the shipped runs of one set-up, and names it
        compared = [group for group in chosen if group.record.variant != "weighted"]
        tables.notices(map(comparison.mixture, (compared, edited)))
    for question, experiment, of in (
        ("Does supervising attention help to classify?", _accuracy, chosen),
        ("What does each idea add?", _gains, chosen),
        ("Do the attended words matter more after SANA?", _effects, chosen),
        ("Does the model follow an edit that flips the label?", _robustness, edited),
    ):
        st.subheader(question, anchor=False)
        with messages():
            experiment(of)


def _accuracy(chosen: Sequence[Group]) -> None:
    table = sana.accuracy(chosen)
    table.caption = (
        "Test accuracy in percent: the mean over seeds, and its 95% interval over documents and "
        f"seeds. Published: Choi et al. 2020, slides. {table.caption}"
    )
    tables.show(table, name="sana-accuracy")


def _gains(chosen: Sequence[Group]) -> None:
    titles = {"document_accuracy": "Accuracy", "map": "MAP, where there is evidence"}
    if not (table := sana.gains(chosen, url.choose("Metric", "tested", titles, width=300))).rows:
        raise Empty(_NO_PAIR, "train")
    caption = (
        f"Differences on the test split, in points, with intervals from {METHOD}. An interval "
        "that holds 0 shows no gain, and one seed gives none."
    )
    tables.show(table, name="sana-gains", caption=caption)


def _effects(chosen: Sequence[Group]) -> None:
    if not (table := sana.effects(chosen)).rows:
        raise Empty(_NO_PAIR, "train")
    caption = (
        "How far the prediction moves (TVD), in points, when one word that the target marks loses "
        "its attention: the mean over the first seed's traced test documents."
    )
    tables.show(table, name="sana-effects", caption=caption)


def _robustness(edited: Sequence[Group]) -> None:
    if not (table := sana.robustness(edited)).rows:
        raise Empty("Apply a run to “IMDB, edited pairs” to fill this table.", "train")
    caption = (
        "In percent, on 488 reviews and their edits that flip the sentiment (Kaushik, Hovy and "
        "Lipton 2020). No run on IMDB trains on those reviews. The slides give no values for this."
    )
    tables.show(table, name="sana-robustness", caption=caption)
