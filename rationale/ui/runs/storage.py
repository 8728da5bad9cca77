"""Show the disk use and the trash, and ask before anything is deleted."""

from collections.abc import Callable, Sequence

import streamlit as st

from rationale.jobs import dependents
from rationale.operations import disk_use
from rationale.reports.escaping import markdown
from rationale.ui.messages import messages, require_writing
from rationale.ui.widgets import url
from rationale.workspace.trash import Item
from rationale.workspace.workspace import Workspace

_TRASH_SHOWN = 12
_UNDO = "You can restore it on Runs, under Storage and trash."


def show(workspace: Workspace) -> None:
    require_writing("Deleting")
    left, right = st.columns(2, gap="large")
    with left, messages():
        _disk(workspace)
    with right, messages():
        _datasets(workspace)
        _trash(workspace)


def confirm_deleting(workspace: Workspace, run_ids: Sequence[str]) -> None:
    """Open a dialog that says what depends on these runs, and offers to delete them."""
    folders = [workspace.runs.own_folder(id) for id in run_ids]
    titles = [f"{dependents.run_title(folder)} ({folder.name})" for folder in folders]
    _confirm(
        "Delete this run?" if len(run_ids) == 1 else f"Delete these {len(run_ids)} runs?",
        [*titles, *(dependents.of_runs(workspace, run_ids) or [dependents.NONE]), _UNDO],
        "Move to the trash",
        lambda: [workspace.runs.delete(id) for id in run_ids if id in workspace.runs],
    )


def confirm_deleting_dataset(workspace: Workspace, dataset_id: str) -> None:
    """Open a dialog that says what depends on a dataset, and offers to delete it."""
    name = workspace.datasets.entry(dataset_id).name
    _confirm(
        "Delete this dataset?",
        [name, *(dependents.of_dataset(workspace, dataset_id) or [dependents.NONE]), _UNDO],
        "Move to the trash",
        lambda: workspace.datasets.delete(dataset_id),
    )


def _confirm(title: str, lines: Sequence[str], button: str, act: Callable[[], object]) -> None:
    @st.dialog(title)
    def ask() -> None:
        for line in lines:
            st.markdown(markdown(line))
        with messages():
            if st.button(button, type="primary"):
                act()
                st.rerun()

    ask()


def _disk(workspace: Workspace) -> None:
    st.subheader("Disk use")
    uses = disk_use.disk_use(workspace, dependents.files_of_jobs(workspace))
    lines = [
        f"| {use.title}{' (cache)' if use.is_cache else ''} | {disk_use.size(use.bytes)} |"
        for use in uses
    ]
    st.markdown("\n".join(["| Part | Size |", "|---|--:|", *lines]))
    free = disk_use.size(disk_use.free_bytes(workspace))
    st.caption(markdown(f"In {workspace.home}, with {free} free."))
    cached = sum(use.bytes for use in uses if use.is_cache)
    if st.button(f"Clear the caches ({disk_use.size(cached)})", disabled=not cached):
        _confirm(
            "Clear the caches?",
            ["Datasets, runs and notes stay. Texts are encoded again when they are needed."],
            "Clear them",
            lambda: disk_use.clear_caches(workspace, dependents.files_of_jobs(workspace)),
        )
    has_epochs = any(use.bytes for use in uses if use.title == disk_use.SAVED_EPOCHS)
    if has_epochs and st.button("Discard the saved epochs"):
        _confirm(
            "Discard the saved epochs?",
            ["Every unfinished training then starts again from its first epoch."],
            "Discard them",
            lambda: disk_use.discard_saved_epochs(workspace),
        )


def _datasets(workspace: Workspace) -> None:
    st.subheader("Delete a dataset")
    own = [each for each in workspace.datasets.entries() if not each.is_shipped]
    if not own:
        st.caption("You have no datasets of your own yet. The samples always stay.")
        return
    titles = {each.id: each.name if each.record else f"{each.name} (damaged)" for each in own}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = url.choose("Dataset to delete", "deleting", titles, label_visibility="collapsed")
        if st.button("Delete", icon=":material/delete:", key=f"delete-dataset-{chosen}"):
            confirm_deleting_dataset(workspace, chosen)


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
    shows_all = len(items) > _TRASH_SHOWN and url.flag(f"Show all {len(items)}", "all")
    for item in items if shows_all else items[:_TRASH_SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center"):
            when = f"{item.label.deleted.astimezone():%Y-%m-%d %H:%M}"
            st.markdown(markdown(f"The {_title(item)}, deleted {when}"), width="stretch")
            restoring = st.button("Restore", key=f"restore-{item.id}")
        with messages():
            if restoring:
                workspace.restore(item.id)
                st.rerun()
    if st.button("Empty the trash"):
        _confirm(
            "Empty the trash?",
            dependents.of_trash(workspace, items),
            "Delete for good",
            lambda: list(map(workspace.forget, items)),
        )
