"""Train, sweep, load or apply, and watch the queue."""

import streamlit as st

from rationale.ui import loading, queue, shell, training, url

VIEWS = {
    "train": ("Train a run", training.train),
    "sweep": ("Sweep", training.sweep),
    "load": ("Load a run or classifier", loading.load),
    "apply": ("Apply or share a run", loading.apply),
}

with shell.page("train") as workspace:
    titles = {name: title for name, (title, _) in VIEWS.items()}
    view = url.segments("View", "tab", titles, label_visibility="collapsed")
    with st.container(), shell.messages():
        VIEWS[view][1](workspace)
    queue.show(workspace, lambda task: task.kind != "fetch")
