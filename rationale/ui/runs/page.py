"""The tabs of the Runs page, and the ways to add a run."""

import streamlit as st

from rationale import access
from rationale.ui.messages import messages, require_writing
from rationale.ui.runs import asking, explaining, loading, managing, score_import, storage, training
from rationale.ui.widgets import queue, url
from rationale.workspace.workspace import Workspace

_WAYS = {
    "train": ("Train", training.show),
    "load": ("Load a model", loading.show_load),
    "import": ("Import word scores", score_import.show),
    "ask": ("Ask a language model", asking.show),
    "explain": ("Explain a model", explaining.show_explainers),
    "apply": ("Apply a run", loading.show_apply),
    "fresh": ("Full FRESH", explaining.show_fresh),
}
_FORMER_TABS = {
    **{name: {"tab": "add", "how": name} for name in _WAYS},
    "sweep": {"tab": "add", "how": "train", "sweep": "1"},
}


def show(workspace: Workspace, default: str | None = None) -> None:
    views = {
        "add": ("Add a run", _add),
        "manage": ("Inspect, rename and delete", managing.show),
        "storage": ("Storage and trash", storage.show),
    }
    default = default or ("manage" if access.is_read_only() else "add")
    url.view(views, _FORMER_TABS, default)(workspace)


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
        _WAYS[way][1](workspace)
    queue.show(workspace, lambda task: task.kind not in ("fetch", "import"))
