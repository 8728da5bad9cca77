"""Read a document's evidence beside each run's word scores, or correct the evidence."""

import streamlit as st

from rationale.ui import shell
from rationale.ui.compare import correcting
from rationale.ui.widgets import document_browser, evidence, note_dialog, sidebar, url
from rationale.viewer.scene import Scene
from rationale.workspace.scored_split import ScoredSplit

with shell.page("compare") as workspace:
    dataset, split, runs = sidebar.choose_scored(workspace)
    judged = ScoredSplit(dataset, split, url.rule())
    documents = document_browser.choose_documents(workspace, judged, runs)
    mode = correcting.choose_mode(workspace, dataset)
    sidebar.report_problems(workspace)
    document_browser.check_link(judged)
    with st.container(horizontal=True, vertical_alignment="center"):
        position = document_browser.choose_position(documents)
        place = correcting.Place(workspace, dataset, split, position.id, mode)
        scene = place.adapt(evidence.as_in_url(Scene.of(dataset, split, position.id, runs)))
        if not mode.correcting:
            note_dialog.buttons(workspace, scene, url.query())
    evidence.show(
        scene,
        key="compare",
        on_state=evidence.keep_in_url,
        on_mark=place.store,
        on_step=position.step,
        steps=position.steps,
        **place.options,
    )
