"""Disk use, caches, deleting, and the trash."""

import streamlit as st

from rationale.ui import shell
from rationale.ui.runs import storage

with shell.page("storage") as workspace:
    shell.require_writing("Deleting")
    left, right = st.columns(2, gap="large")
    with left, shell.messages():
        storage.disk(workspace)
    with right, shell.messages():
        storage.deleting(workspace)
        storage.trash(workspace)
