"""Keep one reader's view and the browser's address in step.

The view is a dictionary of URL parameters. The session holds the true copy, because the browser
may ask again before it has heard of the last change, and because a page change empties the URL.
"""

from dataclasses import dataclass, field
from urllib.parse import quote_plus

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

View = dict[str, str]

SHARED = ("dataset", "split", "runs", "rule", "tour")  # these follow the reader from page to page
OF_A_SPLIT = ("doc", "words", "pick")
OF_A_DATASET = (
    *OF_A_SPLIT,
    *("runs", "run", "first", "second", "model", "q", "show", "annotator", "start"),
    *("class", "types", "label.", "documents", "part", "prompt", "kind", "phrase"),
)

_LONGEST_VALUE = 40_000  # once encoded; servers refuse much longer addresses

# Streamlit adds a history entry for each parameter that changes, but Back should undo one action.
HISTORY_SCRIPT = """<script>
if (!window.historyFollowsActions) {
  window.historyFollowsActions = true;
  let acted = false;
  for (const kind of ["pointerdown", "keydown", "change"])
    addEventListener(kind, () => (acted = true), true);
  addEventListener("popstate", () => (acted = false));
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };
}
</script>"""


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
        self.view = view

    def follow(self, left: "PageView") -> None:
        """Take over the shared choices of the page that was left, and drop what they outdate."""
        for name, outdated in (("dataset", OF_A_DATASET), ("split", OF_A_SPLIT)):
            chosen = name in left.view and name not in left.assumed
            if chosen and left.view[name] != self.view.get(name):
                self.update(dict.fromkeys(outdated))
        for name in SHARED:
            if name in left.view and name not in left.assumed:
                self.update({name: left.view[name]})
            elif name not in self.assumed:
                self.update({name: None})


@dataclass
class Address:
    page: str | None = None
    places: dict[str | None, PageView] = field(default_factory=dict)
    sent: list[View] = field(default_factory=list)  # what the browser may still be showing
    is_ahead: bool = False  # the parameters may be ours, which the browser has yet to hear of

    @property
    def place(self) -> PageView:
        return self.places.setdefault(self.page, PageView())

    def arrive(self, page: str) -> None:
        """Decide whether the URL or the session is right about the view of this page."""
        given, left, context = st.query_params.to_dict(), self.place, get_script_run_ctx()
        # Nothing public tells Back from an outdated request, so a browser test guards this field.
        went_back = context is not None and context.is_history_navigation
        moved, self.page = page != self.page, page
        # A link of the navigation has no parameters, and means the page as the reader left it.
        if went_back or (given and given not in self.sent):
            self.place.replace(dict(given))
        elif moved:
            self.place.follow(left)
        if moved or went_back or not (self.is_ahead or given in self.sent[:-1]):
            self.sent = [given]
        self.is_ahead = False

    def send(self) -> None:
        view = self.place.view.items()
        shown = {name: value for name, value in view if len(quote_plus(value)) <= _LONGEST_VALUE}
        if shown not in self.sent[-1:]:
            self.sent.append(shown)
            self.is_ahead = True
        st.query_params.from_dict(shown)


def current() -> Address:
    if "address" not in st.session_state:
        st.session_state["address"] = Address(places={None: PageView(st.query_params.to_dict())})
    address: Address = st.session_state["address"]
    return address
