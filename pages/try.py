"""Score any text with the chosen runs."""

from functools import partial

import streamlit as st

from rationale.operations.text_scoring import first_runs, scorable
from rationale.reports.escaping import markdown
from rationale.ui import shell
from rationale.ui.try_text import many_texts, scoring, typed_text
from rationale.ui.widgets import sidebar, url

with shell.page("try") as workspace:
    is_file = url.view({"text": ("One text", False), "file": ("A file of texts", True)})
    dataset_id = sidebar.choose_dataset_id(workspace)
    classes = markdown(", ".join(workspace.about(dataset_id).classes))
    st.sidebar.caption(f"The dataset chooses the task. Its runs predict one of: {classes}.")
    first = [run.id for run in first_runs(workspace, dataset_id)]
    runs = sidebar.choose_runs(workspace, dataset_id, partial(scorable, workspace), first)
    if is_file:
        many_texts.show(workspace, runs)
    else:
        why = "Hides the runs' answer until the class has dragged over its own evidence."
        with st.sidebar:
            class_first = url.flag("Let the class mark first", "mark", help=why)
        draft = typed_text.choose_text(workspace, dataset_id)
        scoring.show(workspace, runs, draft, class_first=class_first)
