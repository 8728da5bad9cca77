"""The view lives in the URL. Widgets here show what it says, and write their changes to it.

Each widget takes a label, the name of its URL parameter, and `resets`: the parameters that a
change takes out of the URL, where "set." stands for all that begin so. Further arguments go to
Streamlit's widget.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

import streamlit as st

from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.reports.escaping import markdown
from rationale.ui.widgets import address

Shown = TypeVar("Shown")
Number = TypeVar("Number", int, float)


def get(name: str) -> str | None:
    return address.current().place.view.get(name)


def put(**values: str | None) -> None:
    """Write the reader's choices to the URL. None takes a value out."""
    address.current().place.update(values)
    address.current().send()


def assume(**values: str) -> None:
    """Write a page's defaults to its URL, without passing them on to other pages as choices."""
    place = address.current().place
    for name, value in values.items():
        if place.view.get(name) != value:
            place.view[name] = value
            place.assumed.add(name)


def forget_assumed(name: str) -> None:
    """Take a value that nobody chose out of the URL, so that this view's own default holds."""
    place = address.current().place
    if name in place.assumed:
        place.update({name: None})


def query() -> dict[str, str]:
    """Return the parameters that open the present view again."""
    return {name: value for name, value in address.current().place.view.items() if name != "tour"}


def carried() -> dict[str, str | None]:
    """Return the choices that all pages share."""
    return {name: get(name) for name in address.SHARED}


def go(page: str, query: Mapping[str, str | None]) -> NoReturn:
    """Open a page with exactly this view or, given none, as the reader left it."""
    wanted = {"tour": get("tour"), **query} if query else {}
    given = {name: value for name, value in wanted.items() if value is not None}
    address.current().sent = []
    st.switch_page(f"pages/{page}.py", query_params=given)


def distinct(titles: Mapping[str, str]) -> dict[str, str]:
    """Return the titles with the id added to any that repeat: Streamlit tells options by title."""
    plain = {id: " ".join(title.split()) for id, title in titles.items()}
    counts = Counter(plain.values())
    if len(counts) == len(titles):
        return dict(titles)
    return distinct({id: f"{t} ({id})" if counts[t] > 1 else t for id, t in plain.items()})


def _bind(
    name: str, value: object, resets: Sequence[str], write: Callable[[Any], str | None]
) -> dict[str, Any]:
    """Return the arguments that make a widget show `value`, and write its changes to the URL."""
    key = f"url-{name}"
    st.session_state[key] = value

    def changed() -> None:
        put(**dict.fromkeys(resets) | {name: write(st.session_state[key])})

    return {"key": key, "on_change": changed}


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
    """Return one of the keys of `titles`, or with `accept_new_options` whatever was typed."""
    shown, current = distinct(titles), get(name)
    if current and arguments.get("accept_new_options"):
        shown = distinct({**titles, current: titles.get(current, current)})
    if current is None or current not in shown:
        current = default if default is not None and default in shown else next(iter(shown))
    bound = _bind(name, current, resets, lambda id: id)
    widget(label, list(shown), format_func=lambda id: shown.get(id, id), **bound, **arguments)
    return current


def segments(label: str, name: str, titles: Mapping[str, str], **arguments: Any) -> str:
    return choose(label, name, titles, widget=st.segmented_control, required=True, **arguments)


def several(
    label: str,
    name: str,
    titles: Mapping[str, str],
    *,
    default: Sequence[str] = (),
    resets: Sequence[str] = (),
    widget: Callable[..., Any] = st.multiselect,
    **arguments: Any,
) -> list[str]:
    """Return some of the keys of `titles`, written with commas between."""
    shown, given = distinct(titles), get(name)
    wanted = default if given is None else [id.replace("%2C", ",") for id in given.split(",")]
    current = [id for id in dict.fromkeys(wanted) if id in shown][: arguments.get("max_selections")]
    bound = _bind(name, current, resets, lambda ids: ",".join(id.replace(",", "%2C") for id in ids))
    widget(label, list(shown), format_func=shown.get, **bound, **arguments)
    return current


def text(
    label: str,
    name: str,
    *,
    default: str = "",
    resets: Sequence[str] = (),
    widget: Callable[..., Any] = st.text_input,
    **arguments: Any,
) -> str:
    current = default if (given := get(name)) is None else given
    bound = _bind(name, current, resets, lambda typed: None if typed == default else typed)
    widget(label, **bound, **arguments)
    return current


def number(
    label: str,
    name: str,
    default: Number,
    *,
    resets: Sequence[str] = (),
    widget: Callable[..., Any] = st.number_input,
    **arguments: Any,
) -> Number:
    """Return a number of the default's type, between any `min_value` and `max_value`."""
    try:
        current = type(default)(get(name) or default)
    except ValueError:
        current = default
    # The browser cannot hold larger whole numbers. The comparison also rules out NaN.
    limit = math.ldexp(1, 53) - 1
    if not arguments.get("min_value", -limit) <= current <= arguments.get("max_value", limit):
        current = default
    bound = _bind(name, current, resets, lambda value: None if value is None else repr(value))
    widget(label, **bound, **arguments)
    return current


def flag(
    label: str,
    name: str,
    *,
    default: bool = False,
    resets: Sequence[str] = (),
    widget: Callable[..., Any] = st.toggle,
    **arguments: Any,
) -> bool:
    current = {"1": True, "0": False}.get(get(name) or "", default)
    bound = _bind(name, current, resets, lambda on: None if on == default else str(int(on)))
    widget(label, **bound, **arguments)
    return current


def section(label: str, name: str, **arguments: Any) -> Any:
    """Return a folded section, listed in `open` while it is open. Ask its `.open` to save work."""
    opened = [each for each in (get("open") or "").split(",") if each]
    key = f"url-open-{name}"
    st.session_state[key] = name in opened

    def changed() -> None:
        others = [each for each in (get("open") or "").split(",") if each and each != name]
        put(open=",".join(others + [name] * st.session_state[key]) or None)

    return st.expander(label, key=key, on_change=changed, **arguments)


def view(
    views: Mapping[str, tuple[str, Shown]],
    former: Mapping[str, Mapping[str, str]] | None = None,
    default: str | None = None,
) -> Shown:
    """Draw the tabs of a page, and return what draws the chosen one.

    `former` gives, for each `tab` of an earlier release, the parameters that now lead to its
    content. Among them, `page` names another page.
    """
    if moved := dict((former or {}).get(get("tab") or "", {})):
        if page := moved.pop("page", None):
            go(page, {**query(), "tab": None, **moved})
        put(**{**moved, **query(), "tab": moved.get("tab")})
    titles = {name: title for name, (title, _) in views.items()}
    if len(views) == 1:
        return next(iter(views.values()))[1]
    chosen = segments(
        "View", "tab", titles, default=default, resets=("pick",), label_visibility="collapsed"
    )
    return views[chosen][1]


def rule() -> Rule | None:
    """Return the one rule for all runs, written as threshold:0.4 or top-k:0.1."""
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
    """Return the selected words, written from 1 as 12-30."""
    match = re.fullmatch(r"(\d{1,9})-(\d{1,9})", get("words") or "")
    if match is None or not 1 <= int(match[1]) <= int(match[2]) <= words:
        return None
    return int(match[1]) - 1, int(match[2])


def selection_text(chosen: Sequence[int] | None) -> str | None:
    return None if chosen is None else f"{chosen[0] + 1}-{chosen[1]}"
