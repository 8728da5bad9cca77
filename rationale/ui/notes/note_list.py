"""Read, change, present and export the notes."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial

import streamlit as st

from rationale import access
from rationale.errors import RationaleError
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty, confirm, messages
from rationale.ui.widgets import downloads, evidence, saving, url
from rationale.viewer.exports import report
from rationale.viewer.scene import Scene, licence_notices
from rationale.workspace.notes import Note, NoteStore
from rationale.workspace.workspace import Workspace

_REPORTS = (
    ("Report as HTML", "meeting.html", "text/html", report.as_html),
    ("Report as Markdown", "meeting.md", "text/markdown", report.as_markdown),
)


@dataclass(frozen=True)
class Selection:
    """The notes of one tag and one day. An empty one stands for any."""

    store: NoteStore
    tag: str
    day: str

    def read(self) -> tuple[report.Entries, list[str]]:
        """Return the notes as they are now with their scenes, and why any cannot be opened."""
        entries, problems = [], []
        for note in self.store.shown():
            if self.tag in ("", note.tag) and self.day in ("", _day(note)):
                try:
                    entries.append((note, _scene(self.store, note.id, note.created)))
                except RationaleError as error:
                    problems.append(str(error))
        if access.hides_restricted_text():
            entries = [(note, scene) for note, scene in entries if not scene.restriction]
        return entries, problems

    def report(self, write: Callable[[report.Entries], str], *, restricted: bool) -> str:
        """Return a report of the notes as they are now, since the page may be hours old."""
        return write([entry for entry in self.read()[0] if restricted or not entry[1].restriction])


@lru_cache(maxsize=256)
def _scene(store: NoteStore, id: int, created: datetime) -> Scene:
    return Scene.parse(store.scene(id), f"Note {id}")


def _day(note: Note) -> str:
    return f"{note.created.astimezone():%Y-%m-%d}"


def choose(workspace: Workspace) -> Selection:
    notes = workspace.notes.shown()
    if not notes and access.is_read_only():
        raise Empty("No notes are shown here. Whoever runs this copy can share them with --notes.")
    if not notes:
        advice = "There are no notes yet. In Compare, drag over words and press Note."
        raise Empty(advice, "compare")
    tags = {"": "Any tag"} | {note.tag: note.tag for note in notes if note.tag}
    days = {"": "Any day"} | {_day(note): _day(note) for note in reversed(notes)}
    with st.sidebar:
        tag, day = url.choose("Tag", "tag", tags), url.choose("Written on", "day", days)
    return Selection(workspace.notes, tag, day)


def show(workspace: Workspace, selection: Selection) -> None:
    """Draw the starred examples as slides while the URL names one, and otherwise the list."""
    entries, problems = selection.read()
    slides = [entry for entry in entries if entry[0].starred]
    if slides and (url.get("slide") or "").isdecimal():
        _present(slides)
        return
    url.put(slide=None)
    for problem in problems:
        st.error(markdown(problem))
    if not entries:
        raise Empty("No note has that tag and day. Change them in the sidebar.")
    _actions(selection, entries, has_slides=bool(slides))
    for note, scene in reversed(entries):
        with st.container(border=True):
            _summary(note, scene)
            _buttons(workspace, note)
        if url.get("note") == str(note.id):
            _as_it_was(scene)


def _actions(selection: Selection, entries: report.Entries, *, has_slides: bool) -> None:
    notices = " ".join(licence_notices(scene for _, scene in entries))
    restricted = bool(notices) and downloads.has_consent(f"For the report: {notices}")
    allowed = [scene for _, scene in entries if restricted or not scene.restriction]
    with st.container(horizontal=True):
        st.button(
            "Present the starred examples",
            type="primary",
            disabled=not has_slides,
            help=None if has_slides else "No note is starred.",
            on_click=lambda: url.put(slide="1"),
        )
        for label, name, mime, write in _REPORTS if allowed else ():
            content = partial(selection.report, write, restricted=restricted)
            icon = ":material/download:"
            st.download_button(label, content, name, mime, icon=icon, on_click="ignore")
    if left_out := len(entries) - len(allowed):
        st.caption(f"Notes left out of the report, as their text may not be passed on: {left_out}.")


def _present(slides: report.Entries) -> None:
    number = min(max(1, int((url.get("slide") or "1")[:6])), len(slides))
    note, scene = slides[number - 1]
    evidence.show(
        scene,
        key="slides",
        subject={"note": str(note.id)},
        on={
            "open": lambda gesture: url.put(slide=gesture.at),
            "leave": lambda gesture: url.put(slide=None),
        },
        documents=[(str(n + 1), "") for n in range(len(slides))],
        at=str(number),
        present=True,
        presentable=True,
        caption=f"{number} of {len(slides)}. {_shortened(note.remark, 110)}",
    )


def _shortened(text: str, characters: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= characters else f"{line[:characters]}…"


def _summary(note: Note, scene: Scene) -> None:
    st.markdown(f"**{markdown(report.heading(note, scene))}**")
    if note.remark:
        st.text(note.remark)
    st.text(scene.warning or f"“{_shortened(scene.quote, 300)}”")
    written = f"{note.created.astimezone():%Y-%m-%d %H:%M}"
    st.caption(markdown(" · ".join([written, *(column.title for column in scene.columns)])))


def _buttons(workspace: Workspace, note: Note) -> None:
    with st.container(horizontal=True):
        if note.link and st.button("Open in Compare", key=f"open-{note.id}"):
            url.go("compare", note.link)
        shown = {"note": str(note.id)}
        st.button("Show as it was", key=f"show-{note.id}", on_click=url.put, kwargs=shown)
        if access.is_read_only():
            return
        # The callback holds the value that the reader saw offered, whatever others did since.
        star = messages()(partial(workspace.notes.star, note.id, not note.starred))
        st.button("Unstar" if note.starred else "Star", key=f"star-{note.id}", on_click=star)
        if st.button("Edit", key=f"edit-{note.id}"):
            _edit(workspace, note)
        if st.button("Delete", key=f"delete-{note.id}"):
            remark = f"“{note.remark}”" if note.remark else "It has no remark."
            said = f"{remark} You can restore it on Runs, under Storage and trash."
            delete = partial(workspace.notes.delete, note.id)
            confirm("Delete this note?", said, "Move it to the trash", delete)


@st.dialog("The note's view", width="large", on_dismiss=lambda: url.put(note=None))
def _as_it_was(scene: Scene) -> None:
    evidence.show(scene, key="as-it-was")


@st.dialog("Edit the note")
def _edit(workspace: Workspace, note: Note) -> None:
    with messages(), st.form(f"edit-form-{note.id}", border=False):
        remark, tag = saving.ask_for_remark(workspace, note.remark, note.tag)
        if st.form_submit_button("Save the note", type="primary"):
            workspace.notes.edit(note, remark=remark, tag=tag)
            st.rerun()
