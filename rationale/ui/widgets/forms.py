"""A widget for each kind of option."""

import math
from collections.abc import Sequence

import streamlit as st

from rationale.models.options import Option, Value
from rationale.reports.escaping import markdown
from rationale.ui.widgets import url

_ACROSS = 3


def ask(options: Sequence[Option], scope: str) -> dict[str, Value]:
    """Return each option's value. One that the reader changes is in the URL as `scope.name`."""
    values = {}
    for start in range(0, len(options), _ACROSS):
        for column, option in zip(st.columns(_ACROSS), options[start:], strict=False):
            with column.container(gap=None):
                values[option.name] = _widget(option, f"{scope}.{option.name}")
                st.caption(f"{markdown(option.help)} `{option.name}`")
    return values


def _widget(option: Option, name: str) -> Value:
    label, default = markdown(option.label), option.default
    if isinstance(default, bool):
        return url.flag(label, name, default=default, widget=st.checkbox)
    if isinstance(default, str):
        if option.choices:
            return url.choose(label, name, {each: each for each in option.choices}, default=default)
        return url.text(label, name, default=default)
    if isinstance(default, int):
        return url.number(label, name, default, step=1)
    step = 10.0 ** math.floor(math.log10(abs(default) or 1))
    return url.number(label, name, default, step=step, format="%g")
