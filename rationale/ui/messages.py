"""Show a fault or an empty page as a message, with the way out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from rationale import access
from rationale.errors import RationaleError
from rationale.reports.escaping import markdown
from rationale.ui.pages import PAGES


@contextmanager
def messages() -> Iterator[None]:
    """Show a fault that a user can put right, or the lack of anything to show, as a message."""
    try:
        yield
    except RationaleError as error:
        st.error(markdown(str(error)))
    except Empty as empty:
        if str(empty):
            st.info(markdown(str(empty)))
        if empty.page:
            label = f"Go to {PAGES[empty.page].title}"
            st.page_link(f"pages/{empty.page}.py", label=label, icon=":material/arrow_forward:")


def require_writing(action: str) -> None:
    """End the page with a plain notice. The core would refuse in any case."""
    if access.is_read_only():
        raise Empty(f"{action} is turned off here: this copy of Rationale is for reading only.")


def confirm(question: str, consequence: str, answer: str, act: Callable[[], object]) -> None:
    """Open a dialog that says what `act` would do, with a button that does it."""

    @st.dialog(question)
    def ask() -> None:
        st.markdown(markdown(consequence))
        with messages():
            if st.button(answer, type="primary"):
                act()
                st.rerun()

    ask()


def ask_for_name(what: str, name: str, note: str, rename: Callable[[str], object]) -> None:
    """Open a dialog that passes a new name to `rename`."""

    @st.dialog(f"Rename the {what}")
    def ask() -> None:
        with messages(), st.form("rename", border=False):
            typed = st.text_input("New name", name)
            st.caption(note)
            if st.form_submit_button("Save the name", type="primary"):
                rename(typed.strip())
                st.rerun()

    ask()


class Empty(Exception):  # noqa: N818 (it is no error)
    """There is nothing to show yet. The message says what to do, and `page` where."""

    def __init__(self, message: str = "", page: str | None = None) -> None:
        super().__init__(message)
        self.page = page
