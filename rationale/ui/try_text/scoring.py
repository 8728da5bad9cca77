"""Score the typed text with the chosen runs, and show it beside them."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st

from rationale.data.document import Document
from rationale.data.edits import Edit
from rationale.data.prediction import Prediction
from rationale.evaluation import spans
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems import kinds
from rationale.ui.messages import messages
from rationale.ui.try_text import changes, typed_text
from rationale.ui.try_text.typed_text import Draft, digest
from rationale.ui.widgets import evidence, saving, url
from rationale.viewer.scene import Scene
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace


def show(workspace: Workspace, runs: Sequence[Run], draft: Draft, *, class_first: bool) -> None:
    """Draw the runs that have answered, and then draw the page again for each further pass."""
    document, before = draft.document, None if class_first else draft.before
    abilities = {run: kinds.abilities(workspace, run) for run in runs}
    quick = [run for run, can in abilities.items() if not can.slow and not can.sends_text_to]
    # One place for whatever is said, so that the view below stays mounted.
    with (said := st.container()):
        if not typed_text.known(quick, document):
            with st.spinner(typed_text.SCORING):
                typed_text.score_next(workspace, quick, document)
        for run in runs:
            if run not in quick and not typed_text.known([run], document):
                _offer(workspace, run, groups.titles(runs)[run.id], draft)
        found = typed_text.known(runs, document)
        label = evidence.choose_class(draft.about, found.values())
        shown = {run: found.get(run) for run in runs if run in quick or run in found}
        if before is not None:
            changes.show(before, draft, label, typed_text.known(runs, before), shown)
    _draw(workspace, draft, shown, label, class_first)
    with said, messages():
        for text in filter(None, [document, before]):
            if typed_text.score_next(workspace, quick, text):
                st.rerun()


def _draw(
    workspace: Workspace,
    draft: Draft,
    predictions: Mapping[Run, Prediction | None],
    label: int | None,
    class_first: bool,
) -> None:
    """Draw the text beside the runs. One whose prediction is yet to come keeps its column."""
    document = draft.document
    filled = [each or Prediction(id=document.id) for each in predictions.values()]
    scene = Scene.of_predictions(document, draft.about, list(predictions), filled, label)
    scene = evidence.as_in_url(scene)
    if class_first:
        scene = _with_class_marks(scene, draft)
    with st.sidebar.container(horizontal=True):
        saving.buttons(workspace, scene, {})
    evidence.show(
        scene,
        key="typed-view",
        subject={"text": digest(document)},
        on={"view": evidence.keep_in_url, "mark": lambda mark: _keep_mark(mark, document)},
        marking=class_first,
        hidesRuns=class_first,
        waiting=[column for column, each in enumerate(predictions.values()) if each is None],
        presentable=True,
        warned=True,
        around=20,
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
    with messages():
        if pressed:
            typed_text.score(workspace, [run], draft.document)
            place.empty()


def _with_class_marks(scene: Scene, draft: Draft) -> Scene:
    """Return the scene with the class's marks as its evidence. They follow an edit's words."""
    last = st.session_state.get("class-marks")
    if draft.before and last and last[0] == digest(draft.before) and url.get("marks") is None:
        moved = dict(Edit.between(draft.before, draft.document).kept)
        _put_marks(np.isin(range(len(draft.document)), [moved.get(each, -1) for each in last[1]]))
    marks = _marks(len(draft.document))
    st.session_state["class-marks"] = digest(draft.document), marks.nonzero()[0].tolist()
    scene = scene.with_evidence("The class's evidence", [marks], details={})
    return scene.having(label=None, label_name=None, selection=None)


def _marks(words: int) -> np.ndarray:
    """Return the marks that the URL holds, written from 1 as 3-5,9-9."""
    marks = np.zeros(words, bool)
    for first, last in re.findall(r"([1-9]\d{0,8})-(\d{1,9})", url.get("marks") or ""):
        marks[int(first) - 1 : int(last)] = True
    return marks


def _put_marks(marks: np.ndarray) -> None:
    url.put(marks=",".join(f"{start + 1}-{stop}" for start, stop in spans.runs(marks)) or None)


def _keep_mark(mark: evidence.Gesture, document: Document) -> None:
    if mark.subject["text"] == digest(document):
        marks = _marks(len(document))
        marks[mark.start : mark.stop] = mark.action == "mark"
        _put_marks(marks)
