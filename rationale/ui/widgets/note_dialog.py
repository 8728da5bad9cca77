"""The buttons and dialogs that save the view as a note, or export it as a figure."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from rationale import access
from rationale.reports.escaping import markdown
from rationale.ui.messages import messages
from rationale.ui.widgets import licence
from rationale.viewer import exports
from rationale.viewer.scene import Scene
from rationale.workspace.notes import MAX_REMARK, TAGS
from rationale.workspace.workspace import Workspace

_FORMAT_TITLES = {"tex": "LaTeX", "svg": "SVG", "png": "PNG", "pdf": "PDF", "html": "HTML"}


def buttons(workspace: Workspace, scene: Scene, link: Mapping[str, str]) -> None:
    if not access.is_read_only() and st.button("Note", icon=":material/edit_note:"):
        _note(workspace, scene, link, saved=[])
    allowed = may_download(scene)
    reason = None if allowed else "This text may not be passed on."
    if st.button("Figure", icon=":material/download:", disabled=not allowed, help=reason):
        _figure(scene)


def may_download(scene: Scene) -> bool:
    """Return False for restricted text in a read-only app, which is served to other people."""
    return not (scene.restriction and access.is_read_only())


def _subject(scene: Scene) -> None:
    if scene.selection is None:
        st.caption("The whole document. To take only some words, drag over them first.")
    else:
        st.text(scene.quote if len(scene.quote) < 400 else scene.caption)


def choose_tag(workspace: Workspace, current: str = "") -> str:
    """Return the typed tag, or else the chosen one. A select box would lose one without Enter."""
    used = [note.tag for note in workspace.notes.all()]
    known = list(dict.fromkeys(filter(None, [*TAGS, *used, current])))
    chosen = st.pills("Tag", known, default=current or None, format_func=markdown)
    return st.text_input("Or a new tag").strip() or chosen or ""


@st.dialog("Add a note")
def _note(workspace: Workspace, scene: Scene, link: Mapping[str, str], saved: list[int]) -> None:
    """Ask for a remark. `saved` lasts as long as the dialog, so a double click saves one note."""
    _subject(scene)
    with messages(), st.form("note", border=False):
        remark = st.text_area("Remark", max_chars=MAX_REMARK)
        tag = choose_tag(workspace)
        starred = st.checkbox("Star it, to present it later")
        if st.form_submit_button("Save the note", type="primary"):
            if not saved:
                view, add = scene.model_dump_json(), workspace.notes.add
                saved.append(add(scene=view, link=link, remark=remark, tag=tag, starred=starred))
            st.toast("The note is saved. It is on the Notes page.")
            st.rerun()


@st.dialog("Export a figure", width="medium")
def _figure(scene: Scene) -> None:
    _subject(scene)
    if not licence.allows(exports.needing_consent(scene)):
        return
    format = st.segmented_control(
        "Format",
        list(_FORMAT_TITLES),
        format_func=_FORMAT_TITLES.__getitem__,
        default="tex",
        required=True,
    )
    for notice in exports.notices(scene, format):
        st.warning(markdown(notice))
    with messages():
        with st.spinner("Drawing"):
            content = exports.render(scene, format)
        name = "".join(each if each.isalnum() else "-" for each in scene.id)
        download = partial(st.download_button, type="primary", on_click="ignore")
        download(
            f"Download the {_FORMAT_TITLES[format]}",
            content,
            f"{name}.{format}",
            exports.FORMATS[format],
        )
        if format == "png":
            st.image(content)
