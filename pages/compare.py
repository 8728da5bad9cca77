"""Read a document's evidence beside each run's word scores, or correct the evidence."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rationale.ui import shell
from rationale.ui.compare import annotators, correcting, text_list
from rationale.ui.messages import Empty
from rationale.ui.widgets import address, document_browser, evidence, saving, sidebar, url
from rationale.viewer.scene import Scene
from rationale.workspace.scored_split import ScoredSplit

with shell.page("compare") as workspace:
    actions = st.sidebar.container(horizontal=True, gap="xxsmall")
    dataset, split, runs = sidebar.choose_scored(workspace)
    as_in_tables = ScoredSplit(dataset, split, url.rule())
    dataset = workspace.reviewed.datasets.open(dataset)
    scored, find = replace(as_in_tables, dataset=dataset), dataset.split(split).find
    corrects = correcting.is_switched_on()
    is_short = text_list.suits(dataset)
    if is_short and text_list.is_wanted(dataset.split(split)):
        text_list.show(workspace, scored, runs)
        sidebar.report_problems(workspace)
        raise Empty
    documents = document_browser.choose_documents(workspace, scored, runs)
    position = document_browser.locate(correcting.in_steady_order(documents, corrects))
    id = position.id
    against = annotators.choose(workspace, dataset)
    with st.sidebar:
        predictions = [] if against else [run.prediction(split, find(id)) for run in runs]
        label = evidence.choose_class(dataset.about, predictions)
    correcting.list_corrected(workspace, dataset)
    sidebar.report_problems(workspace)

    def page_of(at: str) -> tuple[Scene, dict[str, Any]]:
        scene = Scene.of(dataset, split, at, runs, scored.rule, label)
        scene = evidence.as_in_url(scene, selected=at == id)
        if against:
            scene = annotators.set_against(scene, dataset, find(at), against)
        own = {"at": at, "subject": {"dataset": dataset.id, "split": split, "doc": at}}
        if not corrects:
            return scene, own | {"presentable": True, "opensOnEvidence": True}
        own |= correcting.options(workspace, dataset, split, at)
        return correcting.to_correct(scene, dataset), own

    scene, options = page_of(id)
    evidence.show(
        scene,
        key="compare",
        on={
            "view": evidence.keep_in_url,
            "open": lambda gesture: url.put(doc=gesture.at, words=None),
            "mark": partial(correcting.store, workspace),
        },
        neighbours=[page_of(each) for each in position.neighbours.values()],
        documents=list(position.titles.items()),
        search=url.get("q"),
        warned=True,
        fixed=bool(against),
        **options,
    )
    with actions:
        if not corrects and not any(run.is_first_look for run in runs):
            saving.buttons(workspace, scene, url.query())
            if scene.selection and runs:
                if st.button("What if?", help="Delete, replace or append these words."):
                    shared = {name: url.get(name) for name in address.SHARED}
                    url.go(
                        "analyse", shared | {"tab": "reliance", "phrase": scene.quote, "doc": id}
                    )
            elif st.button("Site", help="This split as one file, to send."):
                saving.offer_site(workspace, as_in_tables, runs)
        if is_short:
            text_list.offer()
