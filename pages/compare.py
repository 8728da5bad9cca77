"""Read a document's evidence beside each run's word scores, or correct the evidence."""

from dataclasses import replace
from functools import partial

import streamlit as st

from rationale.ui import shell
from rationale.ui.compare import annotators, correcting, text_list
from rationale.ui.messages import Empty
from rationale.ui.widgets import address, document_browser, evidence, saving, sidebar, url
from rationale.viewer.scene import Scene
from rationale.workspace.scored_split import ScoredSplit

READING = {
    "presentable": True,
    "opensOnEvidence": True,
    "advice": "← → change the document. Drag over words to select them.",
}

with shell.page("compare") as workspace:
    dataset, split, runs = sidebar.choose_scored(workspace)
    as_in_tables = ScoredSplit(dataset, split, url.rule())
    dataset = workspace.reviewed.datasets.open(dataset)
    scored = replace(as_in_tables, dataset=dataset)
    corrects = correcting.is_switched_on()
    is_short = text_list.suits(dataset)
    if is_short and text_list.is_wanted():
        text_list.show(workspace, scored, runs)
        sidebar.report_problems(workspace)
        raise Empty
    documents = document_browser.choose_documents(workspace, scored, runs)
    against = annotators.choose(workspace, dataset)
    correcting.list_corrected(workspace, dataset)
    sidebar.report_problems(workspace)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if is_short:
            text_list.offer()
        position = document_browser.choose_position(documents)
        document = dataset.split(split).find(position.id)
        predictions = [] if against else [run.prediction(split, document) for run in runs]
        label = evidence.choose_class(dataset.about, predictions)
        scene = evidence.as_in_url(Scene.of(dataset, split, document.id, runs, scored.rule, label))
        if against:
            scene = annotators.set_against(scene, dataset, document, against)
        if corrects:
            scene = correcting.to_correct(scene, dataset)
        else:
            saving.buttons(workspace, scene, url.query())
            if scene.selection and runs:
                if st.button("What if?", help="Delete, replace or append these words."):
                    shared = {name: url.get(name) for name in address.SHARED}
                    place = {"tab": "reliance", "phrase": scene.quote, "doc": document.id}
                    url.go("analyse", shared | place)
            elif st.button("Site", icon=":material/send:", help="This split as one file, to send."):
                saving.offer_site(workspace, as_in_tables, runs)
    evidence.show(
        scene,
        key="compare",
        on={
            "view": evidence.keep_in_url,
            "step": lambda gesture: position.step(gesture.step),
            "mark": partial(correcting.store, workspace),
        },
        subject={"dataset": dataset.id, "split": split, "doc": document.id},
        steps=position.steps,
        search=url.get("q"),
        warned=True,
        fixed=bool(against),
        **correcting.options(workspace, dataset, split, document.id) if corrects else READING,
    )
