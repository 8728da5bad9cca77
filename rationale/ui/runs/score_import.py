"""The form that brings in another system's word scores, quotes or saved answers."""

from pathlib import Path

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.data.scores.classes import PREDICTED
from rationale.operations import score_import
from rationale.reports.escaping import markdown
from rationale.training.observer import Observer
from rationale.ui.widgets import queue, sidebar
from rationale.ui.widgets.uploads import saved
from rationale.workspace.workspace import Workspace

_LAST = "last-score-import"
_SHAPES = """
- `{"id": "r1", "scores": [0.1, -0.4, 0.9]}`, with a score for each word
- the same with the system's own `tokens`, or as SHAP, LIME, Captum or Inseq save them
- `{"id": "r1", "label": "positive", "quotes": ["a fine film"]}`, or a model's whole `answer`
- a table with the columns `id`, `word` and `score`; NumPy's arrays by id; ERASER's results
"""


def show(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace, shows_text=False)
    split = sidebar.choose_split(list(dataset.splits), "test")
    left, right = st.columns(2, gap="large")
    upload = left.file_uploader(
        "Word scores, quotes or a language model's saved answers", max_upload_size=1024
    )
    right.caption(f"A file may hold, for each document:\n{_SHAPES}")
    if upload is None:
        return
    first, second, third = st.columns([3, 2, 1])
    name = first.text_input("The system's name", Path(upload.name).stem)
    splits = second.multiselect("Splits in the file", list(dataset.splits), [split])
    seed = third.number_input("Seed", 0, help="Runs of one name are shown as seeds of one system.")
    with st.expander("More about the system"):
        origin, field = _more(dataset, name, seed)
    if st.button("Import them", type="primary", disabled=not splits):
        st.session_state.pop(_LAST, None)
        notices: list[str] = []
        with st.spinner("Finding the words"):
            source = (saved(workspace, [upload]), upload.name)
            rows = score_import.read_files(dataset, splits, [source], field)
            observer = Observer(notice=notices.append)
            run = score_import.import_predictions(workspace, dataset, rows, origin, observer)
        st.session_state[_LAST] = (upload.file_id, run.id, notices)
    file, id, notices = st.session_state.get(_LAST, (None, "", []))
    if file == upload.file_id and id in workspace.runs:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.success(markdown(f"They are now the run {id}."))
            if st.button("Open in Compare"):
                queue.open_in_compare([workspace.runs.open(id)])
        for notice in notices:
            st.warning(markdown(notice))


def _more(dataset: Dataset, name: str, seed: int) -> tuple[score_import.Origin, str | None]:
    """Return what the rarer choices say of the system, and the field that holds its scores."""
    first, second, third = st.columns(3)
    epoch = first.number_input("Epoch", 0, value=None, placeholder="If it is still in training")
    field = second.text_input("Field with the scores (--field)", placeholder="Found by its name")
    shown_class = third.selectbox(
        "Measure the scores for (--class)",
        [*dataset.classes, PREDICTED],
        None,
        format_func=lambda name: "the predicted class" if name == PREDICTED else name,
        placeholder="The class with evidence",
    )
    columns = st.columns(3)
    labels = {
        own: columns[number % 3].text_input(markdown(f"Its label for {own} (--label)"))
        for number, own in enumerate(dataset.classes)
    }
    origin = score_import.Origin(
        name=name,
        seed=seed,
        epoch=epoch,
        uses_word_labels=st.checkbox("It was trained on word labels"),
        labels={own: theirs for own, theirs in labels.items() if theirs.strip()},
        shown_class=shown_class,
    )
    return origin, field.strip() or None
