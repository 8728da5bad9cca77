"""The SANA page's live view: a word's target, attention and effect."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from rationale.operations.text_scoring import scorable
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty
from rationale.ui.try_text import typed_text
from rationale.ui.widgets import component, document_browser, sidebar, url
from rationale.ui.widgets.address import OF_A_DATASET
from rationale.viewer.counterfactual import examples
from rationale.viewer.counterfactual.trace import Trace
from rationale.workspace.run import Run
from rationale.workspace.workspace import Workspace

_EXAMPLE = "sample-reviews"
_OF_A_RUN = ("words", "round", "epsilon")
_EXPLANATION = (
    "SANA (Choi et al. 2020) trains attention towards a **target**: the words that a list or "
    "another model marks. Between epochs comes a **round**, which takes each one's attention away "
    "in turn. Those with too little **effect** on the prediction, as set by **ε**, are "
    "**decayed**: their target shrinks."
)


def of_document(workspace: Workspace) -> None:
    _introduce()
    dataset = sidebar.choose_dataset(workspace, described=False)
    runs = list(filter(examples.has_traces, workspace.runs.of(dataset.id)))
    splits = [name for name in dataset.splits if name != "train"]
    traced = [name for name in splits if any(run.has_predictions(name) for run in runs)]
    split = sidebar.choose_split(traced or splits)
    run = _choose_run([run for run in runs if run.has_predictions(split)], split)
    run.check(dataset, split)
    documents = examples.documents(run, split)
    if not documents:
        raise Empty("This run traced no document of this split. Choose another run or split.")
    if (wanted := url.get("doc")) is not None and wanted not in documents:
        st.info(markdown(f"This run did not trace {wanted}, so another document is shown."))
        url.put(doc=None, words=None)
    with st.container(horizontal=True, vertical_alignment="center"):
        document = dataset.split(split).find(document_browser.choose_position(documents).id)
    _mount(Trace.of(document, run, run.prediction(split, document), dataset.about))


def of_typed_text(workspace: Workspace) -> None:
    _introduce()
    dataset_id = sidebar.choose_dataset_id(workspace)
    runs = [run for run in workspace.runs.of(dataset_id) if examples.has_traces(run)]
    run = _choose_run([run for run in runs if scorable(workspace, run)], "dev")
    document = typed_text.choose_text(workspace, dataset_id).document
    typed_text.score_next(workspace, [run], document)
    if isinstance(answer := typed_text.known([run], document)[run], Exception):
        raise answer
    _mount(Trace.of(document, run, answer.prediction, workspace.about(dataset_id), typed=True))


def _introduce() -> None:
    st.caption(_EXPLANATION)
    if url.get("dataset") is None:
        url.assume(dataset=_EXAMPLE)


def _choose_run(runs: Sequence[Run], split: str) -> Run:
    traced = {run.id: run for group in groups.group(runs) for run in group.runs}
    if not traced:
        example = dict.fromkeys((*OF_A_DATASET, "split")) | {"dataset": _EXAMPLE}
        st.button("Open the example", type="primary", on_click=url.put, kwargs=example)
        raise Empty(
            "No run of this dataset has recorded its attention. To make one, train a BiGRU "
            "variant, such as the one with task-level supervision and SANA.",
            "train",
        )
    titles, default = groups.titles(traced.values()), examples.best_run(traced.values(), split)
    with st.sidebar:
        run = traced[url.choose("Run", "run", titles, default=default.id, resets=_OF_A_RUN)]
        # The box is too narrow for most titles.
        st.caption(markdown(f"{titles[run.id]}. {examples.describe_accuracy(run, split)}"))
    url.assume(run=run.id)
    return run


def _mount(trace: Trace) -> None:
    def keep_in_url(change: dict[str, Any]) -> None:
        if change["subject"] == trace.subject:
            state = change["state"]
            url.put(words=",".join(str(word + 1) for word in state["removed"]) or None)
            usual = {"round": 0, "epsilon": trace.epsilon}
            url.put(**{n: None if state[n] == usual[n] else f"{state[n]:.12g}" for n in usual})

    data = {"trace": trace, "state": _state_in_url(trace)}
    folder = Path(examples.__file__).parent
    component.mount(folder, key="counterfactuals", data=data, on_change=keep_in_url)


def _state_in_url(trace: Trace) -> dict[str, object]:
    def number(name: str, default: float, highest: float) -> float:
        given = re.fullmatch(r"\d{1,3}(\.\d+)?", url.get(name) or "")
        return min(float(given[0]), highest) if given else default

    words = [int(each) - 1 for each in re.findall(r"\d{1,9}", url.get("words") or "")]
    removed = [word for word in dict.fromkeys(words) if 0 <= word < len(trace.attention)]
    return {
        "removed": removed if trace.vote else removed[:1],
        "round": int(number("round", 0, trace.rounds)),
        "epsilon": number("epsilon", trace.epsilon, 1),
    }
