"""Set annotators against each other, and choose whose marks are the evidence."""

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.data.document import Document
from rationale.evaluation.rules import GIVEN
from rationale.reports import groups
from rationale.ui.widgets import url
from rationale.ui.widgets.annotators import choose_reference
from rationale.viewer.column import MAX_COLUMNS, Column, positions
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace


def choose(workspace: Workspace, dataset: Dataset) -> str:
    """Return the annotator whom the others are set against, or "" to show the runs."""
    names = {id: dataset.annotator_name(id) for id in dataset.annotators}
    if len(names) < 2:
        return ""
    with st.sidebar.expander("Annotators", expanded=bool(url.get("annotator"))):
        titles = {id: f"The others against {name}" for id, name in names.items()}
        against = url.choose("Compare", "annotator", {"": "Runs against the reference"} | titles)
        choose_reference(workspace, dataset)
    return against


def set_against(scene: Scene, dataset: Dataset, document: Document, against: str) -> Scene:
    """Return the scene with one annotator's marks as the evidence, and the others as columns."""
    others = [id for id in document.annotations if id != against][:MAX_COLUMNS]
    segments = [
        segment.having(columns=[_column(dataset, part, id) for id in others])
        for segment, part in zip(scene.segments, document.segments, strict=True)
    ]
    marks = [part.annotations.get(against) for part in document.segments]
    scene = scene.having(rule=None, segments=segments)
    return scene.with_evidence(dataset.annotator_name(against), marks)


def _column(dataset: Dataset, part: Document, annotator: str) -> Column:
    name, marks = dataset.annotator_name(annotator), part.annotations.get(annotator)
    return Column(
        title=name,
        subtitle="did not annotate this document" if marks is None else "annotator",
        colour=groups.variant_colour(name),
        rule=GIVEN,
        classes=dataset.classes,
        scores=None if marks is None else marks.astype(float).tolist(),
        given=positions(marks) or [],
    )
