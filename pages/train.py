"""Train, sweep, load, apply or explain, and watch the queue."""

import streamlit as st

from rationale.ui import shell
from rationale.ui.runs import explaining, loading, training
from rationale.ui.widgets import queue, url

VIEWS = {
    "train": ("Train a run", training.train),
    "sweep": ("Sweep", training.sweep),
    "load": ("Load a run or classifier", loading.load),
    "apply": ("Apply or share a run", loading.apply),
    "explain": ("Explain a model", explaining.explain),
    "fresh": ("Full FRESH", explaining.full_fresh),
}

with shell.page("train") as workspace:
    shell.require_writing("Training")
    show = url.view(VIEWS)
    with st.container(), shell.messages():
        show(workspace)
    queue.show(workspace, lambda task: task.kind not in ("fetch", "import"))
