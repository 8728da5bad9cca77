"""Runs from other systems. Each form offers what it knows of an action's values."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from rationale.actions import fields
from rationale.actions.ask import Ask
from rationale.actions.catalogue import ACTIONS
from rationale.actions.explain import Explain
from rationale.actions.faithfulness import MeasureFaithfulness
from rationale.actions.import_scores import ImportScores
from rationale.data.dataset import Dataset
from rationale.data.scores.choices import PREDICTED
from rationale.data.tables.questions import ChoiceNeededError
from rationale.operations import explaining
from rationale.operations.machine import Machine
from rationale.options import as_labels, filled, options_of
from rationale.reports import groups
from rationale.reports.escaping import markdown
from rationale.systems import plugins
from rationale.systems.explainer_methods import EXPLAINERS, options_for
from rationale.systems.language_model import key
from rationale.systems.language_model.prompt import default_template
from rationale.systems.language_model.settings import Asking
from rationale.systems.wording import duration
from rationale.ui.messages import messages, require_writing
from rationale.ui.runs import class_matching, form
from rationale.ui.widgets import queue, sidebar, url
from rationale.ui.widgets.uploads import saved
from rationale.workspace.workspace import Workspace

_NO_SERVER_YET = (
    "Give the address of an OpenAI-compatible server and the name of its model. To start one on "
    "this machine: `transformers serve`, or llama.cpp's `llama-server -m MODEL.gguf --port 8000`."
)
_ACCEPTED = "accepted-reading"
_SHAPES = """A file may hold, for each document:
- `{"id": "r1", "scores": [0.1, -0.4, 0.9]}`, with a score for each word
- the same with the system's own `tokens`, or as SHAP, LIME, Captum or Inseq save them
- `{"id": "r1", "label": "positive", "quotes": ["a fine film"]}`, or a model's whole `answer`
- a table with the columns `id`, `word` and `score`; NumPy's arrays by id; ERASER's results
"""


def tab(
    show: Callable[[Workspace, Dataset], None], command: str = ""
) -> Callable[[Workspace], None]:
    """Return what draws a form for the sidebar's dataset, above the jobs of a command, or all."""

    def draw(workspace: Workspace) -> None:
        require_writing("Adding a run")
        with st.container(), messages():
            show(workspace, sidebar.choose_dataset(workspace, shows_text=False))
        queue.show(workspace, lambda task: command in ("", task.kind))

    return draw


def import_scores(workspace: Workspace, dataset: Dataset) -> None:
    split = sidebar.choose_split(list(dataset.splits), "test")
    left, right = st.columns(2, gap="large")
    label = "Word scores, quotes or a language model's saved answers"
    upload = left.file_uploader(label, max_upload_size=1024)
    right.caption(_SHAPES)
    if upload is not None:
        splits = st.multiselect("Splits in the file", list(dataset.splits), [split])
        given = {"files": saved(workspace, [upload]), "dataset": dataset, "split": splits or None}
        classes = {each: each for each in dataset.classes} | {PREDICTED: "the predicted class"}
        values = form.fill(ImportScores, given, {"shown_class": classes})
        try:
            is_accepted = st.session_state.pop(_ACCEPTED, False)
            with ImportScores.naming_options(as_labels):
                form.offer(workspace, ImportScores, values, "Import them", now=is_accepted)
        except ChoiceNeededError as question:
            st.code(str(question), language=None, wrap_lines=True)
            if question.suggested:
                st.button("Import them that way", on_click=_accept, args=(question.suggested,))


def _accept(suggested: dict[str, str]) -> None:
    url.put(**{f"set.{name}": value for name, value in suggested.items()})
    st.session_state[_ACCEPTED] = True


def ask(workspace: Workspace, dataset: Dataset) -> None:
    split = sidebar.choose_split(list(dataset.splits))
    has_samples = url.get("set.samples") not in (None, "1")
    settings = [
        replace(each, rare=True)
        for each in options_of(Asking(temperature=float(has_samples)))
        if not hasattr(Ask, each.name)
    ]
    given = {"dataset": dataset, "split": split, "prompt": None, "dry_run": False}
    values = form.fill(Ask, given, settings=settings)
    with url.section("The prompt", "prompt"):
        usual = default_template(dataset)
        prompt = url.text("Prompt", "prompt", default=usual, widget=st.text_area, height=220)
        filled_in = "`{text}`, `{query}`" if dataset.task.has_query else "`{text}`"
        st.caption(f"{filled_in} and `{{classes}}` are filled in for each document.")
    st.caption(f"{key.VARIABLE} {'is set, and is sent' if key.mark() else 'is not set'}.")
    if not (values["url"] and values["model"]):
        st.caption(_NO_SERVER_YET)
    form.offer(workspace, Ask, values | {"prompt": prompt}, "Ask")


