"""Describe a dataset, fetch it, and prepare it for a lecture."""

from functools import partial

import streamlit as st

from rationale import access
from rationale.data.corpora import CORPORA
from rationale.data.corpora.fetch import local_folder
from rationale.data.dataset import Dataset
from rationale.data.export import export_dataset
from rationale.jobs.queue import Queue
from rationale.jobs.requests import Fetch, Prepare
from rationale.reports.escaping import markdown
from rationale.ui import gate
from rationale.ui.shell import Empty, require_writing
from rationale.ui.widgets import downloads, queue, sidebar
from rationale.workspace.workspace import Workspace


def _terms(workspace: Workspace, name: str) -> None:
    about = workspace.about(name)
    for label, text in (("Credit", about.credit), ("Licence", about.licence)):
        if text:
            st.markdown(f"**{label}:** {markdown(text)}")


def offer_fetch(workspace: Workspace, name: str) -> None:
    if name not in CORPORA:
        raise Empty(f"There are runs of {name} here, but not the dataset. Results needs none.")
    corpus = CORPORA[name]
    _terms(workspace, name)
    require_writing(f"{corpus.about.title} is not on this machine, and fetching")
    folder = local_folder(corpus.files)
    st.caption(markdown(f"From {folder or ', '.join(corpus.files.values())}"))
    button = st.empty()
    busy = queue.show(workspace, lambda task: task == Fetch(name))
    label = markdown(f"Accept the licence and get {corpus.about.title}")
    if button.button(label, type="primary", disabled=busy):
        Queue(workspace).submit(Fetch(name))
        st.rerun()


def describe(workspace: Workspace) -> None:
    name = sidebar.choose_dataset_id(workspace)
    about = workspace.about(name)
    st.subheader(markdown(about.title))
    st.markdown(markdown(about.description))
    if name not in workspace.datasets:
        offer_fetch(workspace, name)
        return
    from rationale.reports.tables import statistics
    from rationale.ui.widgets import tables

    _terms(workspace, name)
    left, right = st.columns([3, 2], gap="large")
    with left:
        caption = f"Statistics of {about.title}, as in Tables 4.1 and 4.2 of Bujel 2022."
        if name in CORPORA:
            caption = f"{caption} {CORPORA[name].comparability}".strip()
        tables.show(
            statistics(workspace.datasets.open(name)), name=f"{name}-statistics", caption=caption
        )
    with right:
        _offer_export(workspace.datasets.open(name))
        if not access.is_read_only():
            offer_preparing(workspace, name)


def _offer_export(dataset: Dataset) -> None:
    if dataset.about.restricted and (access.is_read_only() or gate.is_exposed()):
        return
    st.download_button(
        "Export the dataset",
        partial(downloads.content, partial(export_dataset, dataset, list(dataset.splits))),
        f"{dataset.name}.jsonl",
        help="With every annotator and your corrections. Importing it brings all of that back.",
        on_click="ignore",
        icon=":material/download:",
    )


def offer_preparing(
    workspace: Workspace, name: str, reason: str = "A lecture room may have no network."
) -> None:
    st.markdown(
        f"{reason} One step fetches the encoder (500 MB) and encodes the dataset, for typed text "
        "and the loss playground. It goes on in the background, and shows the time left."
    )
    button = st.empty()
    busy = queue.show(workspace, lambda task: task == Prepare(name))
    if button.button("Prepare for a lecture", type="primary", disabled=busy):
        Queue(workspace).submit(Prepare(name))
        st.rerun()
