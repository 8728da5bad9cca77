"""Who gets in when the app listens beyond loopback, however it was started."""

import hmac
import os

import streamlit as st

from rationale import access


def is_exposed() -> bool:
    has_server = not st.get_option("global.appTest")
    return has_server and not access.is_loopback(st.get_option("server.address"))


def admit() -> None:
    """With a token, nothing is shown until it is given. Without one, nobody can write."""
    if not is_exposed() or access.is_read_only() or st.session_state.get("admitted"):
        return
    if (token := access.token()) is None:
        os.environ[access.READ_ONLY] = "1"
        return
    with st.form("token", width=480):
        given = st.text_input("Token", type="password", help=f"The server's {access.TOKEN}.")
        if st.form_submit_button("Enter", type="primary"):
            if hmac.compare_digest(given.encode(), token.encode()):
                st.session_state["admitted"] = True
                st.rerun()
            st.error("That is not the token. Ask whoever started the app.")
    st.stop()
