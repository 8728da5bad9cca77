"""Read a document's evidence beside each run's word scores, or correct the evidence."""

import streamlit as st

from rationale.figures.scene import Scene
from rationale.ui import annotating, browser, evidence, keeping, shell, sidebar, url
from rationale.workspace.judged import Judged

with shell.page("compare") as workspace:
    dataset, split, runs = sidebar.choose_scored(workspace)
    judged = Judged(dataset, split, url.rule())
    documents = browser.choose_documents(workspace, judged, runs)
    mode = annotating.choose_mode(workspace, dataset)
    sidebar.report_problems(workspace)
    browser.check_link(judged)
    with st.container(horizontal=True, vertical_alignment="center"):
        position = browser.choose_position(documents)
        place = annotating.Place(workspace, dataset, split, position.id, mode)
        scene = place.adapt(evidence.as_in_url(Scene.of(dataset, split, position.id, runs)))
        if mode.correcting:
            place.buttons()
        else:
            keeping.buttons(workspace, scene, st.query_params.to_dict())
    evidence.show(
        scene,
        key="compare",
        on_state=place.hear,
        on_step=position.step,
        steps=position.steps,
        **mode.options,
    )
