"""Import a dataset, with a preview."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import cycle
from pathlib import Path
from typing import Any

import streamlit as st

from rationale.data.dataset import About
from rationale.data.document import SPLITS
from rationale.data.importers import building, labels
from rationale.data.importers.building import Entry
from rationale.data.importers.choices import NO_COLUMN, REPEATED, Choices
from rationale.data.importers.columns import ROLES
from rationale.data.importers.reading import FORMATS
from rationale.data.importers.record import Reading
from rationale.errors import RationaleError
from rationale.jobs.queue import Queue
from rationale.jobs.requests import Import
from rationale.operations import dataset_import
from rationale.reports.escaping import markdown
from rationale.ui.shell import Empty, messages, require_writing
from rationale.ui.widgets import evidence, queue
from rationale.ui.widgets.uploads import saved
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace

_DETECT = "Detect"
_PREVIEWED = 20


def dataset(workspace: Workspace) -> None:
    require_writing("Importing")
    left, right = st.columns(2, gap="large")
    with left:
        form = st.container()
        queue.show(workspace, lambda task: task.kind == "import")
    with form, messages():
        source, upload = _choose_source(workspace)
        choices = _choose_reading(source, upload)
        entries, reading, problem = _preview(source, choices, upload)
        if problem:
            raise RationaleError(problem)
        choices = _choose_meaning(source, choices, entries, reading)
        entries, reading, _ = _preview(source, replace(choices, split=None, seed=0), upload)
        _offer_import(workspace, source, upload, choices)
        with right:
            _show_preview(entries, reading)


def _choose_source(workspace: Workspace) -> tuple[str, str | None]:
    uploads = st.file_uploader(
        "Drop a file or an archive, or a file for each split",
        accept_multiple_files=True,
        max_upload_size=1024,
    )
    typed = (
        ""
        if uploads
        else st.text_input("Or a path on this machine, or a Hugging Face dataset's id").strip()
    )
    if uploads:
        return str(saved(workspace, uploads)), uploads[0].name if len(uploads) == 1 else "upload"
    if not typed:
        raise Empty(
            "Rationale reads CSV, TSV, Excel, JSON Lines, the thesis' JSON, CoNLL, MultiGED, "
            "ERASER, Parquet, and exports of Label Studio, doccano and Prodigy."
        )
    path = Path(typed).expanduser()
    return str(path.resolve()) if path.exists() else typed, None


def _preview(source: str, choices: Choices, upload: str | None) -> tuple[list[Entry], Reading, str]:
    changed = Path(source).stat().st_mtime_ns if Path(source).exists() else 0
    with st.spinner("Reading the first documents"):
        return _read(source, choices, upload, changed)


@lru_cache(maxsize=6)
def _read(
    source: str, choices: Choices, upload: str | None, changed: int
) -> tuple[list[Entry], Reading, str]:
    reading = Reading(choices)
    try:
        return dataset_import.preview(source, reading, upload), reading, ""
    except RationaleError as error:
        return [], reading, str(error)


def _choose_reading(source: str, upload: str | None) -> Choices:
    """What was detected, to be corrected."""
    _, found, problem = _preview(source, Choices(), upload)
    summary = (
        f"Detected: {FORMATS[found.format].partition(':')[0]}. {dataset_import.roles(found)}"
        if found.format
        else "Format and columns"
    )
    with st.expander(markdown(summary), expanded=bool(problem)):
        first, second, third = st.columns(3)
        format = first.selectbox(
            "Format",
            [_DETECT, *FORMATS],
            format_func=lambda name: FORMATS.get(name, name),
            key=f"format-{source}",
        )
        encoding = second.selectbox(
            "Encoding",
            [_DETECT, "utf-8", "cp1252", "cp1250", "cp1251", "mac-roman", "shift-jis", "gb18030"],
            accept_new_options=True,
            key=f"encoding-{source}",
        )
        repeated = third.selectbox(
            "A phrase that occurs twice",
            REPEATED,
            format_func={
                "refuse": "Report it",
                "first": "Mark its first place",
                "all": "Mark every place",
            }.__getitem__,
        )
        chosen: dict[str, Any] = {"format": format, "encoding": encoding, "repeated": repeated}
        for role, column in zip(ROLES, cycle(st.columns(3)), strict=False) if found.columns else ():
            options = [_DETECT, *found.columns, *[NO_COLUMN] * (role != "text")]
            chosen[f"{role}_column"] = column.selectbox(
                f"Column of the {role}", options, key=f"{role}-{source}"
            )
    return Choices(**{name: value for name, value in chosen.items() if value != _DETECT})


def _choose_meaning(
    source: str, choices: Choices, entries: list[Entry], reading: Reading
) -> Choices:
    spellings = labels.spellings(each for entry in entries for each in entry.labels)
    first, second, third = st.columns([3, 4, 2], vertical_alignment="bottom")
    changes: dict[str, Any] = {}
    if spellings:
        names = sorted(spellings.values())
        obvious = next((n for n, name in enumerate(names) if labels.same_class(name, "1")), None)
        changes["positive"] = first.selectbox(
            "Positive label",
            names,
            obvious,
            accept_new_options=True,
            help="It stands against all the others.",
            key=f"positive-{source}-{names}",
        )
    else:
        changes["label_from_evidence"] = first.checkbox(
            "There are no labels. Call a document positive if it has any evidence", True
        )
    if len(every := list(reading.span_labels)) > 1:
        kept = st.multiselect("Span labels that are evidence", every, every, key=f"spans-{source}")
        changes["evidence_labels"] = None if set(kept) == set(every) else tuple(kept)
    titles = {None: "As given; draw what is missing"} | {
        name: f"All into {name}" for name in SPLITS
    }
    changes["split"] = second.selectbox("Splits", list(titles), format_func=titles.__getitem__)
    changes["seed"] = third.number_input("Seed", 0, value=0, step=1)
    if spellings and changes["positive"] is None:
        raise Empty("Choose the positive label.")
    return replace(choices, **changes)


def _offer_import(workspace: Workspace, source: str, upload: str | None, choices: Choices) -> None:
    proposal = re.sub(r"[^A-Za-z0-9]+", "-", Path(upload or source).name.split(".")[0]).strip("-")
    with st.container(horizontal=True, vertical_alignment="bottom"), messages():
        name = st.text_input("Name", proposal[:60] or "my-data", key=f"name-{source}").strip()
        replacing = name in workspace.datasets and st.checkbox(
            "Replace the dataset of this name; it goes to the trash"
        )
        if st.button("Import", type="primary"):
            dataset_import.check_name(workspace, name, replacing)
            Queue(workspace).submit(
                Import(
                    source=source, name=name, choices=choices, replacing=replacing, upload=upload
                )
            )
            st.rerun()


def _show_preview(entries: list[Entry], reading: Reading) -> None:
    copies, reading = (
        [replace(each) for each in entries],
        replace(reading, counted=reading.counted.copy()),
    )
    about = About(title="Preview", classes=building.label(copies, reading))
    if reading.notices:
        st.caption(
            markdown(f"Among the first {len(entries):,} documents: {' '.join(reading.notices)}")
        )
    shown = [each.document for each in copies[:_PREVIEWED]]
    index = st.selectbox(
        "Preview", range(len(shown)), format_func=lambda n: f"Document {shown[n].id}", width=320
    )
    evidence.show(Scene.of_text(shown[index], about, []), key="preview")
