"""The form that asks a language model for each document's class and quotes."""

from typing import Any

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.jobs.requests import Ask
from rationale.models.options import Value, options_of
from rationale.operations import asking
from rationale.reports.escaping import markdown
from rationale.systems.language_model import key
from rationale.systems.language_model.prompt import default_template
from rationale.systems.language_model.settings import Asking
from rationale.ui.widgets import forms, queue, sidebar, url
from rationale.workspace.workspace import Workspace

_FIRST_TRY = 20  # documents
_NO_SERVER_YET = (
    "Give the address of an OpenAI-compatible server and the name of its model. To start one on "
    "this machine: `transformers serve`, or llama.cpp's `llama-server -m MODEL.gguf --port 8000`."
)


def show(workspace: Workspace) -> None:
    dataset = sidebar.choose_dataset(workspace, shows_text=False)
    split = sidebar.choose_split(list(dataset.splits))
    question = _question(dataset, split)
    if not (question.url.strip() and question.model.strip()):
        st.caption(_NO_SERVER_YET)
        return
    plan = asking.plan(workspace, question)
    st.markdown(markdown(plan.statement))
    for warning in plan.warnings:
        st.warning(markdown(warning))
    # The key makes the box empty again whenever the statement changes.
    consented = plan.needs_consent and st.checkbox(
        "Let this text leave the machine", key=f"consent-{plan.statement}"
    )
    if st.button("Ask", type="primary", disabled=plan.needs_consent and not consented):
        queue.submit(workspace, Ask(question=question, consented=consented))


def _question(dataset: Dataset, split: str) -> asking.Question:
    has_key = "is set, and is sent" if key.mark() else "is not set"
    first, second, third, fourth = st.columns([3, 3, 1.4, 1.4])
    with first:
        address = url.text(
            "Server address",
            "server",
            placeholder="http://localhost:8000/v1",
            help=f"The key comes from the variable {key.VARIABLE}, which {has_key}.",
        )
    with second:
        model = url.text("Model", "model", placeholder="HuggingFaceTB/SmolLM2-135M-Instruct")
    with third:
        documents = url.number(
            "Documents",
            "documents",
            _FIRST_TRY,
            min_value=0,
            help="They are drawn across the classes, the same for every run. 0 takes all.",
        )
    with fourth:
        (option,) = (each for each in options_of(Asking()) if each.name == "samples")
        limits: dict[str, Any] = {"min_value": int(option.low), "max_value": int(option.high)}
        samples = url.number("Samples", "set.samples", 1, help=option.help, **limits)
    with url.section("Prompt and options", "prompt"):
        template, options, seed = _prompt_and_options(dataset, samples)
    return asking.Question(
        dataset=dataset.id,
        split=split,
        model=model,
        url=address,
        documents=documents,
        template=template,
        seed=seed,
        options=options,
    )


def _prompt_and_options(dataset: Dataset, samples: int) -> tuple[str, dict[str, Value], int]:
    template = url.text(
        "Prompt", "prompt", default=default_template(dataset), widget=st.text_area, height=220
    )
    filled_in = "`{text}`, `{query}`" if dataset.task.has_query else "`{text}`"
    st.caption(f"{filled_in} and `{{classes}}` are filled in for each document.")
    defaults = options_of(Asking.parse({"samples": samples}))
    options = forms.ask([each for each in defaults if each.name != "samples"], "set")
    seed = url.number("Seed", "seed", 0, min_value=0, help="Another seed draws new samples.")
    return template, {"samples": samples, **options}, seed
