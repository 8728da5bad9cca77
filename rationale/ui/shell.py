"""The navigation, and the frame around every page."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import streamlit as st

from rationale import locations
from rationale.ui import gate, tour
from rationale.ui.messages import messages
from rationale.ui.pages import GROUPS, PAGES
from rationale.ui.widgets import address, component
from rationale.workspace.workspace import Workspace

_FOLDER = Path(__file__).parent
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.9rem 1.8rem 0.5rem; }
[data-testid="stToolbar"] div:has(> [data-testid="stToolbarActions"]) { min-width: 0; }
[data-testid="stTopNavLink"] { padding-inline: 0.35rem; }
[data-testid="stTopNavLinkContainer"] { position: relative; padding-top: 0.9rem; }
[data-testid="stTopNavLinkContainer"]::before {
  position: absolute; top: 0; margin-left: 0.35rem; opacity: 0.75;
  font-size: 0.7rem; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase;
}
[data-testid="stElementContainer"]:has(> [data-testid="stHtml"] > script),
.st-key-browser { display: none; }
.st-key-purpose { margin-bottom: -0.6rem; }
.st-key-purpose button { min-height: 0; white-space: nowrap; }
[data-testid="stSidebarHeader"] { height: 3.4rem; margin-bottom: 0; }
[data-testid="stSidebarUserContent"] { padding-bottom: 1rem; }
[data-testid="stSidebar"] [data-testid="stVerticalBlock"] { gap: 0.7rem; }
[data-testid="stCaptionContainer"] { opacity: 0.85; }
[data-testid="stMain"] :is(h2, h3, h4) { padding: 0.3rem 0; }
[data-testid="stSidebar"] :is([data-tag], [data-tag] span) {
  max-width: 100%; height: auto; white-space: normal; overflow-wrap: anywhere;
}
@media (max-width: 768px) {  /* Streamlit moves the menu into the sidebar */
  [data-testid="stMainBlockContainer"] { padding-inline: 0.8rem; }
  [data-testid="stExpandSidebarButton"] { width: auto; }
  [data-testid="stExpandSidebarButton"]::after { content: "Menu"; font-size: 1rem; }
  .st-key-purpose p { font-size: 0.85rem; line-height: 1.3; }
}
/* A table's own export would let a spreadsheet run a word such as =1+1. */
[data-testid="stDataFrame"] [aria-label="Download as CSV"] { display: none; }
</style>"""


def _group_headings() -> str:
    """Return the style that names each group above its first link."""
    rules = []
    for path, group in GROUPS.items():
        link = f'[data-testid="stTopNavLinkContainer"]:has(a[href$="/{path}"])'
        gap = "1.1rem" if path else "0"
        rules.append(f'{link} {{ padding-left: {gap}; }} {link}::before {{ content: "{group}"; }}')
    return f"<style>{' '.join(rules)}</style>"


def _navigation() -> st.Page:
    pages = [
        st.Page(f"pages/{name}.py", title=each.title, default=name == "compare")
        for name, each in PAGES.items()
    ]
    return st.navigation(pages, position="top")


def navigate() -> None:
    st.session_state["navigated"] = True
    _navigation().run()


@cache
def _shared(home: Path) -> Workspace:
    """Return one workspace for all readers, so that they share its listing of the runs."""
    return Workspace(home)


@contextmanager
def page(name: str) -> Iterator[Workspace]:
    """Frame a page. Whatever a user can put right ends it with a message, not a traceback."""
    if "navigated" not in st.session_state:
        # A cold link runs a file of pages/ without app.py. Once there is a navigation, it cannot.
        _navigation()
        st.rerun()
    title, purpose = PAGES[name]
    st.set_page_config(page_title=f"{title} · Rationale", layout="wide", initial_sidebar_state=280)
    st.logo(_FOLDER / "name.svg")
    st.html(_STYLE + _group_headings())
    component.declared(_FOLDER / "widgets/address.js")(key="browser", on_back_change=lambda: None)
    gate.admit()
    component.catch_up()
    address.current().arrive(name)
    workspace = _shared(locations.default_home())
    with st.container(key="purpose", horizontal=True, wrap=False, vertical_alignment="center"):
        st.markdown(f"**{title}.** {purpose}", width="stretch")
        tour.offer()
    with st.empty():  # it keeps its place when empty, so that nothing below is drawn anew
        tour.show(name)
    with messages():
        yield workspace
    address.current().send()
