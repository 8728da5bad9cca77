"""Compare's ways with the evidence itself: annotator against annotator, and correcting it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from rationale import access
from rationale.data.dataset import Dataset
from rationale.data.document import MAJORITY, UNION, Document
from rationale.ui.shell import messages
from rationale.ui.widgets import evidence, url
from rationale.ui.widgets.sidebar import MAX_RUNS
from rationale.viewer.column import Column
from rationale.viewer.scene import Scene
from rationale.workspace.corrections import correction
from rationale.workspace.workspace import Workspace


@dataclass(frozen=True)
class Mode:
    correcting: bool = False
    against: str | None = None  # the annotator whom the others are set beside, in place of runs

    @property
    def options(self) -> dict[str, Any]:
        if self.correcting:
            advice = "Drag over words to mark or unmark them."
            return {"marking": True, "advice": advice}
        advice = "← → change the document. Drag over words to select them."
        return {"presentable": True, "fixed": self.against is not None, "advice": advice}


def choose_mode(workspace: Workspace, dataset: Dataset) -> Mode:
    annotators, writable = dataset.annotators, not access.is_read_only()
    against = ""
    if len(annotators) > 1:
        with st.sidebar.expander("Annotators", expanded=bool(url.get("annotator"))):
            titles = {"": "Runs against the reference"} | {
                n: f"The others against {n}" for n in annotators
            }
            against = url.choose("Show", "annotator", titles)
            _choose_reference(workspace, dataset, annotators, writable)
    correcting = (
        writable and not against and st.sidebar.toggle("Correct the evidence", key="correcting")
    )
    return Mode(correcting, against or None)


def _choose_reference(
    workspace: Workspace, dataset: Dataset, annotators: Sequence[str], writable: bool
) -> None:
    titles = {UNION: "Any annotator (union)", MAJORITY: "More than half (majority)"}
    st.session_state["reference"] = dataset.reference

    def changed() -> None:
        with messages():
            workspace.corrections.choose_reference(dataset, st.session_state["reference"])

    st.selectbox(
        "Reference",
        [*titles, *annotators],
        format_func=lambda name: titles.get(name, name),
        key="reference",
        on_change=changed,
        disabled=not writable,
        help="Whose marks are the evidence, on every page and in training.",
    )


@dataclass(frozen=True)
class Place:
    workspace: Workspace
    dataset: Dataset
    split: str
    id: str
    mode: Mode

    @property
    def _document(self) -> Document:
        return self.dataset.split(self.split).find(self.id)

    def adapt(self, scene: Scene) -> Scene:
        if self.mode.correcting:
            name = (
                self.dataset.about.evidence_name
                if scene.target is not None
                else scene.evidence_name
            )
            return scene.having(selection=None, target=None, evidence_name=name)
        if self.mode.against is None:
            return scene
        document, about = self._document, self.dataset.about
        marks = document.annotations.get(self.mode.against)
        others = [name for name in document.annotations if name != self.mode.against]
        return scene.having(
            evidence=None if marks is None else marks.nonzero()[0].tolist(),
            evidence_name=self.mode.against,
            columns=[Column.of_annotator(name, document, about) for name in others[:MAX_RUNS]],
            rule=None,
        )

    def store(self, mark: evidence.Mark) -> None:
        name, split, id = (mark.subject[each] for each in ("dataset", "split", "doc"))
        if mark.action == "undo":
            return self.workspace.corrections.undo(name, split, id)
        document = self.workspace.dataset(name).split(split).find(id)
        marks = np.zeros(len(document), bool) if document.evidence is None else document.evidence
        marks = marks.copy()
        marks[mark.start : mark.stop] = mark.action == "mark"
        new = correction(split, document, None if mark.action == "reset" else marks)
        return self.workspace.corrections.add(name, new)

    @property
    def options(self) -> dict[str, Any]:
        subject = {"dataset": self.dataset.name, "split": self.split, "doc": self.id}
        if not self.mode.correcting:
            return {"subject": subject, **self.mode.options}
        made = self.workspace.corrections.read(self.dataset.name).corrections
        count = sum((each.split, each.id) == (self.split, self.id) for each in made)
        undoing = {"undoable": count, "resettable": self._document.corrected is not None}
        return {"subject": subject, **undoing, **self.mode.options}
