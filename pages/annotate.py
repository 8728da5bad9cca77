"""Mark the evidence in training documents, with no model's scores in sight, and retrain on it."""

import streamlit as st

from rationale.ui import shell
from rationale.ui.annotate import identity, marking, retraining
from rationale.ui.messages import messages, require_writing
from rationale.ui.widgets import sidebar

with shell.page("annotate") as workspace:
    require_writing("Annotating")
    dataset = sidebar.choose_dataset(workspace, described=False)
    annotator = identity.require_annotator(workspace, dataset)
    offered = marking.choose_documents(dataset, annotator)
    document_side, model_side = st.columns([5, 2], gap="medium")
    with document_side, messages():
        marking.show(workspace, dataset, annotator, offered)
    with model_side:
        retraining.show(workspace, dataset, annotator)
