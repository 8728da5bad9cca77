"""Score any text with the chosen runs."""

from functools import partial

import streamlit as st

from rationale.operations.text_scoring import scorable
from rationale.reports.escaping import markdown
from rationale.ui import shell
from rationale.ui.try_text import many_texts, scoring, typed_text
from rationale.ui.widgets import sidebar, url

with shell.page("try") as workspace:
    dataset_id = sidebar.choose_dataset_id(workspace)
    classes = markdown(", ".join(workspace.about(dataset_id).classes))
    st.sidebar.caption(f"The dataset chooses the task. Its runs predict one of: {classes}.")
    runs = sidebar.choose_runs(workspace, dataset_id, partial(scorable, workspace))
    with st.sidebar:
        given = url.segments("Try", "input", {"text": "One text", "file": "A file of texts"})
    if given == "file":
        many_texts.show(workspace, runs)
    else:
        with st.sidebar:
            class_first = url.flag(
                "Let the class mark first",
                "mark",
                help="Hides the runs' answer until the class has dragged over its own evidence.",
            )
        draft = typed_text.choose_text(workspace, dataset_id)
        scoring.show(workspace, runs, draft, class_first=class_first)
