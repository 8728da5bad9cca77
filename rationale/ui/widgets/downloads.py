"""Hand over a file that the core writes to a path, and ask first if a licence limits its text."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st

from rationale import access
from rationale.reports.escaping import markdown


def button(label: str, write: Callable[[Path], object], name: str, **look: Any) -> None:
    """Offer a file, which is written only once the reader asks for it."""

    def content() -> bytes:
        with TemporaryDirectory() as folder:
            write(path := Path(folder, "download"))
            return path.read_bytes()

    look.setdefault("type", "tertiary")
    st.download_button(label, content, name, on_click="ignore", **look)


def has_consent(notice: str) -> bool:
    """Return whether the reader has asked for the text that `notice` describes, if there is any."""
    if not notice:
        return True
    if access.is_read_only():
        st.info(markdown(f"{notice} This copy is read-only, so it does not hand that text out."))
        return False
    st.markdown(markdown(notice))
    return st.checkbox("Include the text. Only people who accepted its licence will get the file.")
