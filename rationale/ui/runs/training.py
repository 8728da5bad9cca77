"""The forms that start a training or a sweep."""

from collections.abc import Sequence

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.jobs.queue import Queue
from rationale.jobs.requests import Train
from rationale.models.encoders.reading import ENCODER_TITLES, Reading, encoder_title
from rationale.models.recipe import option_groups
from rationale.models.settings import MODES, Mode
from rationale.models.variants import VARIANTS
from rationale.models.variants.variant import Variant
from rationale.operations import machine, sweeps
from rationale.operations.estimate import estimate
from rationale.operations.training import check_trainable
from rationale.reports.escaping import markdown
from rationale.ui.shell import messages
from rationale.ui.widgets import forms, sidebar, url
from rationale.workspace.workspace import Workspace

_MODE_LINES = {
    "frozen": "Encodes the dataset once. Any head then trains in seconds.",
    "finetune": "The thesis' recipe: the encoder learns too. It wants a GPU.",
}
_READING_LINES = {
    Reading.WHOLE: "A document longer than it takes is read in windows.",
    Reading.SENTENCES: "It reads a sentence at a time.",
    Reading.FIRST_WINDOW: "Words past its first window stay unread.",
    Reading.VECTORS: "It lends its word vectors; a GloVe or fastText file works too.",
}


def train(workspace: Workspace) -> None:
    dataset, base = _ask(workspace)
    _start(workspace, dataset, sweeps.sweep(base, {}))


def sweep(workspace: Workspace) -> None:
    dataset, base = _ask(workspace)
    names = [name for name in base if name not in ("variant", "dataset", "seed")]
    first, second, third = st.columns(3)
    name = first.selectbox("Sweep over", [*names[2:], *names[:2], "seed"])
    values = second.text_input("Values, with commas between", str(base[name]), key=f"values-{name}")
    grid = {name: sweeps.split_values(values or "")}
    if name != "seed":
        grid["seed"] = sweeps.split_values(third.text_input("Seeds", str(base["seed"])) or "")
    _start(workspace, dataset, sweeps.sweep(base, grid))


def _ask(workspace: Workspace) -> tuple[Dataset, dict[str, object]]:
    dataset = sidebar.choose_dataset(workspace)
    titles = {name: each.title for name, each in VARIANTS.items()}
    first, second, third = (column.container(gap="xxsmall") for column in st.columns(3))
    with first:
        variant = VARIANTS[url.choose("Variant", "variant", titles, default="compositional")]
        st.caption(markdown(variant.description))
    base: dict[str, object] = {"dataset": dataset.name, "variant": variant.name}
    options: dict[str, object] = {}
    if variant.head is not None:
        with second:
            mode = MODES[
                url.segments("Mode", "mode", {m: m for m in MODES}, default=machine.usual_mode())
                == "finetune"
            ]
            st.caption(_MODE_LINES[mode])
        with third:
            base |= {"mode": mode, "encoder": _encoder(variant, mode)}
        options = _options(variant, mode, dataset.name)
    base["seed"] = st.sidebar.number_input("Seed", 0, value=1, step=1)
    return dataset, base | options


def _encoder(variant: Variant, mode: Mode) -> str:
    names = list(dict.fromkeys([variant.encoders[mode], *ENCODER_TITLES]))
    chosen = st.selectbox(
        "Encoder",
        names,
        format_func=encoder_title,
        accept_new_options=True,
        key=f"encoder-{variant.name}-{mode}",
    )
    st.caption(f"Or type any hub id or local folder. {_READING_LINES[variant.reading]}")
    return chosen or names[0]


def _options(variant: Variant, mode: Mode, dataset: str) -> dict[str, object]:
    scope = f"{variant.name}-{mode}-{dataset}"
    loss = st.session_state.get(f"{scope}-loss")
    groups = option_groups(variant, mode, loss, dataset)
    choice = [option for option in groups["loss"] if option.name == "loss"]
    with st.expander("Loss and head"):
        values = forms.ask([*choice, *groups["head"], *groups["attention"]], scope)
        values |= forms.ask(groups["loss"][len(choice) :], f"{scope}-{values.get('loss')}")
    with st.expander("Training settings"):
        values |= forms.ask(groups["training"], scope)
    order = [option.name for group in groups.values() for option in group]
    return {name: values[name] for name in order}


def _start(workspace: Workspace, dataset: Dataset, tasks: Sequence[Train]) -> None:
    check_trainable(dataset, tasks[0].recipe)
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Start training" if len(tasks) == 1 else f"Start {len(tasks)} runs"
        if st.button(label, type="primary"):
            Queue(workspace).submit(*tasks)
        polling = None if machine.measuring().done() else 2
        st.fragment(_show_estimate, run_every=polling)(workspace, dataset, tasks)


def _show_estimate(workspace: Workspace, dataset: Dataset, tasks: Sequence[Train]) -> None:
    if not machine.measuring().done():
        st.caption("Measuring this machine, to say how long it will take.")
        return
    with messages():
        here = machine.measure()
        estimates = [estimate(workspace, dataset, task.recipe, here) for task in tasks]
        encodings = {
            t.recipe.encoder: e.encoding_seconds for t, e in zip(tasks, estimates, strict=True)
        }
        encoding = sum(encodings.values())
        training = sum(each.training_seconds for each in estimates)
        once = f"about {forms.duration(encoding)} to encode, once, then " if encoding else ""
        st.markdown(
            f"**Estimate:** {once}up to about {forms.duration(training)} of training "
            f"({markdown(here.hardware)})."
        )
