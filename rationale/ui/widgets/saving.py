"""The buttons and dialogs that save the view as a note, a figure or a site."""

from collections.abc import Mapping, Sequence

import streamlit as st

from rationale import access
from rationale.reports.escaping import markdown
from rationale.ui.messages import messages
from rationale.ui.widgets import downloads
from rationale.viewer import exports, site
from rationale.viewer.scene import Scene
from rationale.wording import plural
from rationale.workspace.notes import MAX_REMARK, TAGS
from rationale.workspace.run import Run
from rationale.workspace.scored_split import ScoredSplit
from rationale.workspace.workspace import Workspace

_FORMAT_TITLES = {"tex": "LaTeX", "svg": "SVG", "png": "PNG", "pdf": "PDF", "html": "HTML"}
_LONGEST_QUOTE = 400  # characters


def buttons(workspace: Workspace, scene: Scene, link: Mapping[str, str]) -> None:
    if not access.is_read_only() and st.button("Note"):
        _note(workspace, scene, link, saved=[])
    barred = bool(scene.restriction) and access.is_read_only()
    reason = "This text may not be passed on." if barred else None
    if st.button("Figure", disabled=barred, help=reason):
        _figure(scene)


def _subject(scene: Scene) -> None:
    if scene.selection is None:
        st.caption("The whole document. To take only some words, drag over them first.")
    else:
        st.text(scene.quote if len(scene.quote) < _LONGEST_QUOTE else scene.caption)


def ask_for_remark(workspace: Workspace, remark: str = "", tag: str = "") -> tuple[str, str]:
    """Return a remark and its tag. A select box would lose a tag that was typed without Enter."""
    remark = st.text_area("Remark", remark, max_chars=MAX_REMARK) or ""
    used = [note.tag for note in workspace.notes.all()]
    known = list(dict.fromkeys(filter(None, [*TAGS, *used, tag])))
    chosen = st.pills("Tag", known, default=tag or None, format_func=markdown)
    return remark, st.text_input("Or a new tag").strip() or chosen or ""


@st.dialog("Add a note")
def _note(workspace: Workspace, scene: Scene, link: Mapping[str, str], saved: list[int]) -> None:
    """Ask for a remark. `saved` lasts as long as the dialog, so a double click saves one note."""
    _subject(scene)
    with messages(), st.form("note", border=False):
        remark, tag = ask_for_remark(workspace)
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
    if not downloads.has_consent(exports.needing_consent(scene)):
        return
    title = _FORMAT_TITLES.__getitem__
    format = st.segmented_control(
        "Format", list(_FORMAT_TITLES), format_func=title, default="tex", required=True
    )
    for notice in exports.notices(scene, format):
        st.warning(markdown(notice))
    with messages():
        with st.spinner("Drawing"):
            content = exports.render(scene, format)
        name = "".join(each if each.isalnum() else "-" for each in scene.id)
        _offer(f"Download the {title(format)}", content, name, format)
        if format == "png":
            st.image(content)


@st.dialog("Save this split as a site")
def offer_site(workspace: Workspace, scored: ScoredSplit, runs: Sequence[Run]) -> None:
    dataset, split = scored.dataset, scored.split
    st.markdown(
        f"One HTML file with the {plural(len(dataset.split(split)), 'document')} of "
        f"{markdown(dataset.about.title)}, {split}, the chosen runs and their metrics. It opens "
        "in a browser, without Python or a network. Search, order, threshold and k work in it."
    )
    if not downloads.has_consent(exports.licence_notice(dataset.about)):
        return
    with messages():
        notes = site.notes_on(workspace, dataset, split)
        if notes and not st.checkbox(f"Include the notes on this split ({len(notes)})"):
            notes = []
        with st.spinner("Writing the file"):
            content = site.page(dataset, split, runs, scored.rule, notes).encode()
        label = f"Download the site ({max(0.1, len(content) / 1e6):.1f} MB)"
        _offer(label, content, f"{dataset.name}-{split}", "html")


def _offer(label: str, content: bytes, name: str, format: str) -> None:
    file, mime = f"{name}.{format}", exports.FORMATS[format]
    st.download_button(label, content, file, mime, type="primary", on_click="ignore")
