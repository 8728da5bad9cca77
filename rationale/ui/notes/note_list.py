"""Read, change, present and export the notes."""

from collections.abc import Sequence
from functools import partial
from textwrap import shorten

import streamlit as st

from rationale import access
from rationale.reports.escaping import markdown
from rationale.ui.shell import Empty, messages
from rationale.ui.widgets import evidence, note_dialog, url
from rationale.viewer.exports import report
from rationale.viewer.scene import Scene, licence_notices
from rationale.workspace.notes import MAX_REMARK, Note
from rationale.workspace.workspace import Workspace


def choose(workspace: Workspace) -> report.Entries:
    notes = workspace.notes.all()
    if not notes:
        raise Empty(
            "There are no notes yet. In Compare, drag over words and press Note.", "compare"
        )
    tags = {"": "Any tag"} | {note.tag: note.tag for note in notes if note.tag}
    days = {"": "Any day"} | {_day(note): _day(note) for note in reversed(notes)}
    with st.sidebar:
        tag, day = url.choose("Tag", "tag", tags), url.choose("Written on", "day", days)
    chosen = [note for note in notes if tag in ("", note.tag) and day in ("", _day(note))]
    if not chosen:
        raise Empty("No note has that tag and day. Change them in the sidebar.")
    entries = []
    for note in chosen:
        with messages():
            entries.append((note, Scene.parse(workspace.notes.scene(note.id), f"Note {note.id}")))
    return entries


def _day(note: Note) -> str:
    return f"{note.created.astimezone():%Y-%m-%d}"


def actions(entries: report.Entries) -> None:
    for notice in licence_notices(scene for _, scene in entries):
        st.warning(markdown(f"{notice} The same goes for the report."))
    with st.container(horizontal=True):
        starred = any(note.starred for note, _ in entries)
        st.button(
            "Present the starred examples",
            type="primary",
            disabled=not starred,
            help=None if starred else "Star a note first.",
            on_click=lambda: url.put(slide="1"),
        )
        icon = ":material/download:"
        for label, name, mime, write in (
            ("Report as HTML", "meeting.html", "text/html", report.as_html),
            ("Report as Markdown", "meeting.md", "text/markdown", report.as_markdown),
        ):
            st.download_button(
                label, partial(write, entries), name, mime, icon=icon, on_click="ignore"
            )


def present(entries: report.Entries) -> None:
    """While the URL names a slide, the starred examples fill the window."""
    slides, wanted = [entry for entry in entries if entry[0].starred], url.get("slide") or ""
    if not slides or not wanted.isdecimal():
        return
    number = min(max(1, int(wanted[:6])), len(slides))
    note, scene = slides[number - 1]
    evidence.show(
        scene,
        key="slides",
        on_step=lambda step: url.put(slide=str(number + step)),
        on_leave=lambda: url.put(slide=None),
        steps=[step for step in (-1, 1) if 1 <= number + step <= len(slides)],
        present=True,
        presentable=True,
        caption=f"{number} of {len(slides)}. {shorten(note.remark, 110, placeholder='…')}",
    )


def show(workspace: Workspace, entries: Sequence[tuple[Note, Scene]]) -> None:
    for note, scene in reversed(entries):
        with st.container(border=True):
            st.markdown(f"**{markdown(report.heading(note, scene))}**")
            if note.remark:
                st.text(note.remark)
            quote = scene.quote if len(scene.quote) < 300 else f"{scene.quote[:300]}…"
            runs = ", ".join(column.title for column in scene.columns)
            st.text(f"“{' '.join(quote.split())}”")
            st.caption(markdown(f"{note.created.astimezone():%Y-%m-%d %H:%M} · {runs}"))
            with messages():
                _buttons(workspace, note, scene)


def _buttons(workspace: Workspace, note: Note, scene: Scene) -> None:
    with st.container(horizontal=True):
        if note.link and st.button("Open in Compare", key=f"open-{note.id}"):
            url.go("compare", note.link)
        if st.button("Show as it was", key=f"show-{note.id}"):
            _as_it_was(scene)
        if access.is_read_only():
            return
        if st.button("Unstar" if note.starred else "Star", key=f"star-{note.id}"):
            workspace.notes.star(note.id, not note.starred)
            st.rerun()
        if st.button("Edit", key=f"edit-{note.id}"):
            _edit(workspace, note)
        if st.button("Delete", key=f"delete-{note.id}"):
            _delete(workspace, note)


@st.dialog("The note's view", width="large")
def _as_it_was(scene: Scene) -> None:
    evidence.show(scene, key="as-it-was")


@st.dialog("Edit the note")
def _edit(workspace: Workspace, note: Note) -> None:
    with messages(), st.form("edit", border=False):
        remark = st.text_area("Remark", note.remark, max_chars=MAX_REMARK)
        tags = list(dict.fromkeys([note.tag, "", *note_dialog.tags(workspace)]))
        tag = st.selectbox("Tag", tags, accept_new_options=True)
        if st.form_submit_button("Save the note", type="primary"):
            workspace.notes.edit(note, remark=remark, tag=tag or "")
            st.rerun()


@st.dialog("Delete this note?")
def _delete(workspace: Workspace, note: Note) -> None:
    st.text(note.remark or "It has no remark.")
    st.caption("The Storage page can bring it back.")
    with messages():
        if st.button("Move it to the trash", type="primary"):
            workspace.notes.delete(note.id)
            st.rerun()
