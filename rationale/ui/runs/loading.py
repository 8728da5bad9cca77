"""Score a dataset with a model that is trained already."""

import streamlit as st

from rationale.actions.load import Apply, Load
from rationale.data.dataset import Dataset
from rationale.operations import applying
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems import kinds
from rationale.ui.messages import Empty
from rationale.ui.runs import class_matching, form
from rationale.ui.widgets import uploads, url
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace


def load(workspace: Workspace, dataset: Dataset) -> None:
    source = url.text(
        "A run's folder or archive, or a Hugging Face id",
        "model",
        resets=("label.",),
        placeholder="textattack/roberta-base-imdb",
        help="A text classifier's attention gives its word scores.",
    ).strip()
    applies = url.flag(f"Apply it to {markdown(dataset.about.title)}", "apply", default=True)
    fit = class_matching.ask(dataset.about, class_matching.hub_labels(source))
    given = {"source": source or None, "dataset": dataset.id if applies else None}
    form.offer(workspace, Load, None if fit is None else form.fill(Load, given | fit), "Load")
    upload = st.file_uploader("Or upload a run's archive", ["zip", "tar", "gz", "tgz"])
    if upload and st.button("Load the upload", type="primary"):
        run = transfer.load(workspace.runs, uploads.saved(workspace, [upload]), upload.name)
        st.success(markdown(f"Loaded {run.id}, a run of {run.record.dataset}."))


def apply(workspace: Workspace, dataset: Dataset) -> None:
    runs = {
        run.id: run
        for run in workspace.runs.scan().runs
        if (can := kinds.abilities(workspace, run)).new_text
        and not (can.sends_text_to or can.why_unsuited(dataset.task))
    }
    if not runs:
        raise Empty("No run here has a model that suits this dataset. Train one, or load one.")
    st.caption("Let a model that was made for one dataset score another, with no more training.")
    titles = {
        id: f"{workspace.about(runs[id].record.dataset_id).title}: {title}"
        for id, title in groups.titles(runs.values()).items()
    }
    run = runs[url.choose("Run", "model", titles, resets=("label.",))]
    labels = () if kinds.abilities(workspace, run).task is None else run.record.task.classes
    fit = class_matching.ask(dataset.about, labels, applying.own_order(run.record, dataset))
    values = None if fit is None else form.fill(Apply, {"run_id": run, "dataset": dataset} | fit)
    form.offer(workspace, Apply, values, markdown(f"Apply it to {dataset.about.title}"))
