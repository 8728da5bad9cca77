"""The forms that bring a run in, apply one to a dataset, and pack one to pass on."""

import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from rationale.jobs.queue import Queue
from rationale.jobs.requests import Apply, Load
from rationale.operations.text_scoring import scorable
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.ui.shell import Empty, messages
from rationale.ui.widgets import downloads, sidebar
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace


def load(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace)
    title = markdown(dataset.about.title)
    left, right = st.columns(2, gap="large")
    with left, messages(), st.form("load", border=False):
        source = st.text_input(
            "A run's folder or archive, or a hub id",
            help="A Hugging Face sequence classifier works too, and gets FRESH scores.",
        )
        positive = st.text_input(
            markdown(f"A classifier's label for “{dataset.about.classes[1]}”"),
            placeholder="Found by its name, or else the second of two",
        )
        apply = st.checkbox(f"Apply it to {title}", value=True)
        if st.form_submit_button("Load", type="primary"):
            task = Load(source.strip(), dataset.name if apply else None, positive.strip() or None)
            Queue(workspace).submit(task)
    with right, messages():
        upload = st.file_uploader("Or upload a run's archive", ["zip", "tar", "gz", "tgz"])
        if upload is not None and st.button("Load the upload", type="primary"):
            with TemporaryDirectory() as folder:
                with (archive := Path(folder, "upload")).open("wb") as file:
                    shutil.copyfileobj(upload, file)
                run = transfer.load(workspace.runs, archive, upload.name)
            st.success(markdown(f"Loaded {run.id}, a run of {run.record.dataset}."))


def apply(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace)
    runs = {run.id: run for run in workspace.runs.scan().runs if scorable(workspace, run)}
    if not runs:
        raise Empty("No run holds weights yet. Train one, or load one.")

    def label(id: str) -> str:
        return f"{runs[id].record.dataset}: {groups.title(runs[id])} ({id})"

    id = st.selectbox("Run", list(runs), format_func=label)
    with st.container(horizontal=True):
        if st.button(markdown(f"Apply it to {dataset.about.title}"), type="primary"):
            Queue(workspace).submit(Apply(id, dataset.name))
        st.download_button(
            "Download it as an archive",
            partial(downloads.content, partial(transfer.pack, workspace.runs, runs[id])),
            f"{id}.zip",
            on_click="ignore",
        )
