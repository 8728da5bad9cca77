"""Turn an uploaded file of texts into a spreadsheet of the phrases that a run marks."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from rationale.data.new_texts import TextColumns
from rationale.data.tables.files import File
from rationale.errors import RationaleError
from rationale.operations.extracting import extract
from rationale.options import declared_by
from rationale.reports import groups, spreadsheets
from rationale.training.observer import Observer
from rationale.ui.messages import Empty, require_writing
from rationale.ui.widgets import url
from rationale.wording import plural
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_TITLES = {".xlsx": "Excel", ".csv": "CSV", ".jsonl": "JSON Lines"}
_SHOWN = 1000  # rows


def show(workspace: Workspace, runs: Sequence[Run]) -> None:
    require_writing("Extracting from a file")
    if not runs:
        raise Empty("Choose a run in the sidebar.")
    run = workspace.runs.open(url.choose("Run that marks", "extractor", groups.titles(runs)))
    upload = st.file_uploader("A table of texts (CSV, Excel, JSON Lines), or a .txt file of lines")
    if upload is None:
        raise Empty("Upload texts, to get a spreadsheet with a row for each marked phrase.")
    file = File(PurePosixPath(upload.name), upload.name, upload.getvalue)
    columns = _choose_columns(file, upload.file_id, has_query=run.record.task.has_query)
    if st.session_state.get("extracted", [None])[0] != (key := (run.id, upload.file_id, columns)):
        bar, notices = st.progress(0.0, "Loading the model"), list[str]()

        def progress(stage: str, done: float, total: float) -> None:
            bar.progress(min(1.0, done / (total or 1)), stage)

        observer = Observer(progress=progress, notice=notices.append)
        rows = extract(workspace, run, file, columns, None, observer)
        st.session_state["extracted"] = key, rows, notices
        bar.empty()
    _, rows, notices = st.session_state["extracted"]
    counts = plural(int(rows["phrase"].count()), "phrase"), plural(rows["id"].nunique(), "text")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(" ".join([f"{counts[0]} in {counts[1]}, at {run.record.rule}.", *notices]))
        for suffix, title in _TITLES.items():
            content = partial(spreadsheets.WRITERS[suffix], rows)
            name = f"{file.path.stem}-phrases{suffix}"
            st.download_button(f"Download as {title}", content, name, on_click="ignore")
    st.dataframe(rows.head(_SHOWN), hide_index=True, placeholder="")


def _choose_columns(file: File, key: str, *, has_query: bool) -> TextColumns:
    """Return how to read the file, with a control for each thing that it does not prove."""
    chosen: dict[str, str | None] = {}
    labels = {each.name: each.label for each in declared_by(TextColumns)}
    while True:
        try:
            TextColumns(**chosen).read(file, has_query=has_query)
            return TextColumns(**chosen)
        except RationaleError as error:
            if (name := error.option) not in labels or name in chosen:
                raise
            chosen[name] = st.selectbox(
                labels[name], error.candidates, None, key=f"{key}-{name}", accept_new_options=True
            )
            if chosen[name] is None:
                raise Empty(str(error)) from error
