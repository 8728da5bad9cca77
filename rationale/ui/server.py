"""What the web server does before any page runs."""

import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from rationale.errors import RationaleError
from rationale.ui import gate


def _explaining_hosts(app: ASGIApp) -> ASGIApp:
    """Say why a host is refused. Streamlit refuses only its socket, so the page never loads."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["type"] == "http":
                gate.check_host(Request(scope).url.hostname)
        except RationaleError as error:
            return await PlainTextResponse(str(error), status_code=403)(scope, receive, send)
        return await app(scope, receive, send)

    return answer


MIDDLEWARE = [Middleware(_explaining_hosts)]


@asynccontextmanager
async def opening_the_browser(app: st.App) -> AsyncIterator[None]:
    if not st.get_option("server.headless") and not gate.is_exposed():
        address = f"http://localhost:{st.get_option('server.port')}"
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield
