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

_MODES = {"frozen": "Frozen", "finetune": "Fine-tuned"}
_ABOUT_MODES = (
    "Frozen: the encoder reads the text once, and a small model on top learns fast. "
    "Fine-tuned: the encoder learns too, as in the thesis. That is slow without a GPU."
)
_OPTIONS_HEIGHT = 400  # pixels; they scroll, so that the button stays near
_OF_A_VARIANT = ("set.", "encoder", "over", "values")


def show(workspace: Workspace, dataset: Dataset) -> None:
    variant = _choose_variant()
    mode: Mode = "frozen"
    encoder = None
    if variant.head is not None:
        mode, encoder = _choose_encoder(variant, dataset)
    labels = {"encoder": "Encoder", "mode": "Mode"} if encoder else {}
    options, values = _ask_options(variant, mode, dataset)
    # Only what the reader changed, since a sweep over the loss or the preset moves the defaults.
    changed = {name: value for name, value in values.items() if url.get(f"set.{name}") is not None}
    given = {"dataset": dataset.id, "variant": variant.name, "mode": mode, "encoder": encoder}
    chosen = form.fill(Train, given | {"options": changed, "seed": None, "epochs": None})
    if url.flag("Sweep: a run for each value of an option", "sweep"):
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


def _choose_encoder(variant: Variant, dataset: Dataset) -> tuple[Mode, str]:
    """Return whether the encoder learns, and which it is. Suggest one for another language."""
    with st.container(horizontal=True):
        usual = machine.default_mode(url.get("set.device"))
        chosen = url.choose("Mode", "mode", _MODES, usual, resets=("set.",), help=_ABOUT_MODES)
        mode: Mode = "finetune" if chosen == "finetune" else "frozen"
        titles = {name: encoder_title(name) for name in [variant.encoders[mode], *ENCODER_TITLES]}
        hint = "Or type any Hugging Face id or local folder."
        if variant.reading is Reading.VECTORS:
            hint += " Only its word vectors are used, so a GloVe or fastText file works too."
        encoder = url.choose("Encoder", "encoder", titles, accept_new_options=True, help=hint)
    if advice := language.encoder_advice(next(filter(None, dataset.splits.values())), encoder):
        st.info(markdown(advice), icon=":material/translate:")
        label = markdown(f"Use {encoder_title(MULTILINGUAL)}")
        st.button(label, on_click=lambda: url.put(encoder=MULTILINGUAL))
    return mode, encoder


def _ask_options(
    variant: Variant, mode: Mode, dataset: Dataset
) -> tuple[list[Option], dict[str, object]]:
    """Return the variant's options, the seed among them, and their values."""
    values: dict[str, object] = {}
    section = url.section("Options: the defaults suit most data", "options")
    with section.container(height=_OPTIONS_HEIGHT, border=False):
        preset, presets = dataset.about.preset, []
        if variant.presets:
            presets = [replace(PRESET, default=preset or PRESET.default)]
            values |= forms.ask(presets, "set")
            preset = str(values[PRESET.name])
            st.caption(markdown(f"{preset}: {PRESETS[preset]}"))
        loss = url.get("set.loss")
        groups = option_groups(variant, mode, loss if loss in variant.losses else None, preset)
        seed = replace(SEED, help="Another seed gives another run of the same system.")
        options = [*(option for group in groups.values() for option in group), seed]
        values |= forms.ask(options, "set")
    return [*options, *presets], values


def _grid(base: Mapping[str, object], labels: Mapping[str, str]) -> dict[str, str]:
    name = url.choose("Option to vary", "over", labels, resets=("values",))
    with st.container(horizontal=True):
        values = url.text("Its values, with commas between", "values", default=str(base[name]))
        if name == "seed":
            return {name: values}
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
