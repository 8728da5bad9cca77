"""A widget for each kind of option."""

import math
from collections.abc import Sequence

import streamlit as st

from rationale.models.options import Option, Value
from rationale.reports.escaping import markdown

_ACROSS = 3


def ask(options: Sequence[Option], scope: str) -> dict[str, Value]:
    """Each option with its line of explanation. A new `scope` brings the defaults back."""
    values = {}
    for start in range(0, len(options), _ACROSS):
        for column, option in zip(st.columns(_ACROSS), options[start:], strict=False):
            with column.container(gap=None):
                values[option.name] = _widget(option, f"{scope}-{option.name}")
                st.caption(markdown(option.help))
    return values


def _widget(option: Option, key: str) -> Value:
    # Underscores within a name are no markup, and a screen reader would read their escapes.
    label, default = option.name, option.default
    if isinstance(default, bool):
        return st.checkbox(label, default, key=key)
    if isinstance(default, str):
        if option.choices:
            return st.selectbox(label, option.choices, option.choices.index(default), key=key)
        return st.text_input(label, default, key=key) or ""
    if isinstance(default, int):
        return st.number_input(label, value=default, step=1, key=key)
    step = 10.0 ** math.floor(math.log10(default or 1))
    return st.number_input(label, value=default, step=step, format="%g", key=key)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
