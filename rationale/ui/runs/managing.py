"""List a dataset's runs, and inspect, rename, pass on or delete one."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from rationale import access
from rationale.actions.action import Action
from rationale.actions.runs import ExportScores, Pack
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems import kinds
from rationale.training.observer import Observer
from rationale.ui.messages import Empty, ask_for_name, messages
from rationale.ui.runs import storage
from rationale.ui.widgets import downloads, pick_table, queue, sidebar, url
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset_id(workspace)
    sidebar.report_problems(workspace)
    found = workspace.runs.of(dataset)
    own = sorted((run for run in found if not run.shipped), key=lambda run: run.record.created)
    runs = {run.id: run for run in [*reversed(own), *(run for run in found if run.shipped)]}
    titles = groups.titles(runs.values())
    if runs:
        shown = runs.get(url.get("run") or "") or next(iter(runs.values()))
        _list(runs, titles, shown.id)
        with st.container(), messages():
            _show_run(workspace, shown, titles[shown.id])
    if not access.is_read_only():
        _offer_deleting(workspace, {run.id: titles[run.id] for run in own})
    if not runs:
        raise Empty("This dataset has no run yet.", "train")


def _show_run(workspace: Workspace, run: Run, title: str) -> None:
    record, described = run.record, kinds.describe(run.record)
    labels = "It learned from word labels." if record.uses_word_labels else ""
    st.markdown(f"**{markdown(title)}.** {markdown(described.summary)} {labels}")
    st.caption(markdown(f"Id: {run.id}. {kinds.abilities(workspace, run).why_not}"))
    with st.container(horizontal=True, vertical_alignment="center"):
        queue.show_result(run)
        with st.popover("Download", icon=":material/download:"):
            _offer_downloads(workspace, run)
        if not run.shipped and not access.is_read_only():
            if st.button("Rename", icon=":material/edit:", key=f"rename-{run.id}"):
                note = "Empty gives the usual title. The id stays, so links and notes keep working."
                ask_for_name("run", record.name or "", note, partial(workspace.runs.rename, run.id))
            if st.button("Delete", icon=":material/delete:", key=f"delete-{run.id}"):
                storage.confirm_deleting(workspace, "run", [run.id])
    with url.section("The full record: options, versions, hardware and timings", "record") as part:
        if part.open:
            st.json(record.model_dump(mode="json"), expanded=2)


def _offer_downloads(workspace: Workspace, run: Run) -> None:
    def offer(label: str, name: str, action_for: Callable[..., Action]) -> None:
        downloads.button(label, lambda to: action_for(output=to).run(workspace, Observer()), name)

    if not access.is_read_only():
        packing = partial(Pack, run_id=run.id)
        offer("The run as an archive, to load elsewhere", f"{run.id}.zip", packing)
    for split in filter(run.has_predictions, run.record.fingerprints):
        scores, name = partial(ExportScores, run_id=run.id, split=split), f"{run.id}-{split}"
        offer(f"Its {split} scores as JSON Lines", f"{name}.jsonl", scores)
        eraser = partial(scores, format="eraser")
        offer(f"Its {split} results for ERASER's scorer", f"{name}-eraser.jsonl", eraser)


def _list(runs: Mapping[str, Run], titles: Mapping[str, str], shown: str) -> None:
    rows: list[pick_table.Row] = [
        {
            "Run": pick_table.Link(titles[id], id),
            "Made": "shipped" if run.shipped else f"{run.record.created.astimezone():%F %H:%M}",
            "Set-up": kinds.describe(run.record).setup,
            "Splits": ", ".join(run.record.fingerprints),
        }
        for id, run in runs.items()
    ]
    if id := pick_table.show(rows, key="all-runs", label="Runs", picked=shown, height=7):
        url.put(run=id)
        st.rerun()


def _offer_deleting(workspace: Workspace, own: Mapping[str, str]) -> None:
    readable = {run.id for run in workspace.runs.scan().runs}
    damaged = {id: f"{id} (damaged)" for id in workspace.runs.own_ids() if id not in readable}
    if len(own) < 2 and not damaged:
        return
    titles = url.distinct({**own, **damaged})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect("Delete several runs", list(titles), format_func=titles.__getitem__)
        if st.button("Delete them", disabled=not chosen):
            storage.confirm_deleting(workspace, "run", chosen)
