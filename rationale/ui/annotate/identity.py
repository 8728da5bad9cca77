"""Find out who is annotating: the person who gave their name in this browser.

A link can be passed on, so the annotator in the URL counts only if this browser has a cookie for
them. The URL then tells apart two people who share a browser, each in their own tab.
"""

import hashlib
import json

import streamlit as st

from rationale.data.dataset import Dataset
from rationale.operations import annotating
from rationale.reports.escaping import markdown
from rationale.ui.messages import Empty
from rationale.ui.widgets import annotators, url
from rationale.wording import plural
from rationale.workspace.stored import LONGEST_NAME
from rationale.workspace.workspace import Workspace

_COOKIE_SECONDS = 365 * 24 * 60 * 60
_NOBODY = ""  # in the URL: ask, even though the browser knows someone


def require_annotator(workspace: Workspace, dataset: Dataset) -> str:
    """Return the annotator's id, or end the page with the question for their name."""
    dataset.split(annotating.SPLIT)  # with nothing to annotate, say so before asking
    cookies = {*st.context.cookies, *_new_cookies()}
    known = [id for id in dataset.known_annotators if _cookie(dataset, id) in cookies]
    id = url.get("annotator")
    if id != _NOBODY and id not in known and len(known) == 1:
        id = known[0]
    if id is None or id not in known:
        _ask(workspace, dataset)
        raise Empty
    url.assume(annotator=id)
    cookie = f"{_cookie(dataset, id)}=1; max-age={_COOKIE_SECONDS}; path=/; samesite=lax"
    with st.sidebar:
        st.markdown(f"You are **{markdown(dataset.annotator_name(id))}**.")
        with st.container(horizontal=True):
            st.button("Not you?", on_click=lambda: url.put(annotator=_NOBODY, doc=None))
            if st.button("Rename", help="Correct the name. The marks stay with it."):
                annotators.rename(workspace, dataset, [id])
        st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)
    return id


def _cookie(dataset: Dataset, annotator: str) -> str:
    digest = hashlib.sha256(json.dumps([dataset.id, annotator]).encode()).hexdigest()
    return f"rationale-annotator-{digest[:12]}"


def _new_cookies() -> set[str]:
    """Return the cookies that were set since the page was loaded, which the server cannot see."""
    cookies: set[str] = st.session_state.setdefault("annotator-cookies", set())
    return cookies


def _ask(workspace: Workspace, dataset: Dataset) -> None:
    def become(id: str) -> None:
        _new_cookies().add(_cookie(dataset, id))
        url.put(annotator=id)
        st.rerun()

    with st.form("annotator", width=480):
        st.markdown("**Who is annotating?** Your marks are stored under your name.")
        name = st.text_input("Your name", max_chars=LONGEST_NAME)
        submitted = st.form_submit_button("Start annotating", type="primary")
    if (namesake := dataset.annotator_named(name)) is None:
        if submitted:
            become(workspace.corrections.add_annotator(dataset, name))
        return
    known_as = markdown(dataset.annotator_name(namesake))
    count = plural(len(annotating.annotated_by(dataset, namesake)), "document")
    st.info(
        f"{known_as} is an annotator here already, with {count} in the training split. "
        "If that is someone else, give another name.",
        width=480,
    )
    if st.button(f"I am {known_as}: continue"):
        become(namesake)
