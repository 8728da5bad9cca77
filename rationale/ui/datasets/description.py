"""Describe a dataset, and offer to fetch, export, rename or delete it."""

from functools import partial

import streamlit as st

from rationale import access
from rationale.data.corpora import CORPORA
from rationale.data.dataset import About, Dataset
from rationale.data.export import export_dataset
from rationale.reports.escaping import markdown
from rationale.ui import gate
from rationale.ui.messages import ask_for_name, messages
from rationale.ui.widgets import downloads, fetching, sidebar, url
from rationale.workspace.workspace import Workspace


def describe(workspace: Workspace) -> None:
    id = sidebar.choose_dataset_id(workspace)
    about = workspace.about(id)
    heading = st.container(horizontal=True, vertical_alignment="center")
    heading.subheader(markdown(about.title), anchor=False)
    st.markdown(markdown(about.description))
    if id not in workspace.datasets:
        fetching.offer(workspace, id)
        return
    with heading:
        _offer_managing(workspace, id)  # before it is opened, so that a damaged one can go
        dataset = workspace.datasets.open(id)
        _offer_export(workspace.reviewed.datasets.open(id))
    left, right = st.columns([3, 2], gap="large")
    with right:
        _task(about)
        fetching.show_terms(workspace, id)
        offer_next_steps(dataset)
        if not access.is_read_only():
            fetching.offer_preparing(workspace, id)
    with left, messages():
        _statistics(dataset)


def _task(about: About) -> None:
    holding = ", ".join(about.classes[label] for label in about.evidence_classes)
    st.markdown(
        f"**Classes:** {markdown(', '.join(about.classes))}. "
        f"Word scores speak for {markdown(holding)}."
    )
    if about.has_query:
        st.markdown(f"**Query:** each text is read with its {markdown(about.query_name.lower())}.")
    if about.content_warning:
        st.markdown(f"**Content warning:** {markdown(about.content_warning)}")


def _statistics(dataset: Dataset) -> None:
    from rationale.reports.tables import statistics  # pandas is slow to import
    from rationale.ui.widgets import tables

    caption = f"Statistics of {dataset.about.title}, as in Tables 4.1 and 4.2 of Bujel 2022."
    if dataset.id in CORPORA:
        caption = f"{caption} {CORPORA[dataset.id].comparability}".strip()
    tables.show(statistics(dataset), name=f"{dataset.name}-statistics", caption=caption)


def offer_next_steps(dataset: Dataset) -> None:
    """Lead to Train if the dataset has labels, and to Annotate if it lacks evidence."""
    if access.is_read_only():
        return
    train = dataset.splits.get("train")
    with st.container(horizontal=True):
        can_train = train is not None and len(set(train.labels) - {None}) > 1
        if can_train and st.button("Train a model on it", type="primary"):
            url.go("train", {"dataset": dataset.id})
        if not dataset.annotators and st.button("Mark its evidence"):
            url.go("annotate", {"dataset": dataset.id})


def _offer_managing(workspace: Workspace, id: str) -> None:
    if access.is_read_only() or workspace.datasets.is_shipped(id):
        return
    if id not in CORPORA and st.button("Rename", icon=":material/edit:"):
        note = "Use letters, digits, - and _. Its runs, corrections, notes and links stay with it."
        name = workspace.datasets.entry(id).name
        ask_for_name("dataset", name, note, partial(workspace.datasets.rename, id))
    if st.button("Delete", icon=":material/delete:"):
        from rationale.ui.runs import storage

        storage.confirm_deleting(workspace, "dataset", [id])


def _offer_export(dataset: Dataset) -> None:
    if dataset.about.restricted and (access.is_read_only() or gate.is_exposed()):
        return
    export = partial(export_dataset, dataset, list(dataset.splits))
    what = "With every annotator and your corrections. Importing it brings all of that back."
    name, icon = f"{dataset.name}.jsonl", ":material/download:"
    downloads.button("Export", export, name, help=what, icon=icon, type="secondary")
