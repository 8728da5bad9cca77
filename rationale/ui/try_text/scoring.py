"""Score the typed text with the chosen runs, and show it beside them."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st

from rationale.data.document import Document
from rationale.evaluation import spans
from rationale.operations.text_scoring import Answer, is_quick
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems import kinds
from rationale.ui.try_text import changes, typed_text, verdicts
from rationale.ui.try_text.typed_text import Draft, digest
from rationale.ui.widgets import evidence, saving, url
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace, runs: Sequence[Run], draft: Draft, *, class_first: bool) -> None:
    """Draw the runs that have answered, and then draw the page again for each further pass."""
    document, before = draft.document, None if class_first else draft.before
    quick, titles = [run for run in runs if is_quick(workspace, run)], groups.titles(runs)
    shown: dict[Run, Answer | None] = {}
    # One place for whatever is said, so that the view below stays mounted.
    with (said := st.container()):
        if not typed_text.known(quick, document):
            typed_text.score_next(workspace, quick, document)
        for run in runs:
            if run not in quick and not typed_text.known([run], document):
                _offer(workspace, run, titles[run.id], draft)
            answer = typed_text.known([run], document).get(run)
            if isinstance(answer, Exception):
                st.error(markdown(f"{titles[run.id]}: {answer} Press Score to try again."))
            elif answer or run in quick:
                shown[run] = answer
        predictions = [each.prediction for each in shown.values() if each]
        with st.sidebar:
            chosen = evidence.choose_class(draft.about, predictions)
        if before is not None:
            changes.show(before, document, shown, chosen)
    _draw(workspace, draft, shown, chosen, class_first)
    with said:
        for text in filter(None, [document, before]):
            if typed_text.score_next(workspace, [run for run in quick if run in shown], text):
                st.rerun()


def _draw(
    workspace: Workspace,
    draft: Draft,
    answers: Mapping[Run, Answer | None],
    chosen: int | None,
    class_first: bool,
) -> None:
    document, text = draft.document, digest(draft.document)
    scene = evidence.as_in_url(verdicts.scene_of(draft, answers, chosen))
    if class_first:
        scene = scene.with_evidence("The class's evidence", [_marks(document)], details={})
        scene = scene.having(label=None, label_name=None, selection=None)
    revealed = st.session_state.get("revealed") == text
    if revealed or not class_first:  # a figure would give the answer away
        with st.sidebar.container(horizontal=True):
            saving.buttons(workspace, scene, {})
    evidence.show(
        scene,
        key="typed-view",
        subject={"text": text},
        on={
            "view": evidence.keep_in_url,
            "mark": lambda mark: _keep_mark(mark, document),
            "reveal": _keep_reveal,
        },
        marking=class_first,
        hidesRuns=class_first,
        revealed=revealed,
        waiting=[column for column, each in enumerate(answers.values()) if each is None],
        presentable=True,
        warned=True,
        advice="Drag over words to mark them. The reveal then gives the agreement."
        if class_first
        else "Drag over words to select them.",
    )


def _offer(workspace: Workspace, run: Run, title: str, draft: Draft) -> None:
    """Draw the button of a run that is slow, or that would send the text to a server."""
    address = kinds.abilities(workspace, run).sends_text_to
    notice = f"{title} reads the text many times, which can take minutes."
    if address:
        notice = f"{title} has not been asked. Asking sends this text to {address}."
        if draft.about.restricted:
            notice += f" It holds text that may not be passed on. {draft.about.licence}"
    place = st.empty()
    with place.container(horizontal=True, vertical_alignment="center"):
        key = f"score-{run.id}-{digest(draft.document)}"
        pressed = st.button("Send the text" if address else "Explain", key=key)
        st.markdown(markdown(notice))
    if pressed:
        typed_text.score_next(workspace, [run], draft.document)
        place.empty()


def _marks(document: Document) -> np.ndarray:
    """Return the class's marks, which the URL holds from 1 as 3-5,9-9 until the text changes."""
    marks = np.zeros(len(document), bool)
    for first, last in re.findall(r"([1-9]\d{0,8})-(\d{1,9})", url.get("marks") or ""):
        marks[int(first) - 1 : int(last)] = True
    return marks


def _keep_mark(mark: evidence.Gesture, document: Document) -> None:
    if mark.subject["text"] == digest(document):
        marks = _marks(document)
        marks[mark.start : mark.stop] = mark.action == "mark"
        url.put(marks=",".join(f"{start + 1}-{stop}" for start, stop in spans.runs(marks)) or None)


def _keep_reveal(gesture: evidence.Gesture) -> None:
    st.session_state["revealed"] = gesture.subject["text"] if gesture.revealed else None
