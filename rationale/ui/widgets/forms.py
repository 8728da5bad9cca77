"""A widget for each kind of option."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from rationale.options import Option
from rationale.reports.escaping import markdown
from rationale.ui.widgets import url

_WIDTH = 296  # pixels: three across a laptop's page, and one on a phone
_UNSAID = {"": "The default"}
_TRUTH = {"true": "Yes", "false": "No"}


def ask(options: Sequence[Option], scope: str) -> dict[str, Any]:
    """Return each option's value. One that the reader changes is in the URL as `scope.name`.

    An option that has no default, or None for one, gives None while it is left empty.
    """
    values = {}
    with st.container(horizontal=True):
        for option in options:
            with st.container(gap=None, width=_WIDTH):
                values[option.name] = _widget(option, f"{scope}.{option.name}")
                name = "" if option.positional else f"`{option.name}`"
                st.caption(f"{markdown(option.help)} {name}")
    return values


def _widget(option: Option, name: str) -> Any:
    label, default = markdown(option.label), option.default
    choices = option.choices
    titles = dict(choices) if isinstance(choices, Mapping) else {each: each for each in choices}
    if option.shape != "one":
        usual = [*default] if isinstance(default, tuple) else []
        if titles:
            return url.several(label, name, titles, default=usual, wrap=True) or None
        hint = f"One {option.metavar or 'value'} on each line"
        lines = url.text(label, name, widget=st.text_area, placeholder=hint)
        return [line for line in lines.splitlines() if line.strip()] or None
    if option.required or default is None:
        if titles := _TRUTH if option.kind is bool else titles:
            return url.choose(label, name, titles if option.required else _UNSAID | titles) or None
        return url.text(label, name).strip() or None
    if option.kind is bool:
        return url.flag(label, name, default=default, widget=st.checkbox)
    if titles:
        return url.choose(label, name, titles, default=default)
    if option.kind is str:
        return url.text(label, name, default=default)
    if option.kind is int:
        return url.number(label, name, default, step=1)
    step = 10.0 ** math.floor(math.log10(abs(default) or 1))
    return url.number(label, name, default, step=step, format="%g")
