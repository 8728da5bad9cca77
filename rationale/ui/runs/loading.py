"""The forms that load a run or a classifier, and that apply a run to another dataset."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from rationale.jobs.requests import Apply, Load
from rationale.operations import applying
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems import kinds
from rationale.ui.messages import Empty, messages
from rationale.ui.runs import class_matching
from rationale.ui.widgets import queue, sidebar, url
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace


def show_load(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace, shows_text=False)
    st.caption(
        "Load a Hugging Face text classifier, whose attention gives the word scores, or a run that "
        "someone has passed on."
    )
    left, right = st.columns([3, 2], gap="large")
    with left, messages():
        source = url.text(
            "A run's folder or archive, or a Hugging Face id",
            "model",
            resets=("label.",),
            placeholder="distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        ).strip()
        label = markdown(f"Apply it to {dataset.about.title}")
        applies = url.flag(label, "apply", default=True, widget=st.checkbox)
        fit = class_matching.ask(dataset.about, class_matching.hub_labels(source))
        if st.button("Load", type="primary", disabled=fit is None) and fit is not None:
            if not source:
                raise Empty("First say what to load, in the box above.")
            queue.submit(workspace, Load(source, dataset.id if applies else None, **fit))
    with right, messages():
        upload = st.file_uploader("Or upload a run's archive", ["zip", "tar", "gz", "tgz"])
        if upload is not None and st.button("Load the upload", type="primary"):
            with TemporaryDirectory() as folder:
                with (archive := Path(folder, "upload")).open("wb") as file:
                    shutil.copyfileobj(upload, file)
                run = transfer.load(workspace.runs, archive, upload.name)
            st.success(markdown(f"Loaded {run.id}, a run of {run.record.dataset}."))


def show_apply(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace, shows_text=False)
    runs = {
        run.id: run
        for run in workspace.runs.scan().runs
        if (can := kinds.abilities(workspace, run)).new_text
        and not (can.sends_text_to or can.why_unsuited(dataset.task))
    }
    if not runs:
        raise Empty("No run here has a model that suits this dataset. Train one, or load one.")
    st.caption("Let a model that was made for one dataset score another, with no more training.")
    titles = {
        id: f"{workspace.about(runs[id].record.dataset_id).title}: {title}"
        for id, title in groups.titles(runs.values()).items()
    }
    run = runs[url.choose("Run", "model", titles, resets=("label.",))]
    needs_matching = kinds.abilities(workspace, run).task is not None
    labels = run.record.task.classes if needs_matching else ()
    fit = class_matching.ask(dataset.about, labels, applying.own_order(run.record, dataset))
    label = markdown(f"Apply it to {dataset.about.title}")
    if st.button(label, type="primary", disabled=fit is None) and fit is not None:
        queue.submit(workspace, Apply(run.id, dataset.id, **fit))
