"""Ask before a download holds text that may not be passed on."""

import streamlit as st

from rationale import access
from rationale.reports.escaping import markdown


def allows(notice: str) -> bool:
    """Return whether the reader has asked for the text that `notice` describes, if there is any."""
    if not notice:
        return True
    if access.is_read_only():
        st.info(markdown(f"{notice} This copy is read-only, so it does not hand that text out."))
        return False
    st.markdown(markdown(notice))
    return st.checkbox("Include the text. Only people who accepted its licence will get the file.")
