"""The views of the Storage page."""

from collections.abc import Callable

import streamlit as st

from rationale.operations import disk_use
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.ui.shell import messages
from rationale.workspace.workspace import Workspace

_TRASH_SHOWN = 12


def _confirm(question: str, button: str, act: Callable[[], object]) -> None:
    @st.dialog("Are you sure?")
    def ask() -> None:
        st.markdown(markdown(question))
        with messages():
            if st.button(button, type="primary"):
                act()
                st.rerun()

    ask()


def disk(workspace: Workspace) -> None:
    st.subheader("Disk use")
    uses = disk_use.disk_use(workspace)
    lines = [
        f"| {use.title}{' (cache)' * use.is_cache} | {disk_use.size(use.bytes)} |" for use in uses
    ]
    st.markdown("\n".join(["| Part | Size |", "|---|--:|", *lines]))
    st.caption(
        markdown(f"In {workspace.home}, with {disk_use.size(disk_use.free_bytes(workspace))} free.")
    )
    cached = sum(use.bytes for use in uses if use.is_cache)
    if st.button(f"Clear the caches ({disk_use.size(cached)})", disabled=not cached):
        question = (
            "Datasets, runs and notes stay. Features are encoded again when they are needed, and "
            "an unfinished training starts from its first epoch."
        )
        _confirm(question, "Clear them", lambda: disk_use.clear_caches(workspace))


def deleting(workspace: Workspace) -> None:
    st.subheader("Delete")
    runs = {run.id: run for run in workspace.runs.scan().runs}
    titles = {
        ("dataset", name): f"Dataset {name}"
        for name in workspace.datasets.names()
        if not workspace.datasets.is_shipped(name)
    } | {
        ("run", id): f"Run {id}: {groups.title(runs[id]) if id in runs else 'damaged'}"
        for id in workspace.runs.own_ids()
    }
    if not titles:
        st.caption("You have no datasets or runs of your own yet. The shipped ones always stay.")
        return
    chosen = st.multiselect("Your datasets and runs", list(titles), format_func=titles.__getitem__)

    def delete() -> None:
        for kind, name in chosen:
            (workspace.runs if kind == "run" else workspace.datasets).delete(name)

    if st.button("Delete", disabled=not chosen):
        listed = "\n".join(titles[each] for each in chosen)
        _confirm(f"{listed}\nYou can restore them from the trash.", "Move to the trash", delete)


def trash(workspace: Workspace) -> None:
    st.subheader("Trash")
    for problem in workspace.trash.problems():
        st.warning(markdown(problem))
    items = workspace.trash.items()
    if not items:
        st.caption("It is empty. Deleted datasets, runs and notes wait here.")
        return
    shown = len(items) if len(items) > _TRASH_SHOWN and st.toggle("Show all") else _TRASH_SHOWN
    for item in items[:shown]:
        with st.container(horizontal=True, vertical_alignment="center"):
            when = f"{item.label.deleted.astimezone():%Y-%m-%d %H:%M}"
            st.markdown(markdown(f"The {item}, {when}"), width="stretch")
            restoring = st.button("Restore", key=f"restore-{item.id}")
        if restoring:
            workspace.restore(item.id)
            st.rerun()
    if st.button("Empty the trash"):
        question = f"This deletes all {len(items)} for good."
        _confirm(question, "Delete for good", lambda: list(map(workspace.trash.forget, items)))
