"""Score a text that the reader types, and show what each edit changes."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np
import streamlit as st

from rationale.data.dataset import About, Dataset
from rationale.data.document import Document
from rationale.data.edits import Edit
from rationale.data.prediction import Prediction
from rationale.operations.text_scoring import MAX_WORDS, Scorer, typed_document
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.ui.shell import Empty
from rationale.ui.widgets import evidence, note_dialog
from rationale.viewer.scene import Scene
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_OFFERED = 2000
_MOVED_WORDS = 4
_SHOWN_REPLACEMENTS = 6
_OWN = About(title="Try a text")


@dataclass(frozen=True, kw_only=True)
class Draft:
    document: Document
    about: About
    before: Document | None = None  # the text that this one is an edit of
    marks: Sequence[int] = ()  # the class's own evidence


def _draft() -> Draft | None:
    draft: Draft | None = st.session_state.get("draft")
    return draft


def choose_text(dataset: Dataset | None) -> Draft:
    if dataset is not None:
        _offer_documents(dataset)
    if "typed" not in st.session_state and (draft := _draft()):
        st.session_state["typed"] = draft.document.text  # a change of page empties widgets
    with (
        st.form("typing", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        text = st.text_area(
            "Your text",
            key="typed",
            placeholder=f"Type or paste up to {MAX_WORDS:,} words, then press Score or Ctrl+Enter.",
            label_visibility="collapsed",
            height=90,
        )
        submitted = st.form_submit_button("Score", type="primary")
    draft = _draft()
    if submitted and (draft is None or text != draft.document.text.replace("\r\n", "\n")):
        with st.spinner("Splitting the text into words"):
            draft = st.session_state["draft"] = _edited(draft, typed_document(text))
    if draft is None:
        raise Empty("Type a text, or start from a document in the sidebar, and press Score.")
    return draft


def _offer_documents(dataset: Dataset) -> None:
    split = dataset.splits.get("dev") or next(iter(dataset.splits.values()))

    def start() -> None:
        if (id := st.session_state["start-from"]) is not None:
            document = split.find(id)
            st.session_state.update(
                typed=document.text, draft=Draft(document=document, about=dataset.about)
            )

    st.sidebar.selectbox(
        "Start from a document", split.ids[:_OFFERED], None, key="start-from", on_change=start
    )


def _edited(draft: Draft | None, document: Document) -> Draft:
    """A text that keeps few of the last one's words is new, and not an edit."""
    if draft is None:
        return Draft(document=document, about=_OWN)
    edit = Edit.between(draft.document, document)
    if len(edit.kept) < 0.5 * min(len(document), len(draft.document)):
        # What is left of a corpus text is still under its licence.
        licence = draft.about if draft.about.restricted and len(edit.kept) > 20 else _OWN
        return Draft(
            document=document,
            about=replace(_OWN, restricted=licence.restricted, licence=licence.licence),
        )
    about, moved = draft.about, dict(edit.kept)
    if draft.document.evidence is not None:
        about = replace(about, evidence_name="Evidence, carried over")
        document = replace(document, id=f"{draft.document.id.removesuffix(', edited')}, edited")
    return Draft(
        document=edit.carry_evidence(draft.document, document),
        about=about,
        before=draft.document,
        marks=[moved[mark] for mark in draft.marks if mark in moved],
    )


def score(workspace: Workspace, runs: Sequence[Run], document: Document) -> list[Prediction]:
    """The predictions for the latest text, and for the one before it, are kept."""
    draft = _draft()
    current = (document,) if draft is None else (document, draft.document, draft.before)
    known: dict[tuple[Document, str], Prediction] = {
        key: each for key, each in st.session_state.get("scored", {}).items() if key[0] in current
    }
    st.session_state["scored"] = known
    if missing := [run for run in runs if (document, run.id) not in known]:
        with nullcontext() if known else st.spinner("Loading the encoder, which may download it"):
            predictions = Scorer(workspace).score(missing, document, traced=True)
        known |= {(document, run.id): each for run, each in zip(missing, predictions, strict=True)}
    return [known[document, run.id] for run in runs]


def show(workspace: Workspace, dataset: str, runs: Sequence[Run], draft: Draft) -> None:
    about, document = workspace.about(dataset), draft.document
    predictions = score(workspace, runs, document)
    scene = evidence.as_in_url(Scene.of_predictions(document, about, runs, predictions))
    marking = st.sidebar.toggle(
        "Let the class mark first",
        help="Hides the runs until the class has dragged over its own evidence.",
    )
    if marking:
        scene = scene.having(
            evidence=list(draft.marks),
            evidence_name="The class's evidence",
            details={},
            target=None,
            selection=None,
        )
    elif draft.before is not None:
        _changes(
            draft.before, document, runs, about, score(workspace, runs, draft.before), predictions
        )
    with st.sidebar.container(horizontal=True):
        note_dialog.buttons(workspace, scene, {})

    def marked(mark: evidence.Mark) -> None:
        current, words = st.session_state["draft"], set(range(mark.start, mark.stop))
        marks = {*current.marks, *words} if mark.action == "mark" else {*current.marks} - words
        st.session_state["draft"] = replace(current, marks=sorted(marks))

    advice = "Drag over words to mark them. P, R and F1 give the agreement." if marking else ""
    evidence.show(
        scene,
        key="typed-view",
        on_state=evidence.keep_in_url,
        on_mark=marked,
        marking=marking,
        hidesRuns=marking,
        presentable=True,
        advice=advice,
    )


def _changes(
    before: Document,
    after: Document,
    runs: Sequence[Run],
    about: About,
    old: Sequence[Prediction],
    new: Sequence[Prediction],
) -> None:
    edit = Edit.between(before, after)

    def phrase(document: Document, words: range) -> str:
        return (
            f"“{' '.join(document.words[words.start : words.stop][:12])}”" if words else "nothing"
        )

    swaps = [f"{phrase(before, a)} → {phrase(after, b)}" for a, b in edit.replacements]
    more = (
        f", and {len(swaps) - _SHOWN_REPLACEMENTS} more" if len(swaps) > _SHOWN_REPLACEMENTS else ""
    )
    listed = "; ".join(swaps[:_SHOWN_REPLACEMENTS]) or "white space only"
    lines = [f"**The edit:** {markdown(listed)}{more}"]
    for run, a, b in zip(runs, old, new, strict=True):
        parts = []
        if a.probability is not None and b.probability is not None:
            parts.append(f"P({about.classes[1]}) {a.probability:.2f} → {b.probability:.2f}")
        if a.scores is not None and b.scores is not None and edit.kept:
            was, now = np.array(edit.kept).T
            largest = np.argsort(-np.abs(b.scores[now] - a.scores[was]))[:_MOVED_WORDS]
            parts += [
                f"“{after.words[now[n]][:30]}” {a.scores[was[n]]:.2f} → {b.scores[now[n]]:.2f}"
                for n in largest
                if abs(b.scores[now[n]] - a.scores[was[n]]) >= 0.01
            ]
        lines.append(f"**{markdown(groups.title(run))}:** {markdown(', '.join(parts))}")
    st.markdown("  \n".join(lines))
