"""Import a dataset, with a preview of how it will be read."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import streamlit as st

from rationale.actions.import_dataset import ImportDataset
from rationale.data.corpora import CORPORA
from rationale.data.importers.building import Built
from rationale.data.importers.choices import FORMATS, Choices
from rationale.data.importers.reading import local_path
from rationale.data.importers.record import Account
from rationale.data.tables.questions import ChoiceNeededError
from rationale.errors import RationaleError
from rationale.jobs import dependents
from rationale.jobs.queue import Queue
from rationale.operations import dataset_import
from rationale.reports.escaping import markdown
from rationale.ui.datasets import description, import_choices
from rationale.ui.messages import messages, require_writing
from rationale.ui.widgets import evidence, queue, url
from rationale.ui.widgets.uploads import saved
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace

_SHOWN = 50  # documents, to choose the preview from
_FILES_WATCHED = 2000  # of a folder, to notice that one has been corrected
_INTRODUCTION = """
**A table with a text and a label in each row is enough.** Evidence is optional: phrases, offsets,
starred words, HTML highlights or one label a word, from one annotator or several.

Rationale reads CSV, TSV, Excel, JSON, Parquet, CoNLL, M2, ERASER and SQuAD, and the exports of
Label Studio, doccano, Prodigy, Argilla, brat and INCEpTION. Put a folder into a zip archive.

