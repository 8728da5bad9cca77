"""The tabs of the Runs page, and the ways to add a run."""

import streamlit as st

from rationale import access
from rationale.ui.messages import messages, require_writing
from rationale.ui.runs import adding, managing, storage, training
from rationale.ui.widgets import queue, sidebar, url
from rationale.workspace.workspace import Workspace

_WAYS = {
    "train": ("Train", training.show),
    "load": ("Load a model", adding.load),
    "import": ("Import word scores", adding.import_scores),
    "ask": ("Ask a language model", adding.ask),
    "explain": ("Explain a model", adding.explain),
    "apply": ("Apply a run", adding.apply),
    "fresh": ("Full FRESH", adding.train_fresh),
    "command": ("Any command", adding.any_command),
}


def show(workspace: Workspace) -> None:
    views = {
        "add": ("Add a run", _add),
        "manage": ("Inspect, rename and delete", managing.show),
        "storage": ("Storage and trash", storage.show),
    }
    url.view(views, default="manage" if access.is_read_only() else "add")(workspace)


def _add(workspace: Workspace) -> None:
    require_writing("Adding a run")
    titles = {name: title for name, (title, _) in _WAYS.items()}
    way = url.choose(
        "How to add a run",
        "how",
        titles,
        resets=("set.", "label.", "model", "open"),
        widget=st.radio,
        horizontal=True,
        label_visibility="collapsed",
    )
    with st.container(), messages():
        _WAYS[way][1](workspace, sidebar.choose_dataset(workspace, shows_text=False))
    queue.show(workspace, lambda task: task.kind not in ("data get", "data import"))
