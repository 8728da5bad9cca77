"""Show a corpus' credit and licence, and offer to fetch it or to prepare it for a lecture."""

from typing import Any

import streamlit as st

from rationale.actions.datasets import GetDataset
from rationale.actions.prepare import Prepare
from rationale.data.corpora import CORPORA
from rationale.data.corpora.fetch import local_folder
from rationale.jobs.queue import Queue, Request
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty, require_writing
from rationale.ui.widgets import queue
from rationale.workspace.workspace import Workspace


def show_terms(workspace: Workspace, name: str) -> None:
    about = workspace.about(name)
    for label, text in (("Credit", about.credit), ("Licence", about.licence)):
        if text:
            st.markdown(f"**{label}:** {markdown(text)}")


def offer(workspace: Workspace, name: str) -> None:
    if name not in CORPORA:
        raise Empty(
            f"There are runs of {workspace.about(name).title} here, but not the dataset. "
            "You can still see their metrics on Results."
        )
    corpus = CORPORA[name]
    show_terms(workspace, name)
    require_writing(f"{corpus.about.title} is not on this machine, and fetching")
    folder = local_folder(corpus.files)
    st.caption(markdown(f"From {folder or ', '.join(corpus.files.values())}"))
    label = markdown(f"Accept the licence and get {corpus.about.title}")
    _offer_job(workspace, GetDataset(dataset=name), label, type="primary")


def offer_preparing(workspace: Workspace, name: str) -> None:
    st.caption(
        "A lecture room may have no network. This fetches every model and word list that the "
        "dataset's runs need for typed text, 0.5 GB or more, and encodes it for training."
    )
    _offer_job(workspace, Prepare(dataset=name), "Prepare for a lecture")


def _offer_job(workspace: Workspace, request: Request, label: str, **look: Any) -> None:
    button = st.empty()
    busy = queue.show(workspace, lambda task: task == request.stored())
    if button.button(label, disabled=busy, **look):
        Queue(workspace).submit(request)
        st.rerun()
