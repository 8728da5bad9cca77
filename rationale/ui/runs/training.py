"""The form that starts a training, or a sweep of several."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from rationale.actions.train import Sweep, Train
from rationale.data.dataset import Dataset
from rationale.models.encoders import language
from rationale.models.encoders.reading import ENCODER_TITLES, MULTILINGUAL, Reading, encoder_title
from rationale.models.presets import PRESET, PRESETS
from rationale.models.recipe import SEED, Recipe, option_groups
from rationale.models.settings import Mode
from rationale.models.variants import DEFAULT_VARIANT
from rationale.models.variants.variant import Variant
from rationale.operations import machine
from rationale.operations.estimate import estimate
from rationale.operations.training import check_trainable
from rationale.options import Option, filled
from rationale.reports.escaping import markdown
from rationale.systems import plugins
from rationale.systems.wording import duration
from rationale.ui.runs import form
from rationale.ui.widgets import forms, url
from rationale.workspace.workspace import Workspace

_MODES: dict[Mode, tuple[str, str]] = {
    "frozen": ("Frozen", "The encoder reads the text once. A small model on top learns fast."),
    "finetune": ("Fine-tuned", "The encoder learns too, as in the thesis. Slow without a GPU."),
}
_READINGS = {
    Reading.WHOLE: "It reads a long document in several windows.",
    Reading.SENTENCES: "It reads a sentence at a time.",
    Reading.FIRST_WINDOW: "Words past its first window stay unread.",
    Reading.VECTORS: "Only its word vectors are used, so a GloVe or fastText file works too.",
}
_OF_A_VARIANT = ("set.", "encoder", "over", "values")


def show(workspace: Workspace, dataset: Dataset) -> None:
    first, second, third = (column.container(gap="xxsmall") for column in st.columns(3))
    with first:
        variant = _choose_variant()
    mode: Mode = "frozen"
    encoder, labels = None, {}
    if variant.head is not None:
        with second:
            mode = _choose_mode()
        with third:
            encoder = _choose_encoder(variant, mode)
        _suggest_encoder(dataset, encoder)
        labels = {"encoder": "Encoder", "mode": "Mode"}
    options, values = _ask_options(variant, mode, dataset)
    # Only what the reader changed, since a sweep over the loss or the preset moves the defaults.
    changed = {name: value for name, value in values.items() if url.get(f"set.{name}") is not None}
    given = {"dataset": dataset.id, "variant": variant.name, "mode": mode, "encoder": encoder}
    chosen = form.fill(Train, given | {"options": changed, "seed": None, "epochs": None})
    if url.flag("Sweep: train a run for each of several values of an option", "sweep"):
        labels = {option.name: option.label for option in options} | labels
        _start(workspace, dataset, filled(Sweep, chosen | {"over": _grid(values | given, labels)}))
    else:
        _start(workspace, dataset, filled(Train, chosen))


def _choose_variant() -> Variant:
    variants = plugins.load()
    titles = {name: variants[name].title for name in [DEFAULT_VARIANT, *variants]}
    variant = variants[url.choose("Variant", "variant", titles, resets=_OF_A_VARIANT)]
    st.caption(markdown(variant.description))
    return variant


def _choose_mode() -> Mode:
    titles: dict[str, str] = {name: title for name, (title, _) in _MODES.items()}
    default = machine.default_mode(url.get("set.device"))
    chosen = url.segments("Mode", "mode", titles, default=default, resets=("set.",))
    mode: Mode = "finetune" if chosen == "finetune" else "frozen"
    st.caption(_MODES[mode][1])
    return mode


def _choose_encoder(variant: Variant, mode: Mode) -> str:
    titles = {name: encoder_title(name) for name in [variant.encoders[mode], *ENCODER_TITLES]}
    encoder = url.choose("Encoder", "encoder", titles, accept_new_options=True)
    st.caption(f"Or type any Hugging Face id or local folder. {_READINGS[variant.reading]}")
    return encoder


def _suggest_encoder(dataset: Dataset, encoder: str) -> None:
    documents = next(filter(None, dataset.splits.values()))
    if advice := language.encoder_advice(documents, encoder):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(markdown(advice), icon=":material/translate:")
            label = markdown(f"Use {encoder_title(MULTILINGUAL)}")
            st.button(label, on_click=lambda: url.put(encoder=MULTILINGUAL))


def _ask_options(
    variant: Variant, mode: Mode, dataset: Dataset
) -> tuple[list[Option], dict[str, object]]:
    """Return the variant's options, the seed among them, and their values."""
    values: dict[str, object] = {}
    with url.section("Options: the defaults suit most data", "options"):
        preset, presets = dataset.about.preset, []
        if variant.presets:
            presets = [replace(PRESET, default=preset or PRESET.default)]
            values |= forms.ask(presets, "set")
            preset = str(values[PRESET.name])
            st.caption(markdown(f"{preset}: {PRESETS[preset]}"))
        loss = url.get("set.loss")
        groups = option_groups(variant, mode, loss if loss in variant.losses else None, preset)
        training = groups.pop("training", [])
        of_the_model = [option for group in groups.values() for option in group]
        values |= forms.ask(of_the_model, "set")
        if of_the_model and training:
            st.markdown("**Training**")
        seed = replace(SEED, help="Another seed gives another run of the same system.")
        values |= forms.ask([seed, *training], "set")
    return [*of_the_model, *presets, seed, *training], values


def _grid(base: Mapping[str, object], labels: Mapping[str, str]) -> dict[str, str]:
    first, second, third = st.columns(3)
    with first:
        name = url.choose("Option to vary", "over", labels, resets=("values",))
    with second:
        values = url.text("Its values, with commas between", "values", default=str(base[name]))
    if name == "seed":
        return {name: values}
    with third:
        return {name: values, "seed": url.text("Seeds", "seeds", default=str(base["seed"]))}


def _start(workspace: Workspace, dataset: Dataset, action: Train) -> None:
    recipes = [job.settled(workspace) for job in action.jobs(workspace)]
    check_trainable(dataset, recipes[0])
    if recipes[0].definition.uses_word_labels:
        left_out = recipes[0].left_out(dataset.split("train").documents) or ""
        st.caption(markdown(f"This variant learns from the marked evidence. {left_out}"))
    label = "Start training" if len(recipes) == 1 else f"Start {len(recipes)} runs"
    form.start(workspace, action, label, partial(_estimate, workspace, dataset, recipes))


def _estimate(
    workspace: Workspace, dataset: Dataset, recipes: Sequence[Recipe], here: machine.Machine
) -> str:
    estimates = [(each, estimate(workspace, dataset, each, here, wait=False)) for each in recipes]
    encoding = sum({recipe.encoder: each.encoding_seconds for recipe, each in estimates}.values())
    training = sum(each.training_seconds for _, each in estimates)
    once = f"about {duration(encoding)} to encode, once, then " if encoding else ""
    return f"{once}up to about {duration(training)} of training"
