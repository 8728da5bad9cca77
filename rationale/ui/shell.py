"""The navigation, and the frame around every page."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import streamlit as st

from rationale import access, locations
from rationale.errors import RationaleError
from rationale.reports.escaping import markdown
from rationale.ui import gate, tour
from rationale.workspace.workspace import Workspace

PAGES = {
    "compare": "Compare",
    "analyse": "Analyse",
    "results": "Results",
    "notes": "Notes",
    "try": "Try a text",
    "losses": "Loss playground",
    "sana": "SANA",
    "train": "Train",
    "datasets": "Datasets",
    "storage": "Storage",
}

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 4rem 1.8rem 1rem; }
[data-testid="stTopNavLink"] { padding-inline: 0.35rem; }
[data-testid="stSidebarHeader"] { height: 2.6rem; margin-bottom: 0; }
[data-testid="stSidebarUserContent"] { padding-bottom: 1rem; }
[data-testid="stSidebar"] [data-testid="stVerticalBlock"] { gap: 0.7rem; }
[data-testid="stCaptionContainer"] { opacity: 0.85; }
[data-testid="stMain"] :is(h2, h3, h4) { padding: 0.3rem 0; }
[data-testid="stSidebar"] :is([data-tag], [data-tag] span) {
  max-width: 100%; height: auto; white-space: normal; overflow-wrap: anywhere;
}
/* A table's own export would let a spreadsheet run a word such as =1+1. */
[data-testid="stDataFrame"] [aria-label="Download as CSV"] { display: none; }
</style>"""


def _navigation() -> st.Page:
    pages = [
        st.Page(f"pages/{name}.py", title=title, default=name == "compare")
        for name, title in PAGES.items()
    ]
    return st.navigation(pages, position="top")


def navigate() -> None:
    st.session_state["navigated"] = True
    _navigation().run()


@cache
def _shared(home: Path) -> Workspace:
    """One for all viewers, so that they share its listing of the runs."""
    return Workspace(home)


@contextmanager
def page(name: str) -> Iterator[Workspace]:
    """Whatever a user can put right ends the page with a message, not a traceback."""
    if "navigated" not in st.session_state:
        # A cold link runs a file of pages/ without app.py. Once there is a navigation, it cannot.
        _navigation()
        st.rerun()
    st.set_page_config(
        page_title=f"{PAGES[name]} · Rationale", layout="wide", initial_sidebar_state=280
    )
    st.html(_STYLE)
    gate.admit()
    workspace = _shared(locations.default_home())
    tour.show(workspace, name)
    with messages():
        yield workspace
    tour.offer(workspace)


@contextmanager
def messages() -> Iterator[None]:
    try:
        yield
    except RationaleError as error:
        st.error(markdown(str(error)))
    except Empty as empty:
        st.info(markdown(str(empty)))
        if empty.page:
            st.page_link(
                f"pages/{empty.page}.py",
                label=f"Go to {PAGES[empty.page]}",
                icon=":material/arrow_forward:",
            )


def require_writing(action: str) -> None:
    """End the page with a plain notice. The core would refuse in any case."""
    try:
        access.require_writing(action)
    except RationaleError as error:
        raise Empty(str(error)) from error


class Empty(Exception):  # noqa: N818 (it is no error)
    """There is nothing to show yet. The message says what to do, and `page` where."""

    def __init__(self, message: str, page: str | None = None) -> None:
        super().__init__(message)
        self.page = page
