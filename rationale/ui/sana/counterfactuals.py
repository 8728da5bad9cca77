"""The SANA page's live view: a word's target, attention and effect."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import streamlit as st
from streamlit.runtime import get_instance

from rationale.models.variants import VARIANTS
from rationale.operations.text_scoring import scorable
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.sana import targets
from rationale.ui.shell import Empty
from rationale.ui.try_text import typed_text
from rationale.ui.widgets import document_browser, sidebar, url
from rationale.viewer import counterfactual
from rationale.viewer.counterfactual import Trace
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_FIRST = "bigru-task-sana"
_MOUNT = """
export default function ({ parentElement, data }) {
  if (parentElement.shown === data.json) return;
  parentElement.shown = data.json;
  parentElement.querySelector(".counterfactuals")?.remove();
  new CounterfactualView(parentElement, JSON.parse(data.json));
}
"""


@cache
def _component(runtime: object) -> Callable[..., Any]:
    return st.components.v2.component(
        "counterfactual_view", js=counterfactual.script() + _MOUNT, css=counterfactual.style()
    )


def _show(trace: Trace) -> None:
    _component(get_instance())(key="counterfactuals", data={"json": trace.model_dump_json()})


def _choose_run(runs: Sequence[Run]) -> Run:
    traced = [
        run
        for run in runs
        if run.record.variant in VARIANTS and VARIANTS[run.record.variant].traces
    ]
    if not traced:
        raise Empty(
            "This dataset has no BiGRU, BERT or task-level run yet. Choose another, or train one.",
            "train",
        )
    ordered = [run for group in groups.group(traced) for run in group.runs]
    titles = {run.id: f"{groups.title(run)}, seed {run.record.seed}" for run in ordered}
    default = next((run.id for run in ordered if run.record.variant == _FIRST), None)
    with st.sidebar:
        id = url.choose("Run", "run", titles, default=default)
        st.caption(markdown(titles[id]))  # the box is too narrow for most names
    return next(run for run in ordered if run.id == id)


def of_document(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace)
    split = sidebar.choose_split([name for name in dataset.splits if name != "train"])
    run = _choose_run(
        [run for run in workspace.runs.of(dataset.name) if run.has_predictions(split)]
    )
    run.check(dataset, split)
    ids = run.predictions(split).having(targets.SHIFT)
    if not ids:
        raise Empty("This run traced no document. Raise its option traced_documents.", "train")
    if url.get("doc") not in ids:
        url.put(doc=None)
    with st.container(horizontal=True, vertical_alignment="center"):
        document = dataset.split(split).find(
            document_browser.choose_position(dict.fromkeys(ids, "")).id
        )
    _show(Trace.of(document, run, run.prediction(split, document), dataset.about))


def of_typed_text(workspace: Workspace) -> None:
    name = sidebar.choose_dataset_name(workspace)
    run = _choose_run([run for run in workspace.runs.of(name) if scorable(workspace, run)])
    document = typed_text.choose_text(workspace, name).document
    (prediction,) = typed_text.score(workspace, [run], document)
    _show(Trace.of(document, run, prediction, workspace.about(name), typed=True))
