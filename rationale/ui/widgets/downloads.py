"""Hand over a file that the core writes to a path."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st


def content(write: Callable[[Path], None]) -> bytes:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, "download"))
        return path.read_bytes()


def button(label: str, write: Callable[[Path], None], name: str) -> None:
    """Offer a file, which is written only once the reader asks for it."""
    st.download_button(label, partial(content, write), name, on_click="ignore", type="tertiary")
