"""Bring another system's word scores in, and pass a run's on."""

from functools import partial
from pathlib import Path

import streamlit as st

from rationale.data.export import export_predictions
from rationale.data.scores import predictions
from rationale.evaluation.eraser import export_results
from rationale.operations import score_import
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.training.observer import Observer
from rationale.ui.shell import Empty, messages, require_writing
from rationale.ui.widgets import downloads, sidebar, url
from rationale.ui.widgets.uploads import saved
from rationale.workspace.workspace import Workspace


def scores(workspace: Workspace) -> None:
    chosen = sidebar.choose_dataset(workspace)
    split = sidebar.choose_split(list(chosen.splits), "test")
    left, right = st.columns(2, gap="large")
    with left, messages():
        st.subheader("Import")
        require_writing("Importing")
        upload = st.file_uploader(
            "ERASER's results, or JSON Lines with an id and scores", max_upload_size=1024
        )
        st.caption(
            "A line may bring its own tokens or character spans. Signed and unbounded scores work."
        )
        if upload is not None:
            name = st.text_input("The system's name", Path(upload.name).stem)
            supervised = st.checkbox("It was trained on word labels")
            if st.button(
                markdown(f"Import them for {chosen.about.title}, {split}"), type="primary"
            ):
                rows = predictions.rows(saved(workspace, [upload]), upload.name)
                observer = Observer(notice=_warn)
                run = score_import.import_predictions(
                    workspace,
                    rows,
                    chosen.name,
                    split,
                    observer,
                    name=name,
                    uses_word_labels=supervised,
                )
                st.success(markdown(f"They are now the run {run.id}."))
                url.put(dataset=chosen.name, split=split, runs=run.id)
                st.page_link("pages/compare.py", label="Go to Compare")
    with right, messages():
        st.subheader("Export")
        _offer_exports(workspace, chosen.name, split)


def _warn(message: str) -> None:
    st.warning(markdown(message))


def _offer_exports(workspace: Workspace, name: str, split: str) -> None:
    runs = {run.id: run for run in workspace.runs.of(name) if run.has_predictions(split)}
    if not runs:
        raise Empty("No run has scored this split yet.")
    run = runs[
        st.selectbox("Run", list(runs), format_func=lambda id: f"{groups.title(runs[id])} ({id})")
    ]
    found = run.predictions(split).values()
    writers = {
        "ERASER's results": partial(
            export_results, found, run.record.rule, workspace.class_codes(name)
        ),
        "JSON Lines": partial(export_predictions, found),
    }
    with st.container(horizontal=True):
        for label, write in writers.items():
            st.download_button(
                label,
                partial(downloads.content, write),
                f"{run.id}-{split}.jsonl",
                on_click="ignore",
                icon=":material/download:",
            )
