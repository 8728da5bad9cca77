"""Train a variant, or load a model, and watch it work beside the form."""

import streamlit as st

from rationale.ui import shell
from rationale.ui.messages import messages, require_writing
from rationale.ui.runs import loading, training
from rationale.ui.widgets import queue, sidebar, url

TABS = {
    "train": ("Train a variant", training.show),
    "load": ("Load a model", loading.load),
    "apply": ("Apply a run", loading.apply),
}

with shell.page("train") as workspace:
    require_writing("Training")
    show = url.view(TABS)
    form_side, job_side = st.columns([2, 3], gap="medium")
    with form_side, messages():
        show(workspace, sidebar.choose_dataset(workspace, shows_text=False))
    with job_side:
        hint = "Loss and dev metrics are drawn here as they come, and then the result."
        queue.show(workspace, lambda task: task.kind in ("train", "load", "apply"), hint)
