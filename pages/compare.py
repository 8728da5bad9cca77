"""Read a document's evidence beside each run's word scores."""

import streamlit as st

from rationale.figures.scene import Scene
from rationale.ui import browser, evidence, keeping, shell, sidebar, url
from rationale.workspace.judged import Judged

with shell.page("compare") as workspace:
    dataset, split, runs = sidebar.choose_scored(workspace)
    judged = Judged(dataset, split, url.rule())
    documents = browser.choose_documents(workspace, judged, runs)
    sidebar.report_problems(workspace)
    browser.check_link(judged)
    with st.container(horizontal=True, vertical_alignment="center"):
        position = browser.choose_position(documents)
        scene = evidence.as_in_url(Scene.of(dataset, split, position.id, runs))
        keeping.buttons(workspace, scene, st.query_params.to_dict())
    evidence.show(
        scene,
        key="compare",
        on_state=evidence.keep_in_url,
        on_step=position.step,
        steps=position.steps,
        presentable=True,
        advice="← → change the document. Drag over words to select them.",
    )
