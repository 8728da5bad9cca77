"""The ways to add a run, and the jobs that they start."""

import streamlit as st

from rationale.ui import shell
from rationale.ui.runs import explaining, loading, score_import, storage, training
from rationale.ui.widgets import queue, url
from rationale.workspace.workspace import Workspace

_WAYS = {
    "train": ("Train a model", training.train),
    "sweep": ("Sweep", training.sweep),
    "load": ("Load a run or classifier", loading.load),
    "import": ("Import word scores", score_import.scores),
    "apply": ("Apply or share a run", loading.apply),
    "explain": ("Explain a model", explaining.explain),
    "fresh": ("Full FRESH", explaining.full_fresh),
}
FORMER_TABS = {name: {"tab": "add", "how": name} for name in _WAYS}


def show(workspace: Workspace) -> None:
    shell.require_writing("Adding a run")
    way = url.choose("How", "how", {name: title for name, (title, _) in _WAYS.items()})
    with st.container(), shell.messages():
        _WAYS[way][1](workspace)
    queue.show(workspace, lambda task: task.kind not in ("fetch", "import"))


def storage_view(workspace: Workspace) -> None:
    shell.require_writing("Deleting")
    left, right = st.columns(2, gap="large")
    with left, shell.messages():
        storage.disk(workspace)
    with right, shell.messages():
        storage.deleting(workspace)
        storage.trash(workspace)
