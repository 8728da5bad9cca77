"""The view lives in the URL. Widgets here show what it says, and write their changes to it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

import streamlit as st

from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.reports.escaping import markdown

Shown = TypeVar("Shown")

# A change of page empties the URL, so these are also kept in the session.
_CARRIED = ("dataset", "split", "runs", "rule")


def get(name: str) -> str | None:
    carried: dict[str, str] = st.session_state.setdefault("carried", {})
    return st.query_params.get(name, carried.get(name))


def put(**values: str | None) -> None:
    """None takes a value out of the URL."""
    carried: dict[str, str] = st.session_state.setdefault("carried", {})
    for name, value in values.items():
        if value is None:
            carried.pop(name, None)
            st.query_params.pop(name, None)
            continue
        if name in _CARRIED:
            carried[name] = value
        if st.query_params.get(name) != value:
            st.query_params[name] = value


def go(page: str, query: Mapping[str, str | None]) -> NoReturn:
    """Open another page with exactly this view."""
    st.session_state["carried"] = {}
    given = {name: value for name, value in query.items() if value is not None}
    st.switch_page(f"pages/{page}.py", query_params=given)


def carried() -> dict[str, str | None]:
    return {name: get(name) for name in _CARRIED}


def choose(
    label: str,
    name: str,
    titles: Mapping[str, str],
    *,
    default: str | None = None,
    resets: Sequence[str] = (),
    widget: Callable[..., Any] = st.selectbox,
    **arguments: Any,
) -> str:
    """One of the keys of `titles`. A change takes the values named in `resets` out of the URL."""
    current = get(name)
    if current is None or current not in titles:
        current = default if default is not None and default in titles else next(iter(titles))
    key = f"url-{name}"
    st.session_state[key] = current

    def changed() -> None:
        put(**{name: st.session_state[key]}, **dict.fromkeys(resets))

    widget(label, list(titles), format_func=titles.get, key=key, on_change=changed, **arguments)
    return current


def segments(label: str, name: str, titles: Mapping[str, str], **arguments: Any) -> str:
    return choose(label, name, titles, widget=st.segmented_control, required=True, **arguments)


def view(views: Mapping[str, tuple[str, Shown]]) -> Shown:
    """The switch at the top of a page. `views` holds each one's title, and what draws it."""
    titles = {name: title for name, (title, _) in views.items()}
    return views[segments("View", "tab", titles, label_visibility="collapsed")][1]


def text(label: str, name: str, *, resets: Sequence[str] = (), **arguments: Any) -> str:
    key, current = f"url-{name}", get(name) or ""
    st.session_state[key] = current

    def changed() -> None:
        put(**{name: st.session_state[key] or None}, **dict.fromkeys(resets))

    st.text_input(label, key=key, on_change=changed, **arguments)
    return current


def rule() -> Rule | None:
    """The one rule for all runs, written as threshold:0.4 or top-k:0.1."""
    if (given := get("rule")) is None:
        return None
    kind, _, value = given.partition(":")
    try:
        return Rule(kind, float(value))  # type: ignore[arg-type]  # Rule checks the kind
    except (ValueError, RationaleError) as error:
        cause = error if isinstance(error, RationaleError) else "Its value is not a number."
        st.warning(markdown(f"The link's rule was left out. {cause}"))
        put(rule=None)
        return None


def rule_text(chosen: Rule | None) -> str | None:
    return None if chosen is None else f"{chosen.kind}:{chosen.value:g}"


def selection(words: int) -> tuple[int, int] | None:
    """The selected words, written from 1 as 12-30."""
    match = re.fullmatch(r"(\d{1,9})-(\d{1,9})", get("words") or "")
    if match is None or not 1 <= int(match[1]) <= int(match[2]) <= words:
        return None
    return int(match[1]) - 1, int(match[2])


def selection_text(chosen: Sequence[int] | None) -> str | None:
    return None if chosen is None else f"{chosen[0] + 1}-{chosen[1]}"
