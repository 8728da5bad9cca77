"""Draw the page again when its connection returns, as after a laptop has slept.

Downloads and uploads belong to a session. By then the server may have begun a new one, which
the browser hears of only when the page next runs.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st
from streamlit.runtime import get_instance

# A run closes any dialog, so none is asked for while one holds a remark that is being typed.
_SCRIPT = """export default ({ setTriggerValue }) => {
  const app = document.querySelector("[data-testid=stApp]");
  const watcher = new MutationObserver(() => {
    const typing = document.querySelector("[role=dialog] textarea");
    if (app.dataset.testConnectionState === "CONNECTED" && !typing) setTriggerValue("back", true);
  });
  watcher.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return () => watcher.disconnect();
};"""


@cache
def _registered(runtime: object) -> Callable[..., Any]:
    return st.components.v2.component("reconnecting", js=_SCRIPT)


def watch() -> None:
    _registered(get_instance())(key="reconnecting", on_back_change=lambda: None)
