"""The view lives in the URL. Widgets here show what it says, and write their changes to it.

Each widget takes a label, the name of its URL parameter, and `resets`: the parameters that a
change takes out of the URL, where "set." stands for all that begin so. `widget` names another of
Streamlit's widgets than the usual one, and further arguments go to that.
"""

import time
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

# For the tabs and the split alone: any further row of choices would be a third level of the app.
IN_A_ROW: dict[str, Any] = {"widget": st.segmented_control, "required": True}

_OF_A_TAB = ("pick", "set.", "label.", "model")  # an open list, and what is filled in a form
_LARGEST = 2**53 - 1  # of the whole numbers that a browser can hold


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


def note_default(name: str, default: str | None) -> None:
    """Take a default that a reload brought back in the URL for what it is: nobody's choice."""
    if address.current().is_first_view and get(name) == default:
        address.current().place.assumed.add(name)


def forget_assumed(name: str) -> None:
    """Take a value that nobody chose out of the URL, so that this view's own default holds."""
    place = address.current().place
    if name in place.assumed:
        place.update({name: None})


def query() -> dict[str, str]:
    """Return the parameters that open the present view again."""
    return {name: value for name, value in address.current().place.view.items() if name != "tour"}


def go(page: str, query: Mapping[str, str | None]) -> NoReturn:
    """Open a page with exactly this view or, given none, as the reader left it."""
    given = _with_tour(query) if query else {}
    address.current().known.clear()
    st.switch_page(f"pages/{page}.py", query_params=given)


def link(label: str, page: str, query: Mapping[str, str | None]) -> None:
    """Draw a link that opens a page with exactly this view.

    Where a part of the page refreshes itself, a refresh could overtake `go` and blank the new page.
    """
    given = _with_tour(query) | {address.REVISIT: str(time.time_ns())}
    st.page_link(
        f"pages/{page}.py", label=label, icon=":material/arrow_forward:", query_params=given
    )


def _with_tour(query: Mapping[str, str | None]) -> dict[str, str]:
    """Return the parameters that have a value, and the tour's while the reader is on it."""
    wanted = {"tour": get("tour"), **query}
    return {name: value for name, value in wanted.items() if value is not None}


def distinct(titles: Mapping[str, str]) -> dict[str, str]:
    """Return the titles with the id added to any that repeat: Streamlit tells options by title."""
    plain = {id: " ".join(title.split()) for id, title in titles.items()}
    counts = Counter(plain.values())
    if len(counts) == len(titles):
        return dict(titles)
    return distinct({id: f"{t} ({id})" if counts[t] > 1 else t for id, t in plain.items()})


def controlled(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Return the arguments that make a widget show `value`, and pass on any other one."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def _draw(
    usual: Callable[..., Any],
    name: str,
    value: object,
    write: Callable[[Any], str | None],
    **arguments: Any,
) -> None:
    """Draw a widget that shows `value`. `write` gives the URL's text for a new one."""
    widget, outdated = arguments.pop("widget", usual), dict.fromkeys(arguments.pop("resets", ()))
    bound = controlled(f"url-{name}", value, lambda new: put(**outdated | {name: write(new)}))
    widget(**bound, **arguments)


def choose(
    label: str, name: str, titles: Mapping[str, str], default: str | None = None, **arguments: Any
) -> str:
    """Return one of the keys of `titles`, or with `accept_new_options` whatever was typed."""
    shown, current = distinct(titles), get(name)
    if current and arguments.get("accept_new_options"):
        shown = distinct({**titles, current: titles.get(current, current)})
    usual = default if default in shown else next(iter(shown))
    note_default(name, usual)
    chosen = current if current is not None and current in shown else str(usual)
    arguments |= {"options": list(shown), "format_func": lambda id: shown.get(id, id)}
    _draw(st.selectbox, name, chosen, lambda id: id, label=label, **arguments)
    return chosen


def several(
    label: str, name: str, titles: Mapping[str, str], default: Sequence[str] = (), **arguments: Any
) -> list[str]:
    """Return some of the keys of `titles`, written with commas between."""
    shown, given = distinct(titles), get(name)
    wanted = default if given is None else [id.replace("%2C", ",") for id in given.split(",")]
    current = [id for id in dict.fromkeys(wanted) if id in shown][: arguments.get("max_selections")]
    arguments |= {"options": list(shown), "format_func": shown.get}
    _draw(st.multiselect, name, current, _joined, label=label, **arguments)
    return current


def _joined(ids: Sequence[str]) -> str:
    return ",".join(id.replace(",", "%2C") for id in ids)


def text(label: str, name: str, *, default: str = "", **arguments: Any) -> str:
    current = default if (given := get(name)) is None else given
    _draw(st.text_input, name, current, _unless(default, str), label=label, **arguments)
    return current


def number(label: str, name: str, default: Number, **arguments: Any) -> Number:
    """Return a number of the default's type, between any `min_value` and `max_value`."""
    try:
        current = type(default)(get(name) or default)
    except ValueError:
        current = default
    if not arguments.get("min_value", -_LARGEST) <= current <= arguments.get("max_value", _LARGEST):
        current = default
    _draw(st.number_input, name, current, _unless(None, repr), label=label, **arguments)
    return current


def flag(label: str, name: str, *, default: bool = False, **arguments: Any) -> bool:
    current = {"1": True, "0": False}.get(get(name) or "", default)
    _draw(st.toggle, name, current, _unless(default, "{:d}".format), label=label, **arguments)
    return current


def _unless(omitted: object, write: Callable[[Any], str]) -> Callable[[Any], str | None]:
    return lambda value: None if value == omitted else write(value)


def section(label: str, name: str, **arguments: Any) -> Any:
    """Return a folded section, listed in `open` while it is open. Ask its `.open` to save work."""

    def opened() -> list[str]:
        return [each for each in (get("open") or "").split(",") if each]

    def changed(is_open: bool) -> None:
        others = [each for each in opened() if each != name]
        put(open=",".join([*others, name] if is_open else others) or None)

    bound = controlled(f"url-open-{name}", name in opened(), changed)
    return st.expander(label, **bound, **arguments)


def view(views: Mapping[str, tuple[str, Shown]]) -> Shown:
    """Draw the tabs of a page, and return what draws the chosen one."""
    titles = {name: title for name, (title, _) in views.items()}
    look = {"label_visibility": "collapsed", **IN_A_ROW}
    chosen = choose("View", "tab", titles, resets=_OF_A_TAB, **look)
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


def selection_text(chosen: Sequence[int] | None) -> str | None:
    """Return a range of words as the URL writes it: from 1, as 12-30."""
    return None if chosen is None else f"{chosen[0] + 1}-{chosen[1]}"
