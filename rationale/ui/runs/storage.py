"""Show the disk use and the trash, and ask before anything is deleted."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from rationale.actions.action import Action
from rationale.actions.trash import Delete, EmptyTrash
from rationale.actions.upkeep import Disk
from rationale.jobs import dependents
from rationale.operations import disk_use
from rationale.reports.escaping import markdown
from rationale.training.observer import Observer
from rationale.ui.messages import confirm, messages, require_writing
from rationale.ui.runs import form
from rationale.workspace.trash import Item
from rationale.workspace.workspace import Workspace

_UNDO = "You can restore it on Runs, under Storage and trash."


def show(workspace: Workspace) -> None:
    require_writing("Deleting")
    left, right = st.columns(2, gap="large")
    with left, messages():
        _disk(workspace)
    with right, messages():
        _trash(workspace)


def confirm_deleting(workspace: Workspace, what: str, ids: Sequence[str]) -> None:
    """Open a dialog that says what depends on these runs or datasets, and offers to delete them."""
    title = f"Delete this {what}?" if len(ids) == 1 else f"Delete these {len(ids)} {what}s?"
    _confirm(workspace, Delete(what=what, name=tuple(ids)), title, "Move to the trash", _UNDO)


def _confirm(workspace: Workspace, action: Action, title: str, button: str, note: str = "") -> None:
    said: list[str] = []
    form.check(workspace, action, Observer(say=said.append, notice=said.append))
    confirm(title, "\n".join([*said, note]), button, partial(action.run, workspace, Observer()))


def _disk(workspace: Workspace) -> None:
    st.subheader("Disk use")
    uses = Disk().run(workspace, Observer())
    lines = [
        f"| {use.title}{' (cache)' if use.is_cache else ''} | {disk_use.size(use.bytes)} |"
        for use in uses
    ]
    st.markdown("\n".join(["| Part | Size |", "|---|--:|", *lines]))
    free = disk_use.size(disk_use.free_bytes(workspace))
    st.caption(markdown(f"In {workspace.home}, with {free} free."))
    cached = sum(use.bytes for use in uses if use.is_cache)
    if st.button(f"Clear the caches ({disk_use.size(cached)})", disabled=not cached):
        note = "Datasets, runs and notes stay. Texts are encoded again when they are needed."
        _confirm(workspace, Disk(clear=True), "Clear the caches?", "Clear them", note)
    has_epochs = any(use.bytes for use in uses if use.title == disk_use.SAVED_EPOCHS)
    if has_epochs and st.button("Discard the saved epochs"):
        note = "Every unfinished training then starts again from its first epoch."
        action = Disk(discard_epochs=True)
        _confirm(workspace, action, "Discard the saved epochs?", "Discard them", note)


def _title(item: Item) -> str:
    is_run = item.label.kind == "run"
    return f"run “{dependents.run_title(item.content)}”" if is_run else str(item)


def _trash(workspace: Workspace) -> None:
    st.subheader("Trash")
    for problem in workspace.trash.problems():
        st.warning(markdown(str(problem)))
    items = workspace.trash.items()
    if not items:
        st.caption("The trash is empty. Deleted datasets, runs and notes wait here.")
        return
    if st.button("Empty the trash"):
        _confirm(workspace, EmptyTrash(), "Empty the trash?", "Delete for good")
    for item in items:
        with st.container(horizontal=True, vertical_alignment="center"):
            when = f"{item.label.deleted.astimezone():%Y-%m-%d %H:%M}"
            st.markdown(markdown(f"The {_title(item)}, deleted {when}"), width="stretch")
            restoring = st.button("Restore", key=f"restore-{item.id}")
        with messages():
            if restoring:
                workspace.restore(item.id)
                st.rerun()
