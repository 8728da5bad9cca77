"""The app as it behaves when it listens beyond loopback. No test opens such a socket."""

import os

import pytest
from streamlit.testing.v1 import AppTest

from rationale.ui import gate

TOKEN = "a token of some length"


def page():
    import streamlit as st

    from rationale.ui import gate

    gate.admit()
    st.text("inside")


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr(gate, "is_exposed", lambda: True)
    monkeypatch.setenv("RATIONALE_READ_ONLY", "0")
    monkeypatch.delenv("RATIONALE_TOKEN", raising=False)
    return AppTest.from_function(page, default_timeout=60)


def test_with_a_token_nothing_shows_until_it_is_given(app, monkeypatch):
    monkeypatch.setenv("RATIONALE_TOKEN", TOKEN)
    for given, inside in (("a guess, é", False), (TOKEN, True)):
        app.run().text_input[0].set_value(given)
        assert bool(app.button[0].click().run().text) == inside


def test_without_a_token_it_turns_read_only(app):
    assert app.run().text and os.environ["RATIONALE_READ_ONLY"] == "1"
