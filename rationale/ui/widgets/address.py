"""Keep one reader's view and the browser's address in step.

The view is a dictionary of URL parameters. The session holds the true copy, because the browser
may ask again before it has heard of the last change, and because a page change empties the URL.
Only an address that is new to the session replaces it: a link, or a step back in the history.
"""

from collections import deque
from dataclasses import dataclass, field
from urllib.parse import quote_plus

import streamlit as st

View = dict[str, str]

SHARED = ("dataset", "split", "runs", "rule", "tour")  # these follow the reader from page to page
OF_A_SPLIT = ("doc", "words", "pick")
OF_A_DATASET = (
    *OF_A_SPLIT,
    *("runs", "run", "first", "second", "model", "q", "show", "annotator", "start"),
    *("class", "types", "label.", "documents", "part", "prompt", "kind", "phrase", "systems"),
)
_OUTDATED_BY = {"dataset": OF_A_DATASET, "split": OF_A_SPLIT, "runs": ("systems",)}

REVISIT = "revisit"  # makes an old address new: links have it, and so do Back and Forward
_REMEMBERED = 100  # addresses; a browser is never that far behind
_LONGEST_VALUE = 40_000  # once encoded; servers refuse much longer addresses


@dataclass
class PageView:
    """The view of one page."""

    view: View = field(default_factory=dict)
    assumed: set[str] = field(default_factory=set)  # the page's defaults, which nobody chose

    def update(self, values: dict[str, str | None]) -> None:
        for name, value in values.items():
            self.assumed.discard(name)
            if name.endswith("."):  # it stands for all the parameters that begin so
                self.update({each: None for each in self.view if each.startswith(name)})
            elif value is None:
                self.view.pop(name, None)
            else:
                self.view[name] = value

    def replace(self, view: View) -> None:
        self.assumed = {name for name in self.assumed if view.get(name) == self.view.get(name)}
        self.view = {name: value for name, value in view.items() if name != REVISIT}

    def follow(self, left: "PageView") -> None:
        """Take over the shared choices of the page that was left, and drop what they outdate."""
        chosen = {name: left.view.get(name) for name in SHARED if name not in left.assumed}
        if chosen.get("runs"):  # they are of the dataset that was in view
            chosen["dataset"] = left.view.get("dataset")
        for name, outdated in _OUTDATED_BY.items():
            if chosen.get(name) not in (None, self.view.get(name)):
                self.update(dict.fromkeys(outdated))
        for name in SHARED:
            if chosen.get(name) is not None or name not in self.assumed:
                self.update({name: chosen.get(name)})


@dataclass
class Address:
    page: str | None = None
    places: dict[str | None, PageView] = field(default_factory=dict)
    known: deque[View] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))
    is_first_view: bool = True  # of the session, as after a reload

    @property
    def place(self) -> PageView:
        return self.places.setdefault(self.page, PageView())

    def arrive(self, page: str) -> None:
        """Decide whether the URL or the session is right about the view of this page."""
        given, left, previous = st.query_params.to_dict(), self.place, self.page
        self.page, self.is_first_view = page, previous is None
        # A link of the navigation has no parameters, and means the page as the reader left it.
        if given and given not in self.known:
            self.place.replace(given)
            self.known.append(given)
        elif page != previous:
            self.place.follow(left)

    def send(self) -> None:
        view = self.place.view.items()
        shown = {name: value for name, value in view if len(quote_plus(value)) <= _LONGEST_VALUE}
        self.known.append(shown)
        st.query_params.from_dict(shown)


def current() -> Address:
    address: Address = st.session_state.setdefault("address", Address())
    return address