You will see the documents as they are read, before anything is stored.
"""


@dataclass(frozen=True)
class _Source:
    path: str  # or a hub id
    upload: str | None = None  # the file's name for the reader, if `path` is an uploaded copy


@dataclass(frozen=True)
class _Preview:
    account: Account
    built: Built | None = None
    refusal: RationaleError | None = None


def dataset(workspace: Workspace) -> None:
    require_writing("Importing")
    left, right = st.columns(2, gap="large")
    with left, messages():
        source = _choose_source(workspace)
        if source is None:
            with right:
                _show_jobs(workspace)
            return
        preview = _preview(source)
        if preview.built:
            _offer_import(workspace, source, preview.built)
        with right:
            asked = _show_refusal(preview.refusal, preview) if preview.refusal else ""
            if preview.built:
                _show_preview(preview.built, source)
        import_choices.show(preview.account, asked)


def _choose_source(workspace: Workspace) -> _Source | None:
    uploads = st.file_uploader(
        "Drop a file or an archive, or a file for each split",
        accept_multiple_files=True,
        max_upload_size=1024,
        key=f"upload-{st.session_state.get('imports-started', 0)}",
        on_change=url.put,
        kwargs={import_choices.PREFIX: None},
    )
    if uploads:
        name = uploads[0].name if len(uploads) == 1 else "upload"
        return _Source(str(saved(workspace, uploads)), name)
    label = "Or a path on this machine, or a Hugging Face dataset's id"
    typed = url.text(label, "source", resets=[import_choices.PREFIX]).strip().strip("\"'")
    if not typed:
        return None
    path = local_path(typed)
    return _Source(typed if path is None else str(path.resolve()))


def _preview(source: _Source) -> _Preview:
    path = local_path(source.path)
    files = path.rglob("*") if path and path.is_dir() else filter(None, [path])
    changed = max((file.lstat().st_mtime_ns for file in islice(files, _FILES_WATCHED)), default=0)
    with st.spinner("Reading the documents"):
        return _read(source, import_choices.chosen(), changed)


@lru_cache(maxsize=6)
def _read(source: _Source, choices: Choices, changed: int) -> _Preview:
    account = Account(choices)
    try:
        return _Preview(account, dataset_import.preview(source.path, account, source.upload))
    except RationaleError as error:
        if not isinstance(error, ChoiceNeededError) or not error.suggested:
            return _Preview(account, refusal=error)
        # The best reading is shown under the question, and importing accepts it.
        return replace(_read(source, replace(choices, **error.suggested), changed), refusal=error)


def _show_refusal(refusal: RationaleError, preview: _Preview) -> str:
    """Show why the source is not read unasked, and return the option whose control is offered."""
    if not refusal.option:
        st.error(markdown(str(refusal)))
        return ""
    with st.container(border=True, key="refusal"):
        st.warning(markdown(str(refusal)), icon=":material/help:")
        candidates = None if preview.built else refusal.candidates
        import_choices.control(refusal.option, preview.account, candidates)
        if preview.built:
            st.caption("The best reading is chosen, and shown below. Import it if it is right.")
    return refusal.option


def _show_preview(built: Built, source: _Source) -> None:
    documents = list(chain(*built.splits.values()))
    marked = [each for each in documents if each.evidence is not None and each.evidence.any()]
    st.markdown(
        f"Read as **{markdown(FORMATS[built.account.format])}**. "
        f"{'' if built.is_whole else 'The first '}{len(documents):,} documents, "
        f"{len(marked):,} with evidence. Classes: {markdown(', '.join(built.classes))}."
    )
    shown = documents[:_SHOWN] if set(marked[:1]) <= set(documents[:_SHOWN]) else marked[:_SHOWN]
    titles = {str(n): f"Document {each.id[:40]}" for n, each in enumerate(shown)}
    number = url.choose(
        "Preview",
        import_choices.PREFIX + "document",
        titles,
        default=str(shown.index(marked[0])) if marked else None,
        label_visibility="collapsed",
        width=320,
    )
    about = dataset_import.about(built, "Preview", source.upload or source.path)
    evidence.show(Scene.of_text(shown[int(number)], about, []), key="preview")
    for notice in built.account.notices:
        st.caption(markdown(notice))


def _offer_import(workspace: Workspace, source: _Source, built: Built) -> None:
    stem = Path(source.upload or source.path).name.split(".")[0]
    proposal = re.sub(r"[^A-Za-z0-9]+", "-", stem).strip("-")[:60] or "my-data"
    proposal = f"my-{proposal}" if proposal in CORPORA else proposal
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = url.text("Name", import_choices.PREFIX + "name", default=proposal).strip()
        pressed = st.button("Import", type="primary")
    replacing = trash_marks = False
    if name in workspace.datasets.names() and name not in CORPORA:
        replacing = st.checkbox("Replace the dataset of this name. It goes to the trash.")
        if replacing:
            for sentence in dependents.of_dataset(workspace, name):
                st.caption(markdown(sentence))
        if replacing and (marks := workspace.own_marks(name)):
            trash_marks = st.checkbox(f"Move my {marks} to the trash too")
    choices = built.account.choices
    if not built.is_whole:  # the rest of the file must not change the label that was shown
        choices = replace(choices, positive=choices.positive or built.account.found.get("positive"))
    if pressed:
        try:
            dataset_import.check_name(workspace, name, replacing)
            if not trash_marks:
                dataset_import.check_marks(workspace, name, built)
        except RationaleError as error:
            st.error(markdown(str(error)))
            return
        with messages():
            queue.submit(
                workspace,
                ImportDataset(
                    source=source.path,
                    name=name,
                    **vars(choices),
                    replace=replacing,
                    trash_marks=trash_marks,
                    upload=source.upload,
                ),
            )
            st.session_state["imports-started"] = st.session_state.get("imports-started", 0) + 1
            url.put(source=None, **{import_choices.PREFIX: None})
            st.rerun()


def _show_jobs(workspace: Workspace) -> None:
    """Show the imports, the latest first, and what to do with its dataset."""
    jobs = [job for job in Queue(workspace).jobs() if job.order.task.kind == ImportDataset.command]
    if not jobs:
        st.markdown(_INTRODUCTION)
        return
    name = jobs[-1].order.task.get("name")
    if jobs[-1].status().state == "done" and name in workspace.datasets:
        st.success(markdown(f"{name} is imported."))
        description.offer_next_steps(workspace.datasets.open(name))
    queue.show(workspace, lambda task: task.kind == ImportDataset.command)