def explain(workspace: Workspace, dataset: Dataset) -> None:
    first, second = st.columns(2)
    with first:
        model = _choose_model(workspace, dataset.id)
    with second:
        offered = explaining.methods_for(workspace, model or "")
        titles = {name: EXPLAINERS[name].title for name in offered}
        methods = url.several("Methods", "methods", titles, default=offered[:1], wrap=True)
    lines = [f"**{titles[name]}**: {markdown(EXPLAINERS[name].summary)}" for name in methods]
    st.caption("  \n".join(lines) or "Choose one method or several. Each becomes a run.")
    labels = class_matching.hub_labels(model) if model and model not in workspace.runs else []
    fit = class_matching.ask(dataset.about, labels)
    given = {"model": model, "dataset": dataset, "method": methods, "estimate": False}
    settings = [replace(each, rare=each.name != "sample_size") for each in options_for(*methods)]
    values = form.fill(Explain, given | (fit or {}), {"split": _splits(dataset)}, settings)
    if not model or not methods or fit is None:
        form.offer(workspace, Explain, None, "Explain")
        return
    action = filled(Explain, values)
    form.start(workspace, action, "Explain", partial(_estimate, workspace, action))


def _estimate(workspace: Workspace, action: Explain, here: Machine) -> str:
    times = [
        f"{EXPLAINERS[each].title} about {duration(action.seconds(workspace, each, wait=False))}"
        for each in action.method
    ]
    return ", ".join([*times, "and then faithfulness"] if action.faithfulness else times)


def measure_faithfulness(workspace: Workspace, titles: Mapping[str, str], split: str) -> None:
    """Offer to measure one of the runs that have these titles."""
    first, second = st.columns(2)
    with first:
        run = workspace.runs.open(url.choose("Run", "run", titles))
    given: dict[str, object] = {"run_id": run, "split": split}
    is_ready, about = True, workspace.about(run.record.dataset_id)
    if not explaining.has_model(workspace, run):
        with second:
            given["model"] = model = _choose_model(workspace, run.record.dataset_id)
        if model and about.has_query and model not in workspace.runs:
            given["text_first"] = class_matching.ask_order(about, class_matching.hub_labels(model))
        is_ready = None not in given.values()
    values = form.fill(MeasureFaithfulness, given)
    st.caption("The model reads each document about eleven times.")
    form.offer(workspace, MeasureFaithfulness, values if is_ready else None, "Measure")


def any_command(workspace: Workspace, dataset: Dataset) -> None:
    """Offer every action that needs no file. Files are uploads and downloads on their pages."""
    offered = {
        command: command
        for command, kind in ACTIONS.items()
        if not any(each.required and each.kind is Path for each in kind.declared())
    }
    kind = ACTIONS[url.choose("Command", "command", offered, default="doctor", resets=("set.",))]
    st.caption(markdown(" ".join((kind.__doc__ or "").replace("`", "").split())))
    is_model = partial(explaining.explainable, workspace)  # such a run suits every command
    runs = groups.titles(sorted(workspace.runs.of(dataset.id), key=is_model, reverse=True))
    choices = {each.name: runs for each in kind.declared() if each.metavar == fields.RUN}
    is_of_dataset = any(each.name == "dataset" and each.required for each in kind.declared())
    given = {"dataset": dataset} if is_of_dataset else {}
    variants = {name: each.title for name, each in plugins.load().items()}
    values = form.fill(kind, given, choices | {"split": _splits(dataset), "variant": variants})
    form.offer(workspace, kind, values, "Run the command")


def _splits(dataset: Dataset) -> dict[str, str]:
    return {name: name for name, documents in dataset.splits.items() if documents}


def _choose_model(workspace: Workspace, dataset: str) -> str | None:
    """Return a run's id, or the classifier that the reader typed, or None until there is one."""
    runs = workspace.runs.of(dataset)
    titles = groups.titles(run for run in runs if explaining.explainable(workspace, run))
    chosen = url.choose(
        "Model",
        "model",
        titles or {"": "Type a Hugging Face id"},
        resets=("label.",),
        accept_new_options=True,
        help="One of this dataset's runs. Or type a classifier's Hugging Face id or folder.",
    )
    return chosen.strip() or None
