"""Who gets into the app, however it was started."""

import hmac
import os
from fnmatch import fnmatch
from urllib.parse import urlsplit

import streamlit as st

from rationale import access
from rationale.errors import RationaleError
from rationale.reports.escaping import markdown


def is_exposed() -> bool:
    address, hosts = st.get_option("server.address"), st.get_option("server.allowedHosts")
    return not st.get_option("global.appTest") and access.is_exposed(address, hosts)


def check_host(host: str | None) -> None:
    """Refuse a name of this server that whoever started it did not allow."""
    allowed = st.get_option("server.allowedHosts") or ["*"]
    if host and not any(fnmatch(host.rstrip("."), each.lower()) for each in allowed):
        raise RationaleError(
            f"Rationale does not answer to the name {host}. Whoever runs it can allow that name: "
            f"rationale app --allow-host {host}"
        )


def admit() -> None:
    """With a token, nothing is shown until it is given. Without one, others can only read."""
    try:
        # A proxy may hide the name that the reader typed from the Host header, but not from this.
        check_host(urlsplit(st.context.headers.get("Origin", "")).hostname)
        token = access.token()
    except RationaleError as error:
        st.error(markdown(str(error)))
        st.stop()
    if token is None:
        if is_exposed():
            os.environ[access.PUBLIC] = "1"
    elif not st.session_state.get("admitted"):
        _ask_for(token)


def _ask_for(token: str) -> None:
    with st.form("token", width=480):
        given = st.text_input("Token", type="password", help=f"The server's {access.TOKEN}.")
        if st.form_submit_button("Enter", type="primary"):
            if hmac.compare_digest(given.encode(), token.encode()):
                st.session_state["admitted"] = True
                st.rerun()
            st.error("That is not the token. Ask whoever started the app.")
    st.stop()
