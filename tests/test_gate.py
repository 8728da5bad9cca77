"""Who gets into the app, and what they see. No test listens beyond loopback."""

import os
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from rationale import access
from rationale.data.corpora import CORPORA
from rationale.errors import RationaleError
from rationale.ui import gate
from tests import tiny
from tests.commands import command
from tests.ui import driver

TOKEN = "a token of some length"


def page():
    import streamlit as st

    from rationale.ui import gate

    gate.admit()
    st.text("inside")


@pytest.fixture(autouse=True)
def _restored_environment(monkeypatch):
    for variable in ("READ_ONLY", "TOKEN", "PUBLIC", "SHOW_NOTES", "SHOW_RESTRICTED_TEXT"):
        monkeypatch.setenv(f"RATIONALE_{variable}", "")


@pytest.fixture
def app():
    return AppTest.from_function(page, default_timeout=60)


@pytest.fixture
def started(workspace, monkeypatch):
    """The command lines with which `rationale app` would have started Streamlit."""
    commands = []
    monkeypatch.setattr(os, "execv", lambda program, arguments: commands.append(arguments))
    return commands


@pytest.mark.parametrize("read_only", ["0", "1"])
@pytest.mark.parametrize("exposed", [False, True])
def test_with_a_token_nothing_shows_until_it_is_given(app, monkeypatch, exposed, read_only):
    monkeypatch.setattr(gate, "is_exposed", lambda: exposed)
    monkeypatch.setenv("RATIONALE_READ_ONLY", read_only)
    monkeypatch.setenv("RATIONALE_TOKEN", TOKEN)
    for given, inside in (("a guess, é", False), (TOKEN, True)):
        app.run().text_input[0].set_value(given)
        assert bool(app.button[0].click().run().text) == inside


def test_a_short_token_is_refused_and_not_ignored(app, started, monkeypatch):
    monkeypatch.setenv("RATIONALE_TOKEN", "short")
    assert not app.run().text and "too short" in app.error[0].value
    with pytest.raises(RationaleError, match="at least 12 characters"):
        command("app")
    assert not started


def test_a_proxy_that_hides_the_readers_name_for_the_app_does_not_let_them_in(app, monkeypatch):
    monkeypatch.setattr("streamlit.context", SimpleNamespace(headers={"Origin": "http://lab:81"}))
    assert not app.run().text and "name lab" in app.error[0].value


@pytest.mark.parametrize("exposed", [False, True])
def test_without_a_token_an_exposed_app_turns_read_only(app, monkeypatch, exposed):
    monkeypatch.setattr(gate, "is_exposed", lambda: exposed)
    assert app.run().text and access.is_read_only() == exposed


@pytest.mark.parametrize(
    ("address", "hosts", "exposed"),
    [
        ("127.0.0.1", ["localhost", "127.0.0.1", "::1"], False),
        ("127.0.0.1", ["localhost", "class.example"], True),
        ("127.0.0.1", ["*"], True),
        ("127.0.0.1", [], True),
        (None, ["localhost"], True),
    ],
)
def test_another_address_or_allowed_host_is_exposure(address, hosts, exposed):
    assert access.is_exposed(address, hosts) == exposed


@pytest.mark.parametrize("exposure", ["--host=0.0.0.0", "--allow-host=class.example"])
def test_serving_others_needs_read_only_or_a_token(started, monkeypatch, exposure):
    command("app")
    assert {"--server.address=127.0.0.1", "--browser.gatherUsageStats=False"} <= set(started[0])
    with pytest.raises(RationaleError, match="Add --read-only, or set RATIONALE_TOKEN"):
        command("app", exposure)
    monkeypatch.setenv("RATIONALE_TOKEN", TOKEN)
    command("app", exposure)
    assert len(started) == 2 and not access.is_read_only()
    assert any(flag.endswith(exposure.partition("=")[2]) for flag in started[1])


@pytest.mark.parametrize("asked", [False, True])
def test_a_class_without_a_token_reads_restricted_text_only_if_asked(workspace, started, asked):
    workspace.datasets.add("fce", CORPORA["fce"].about, tiny.planted())
    flags = ["--restricted-text"] if asked else []
    said = command("app", "--allow-host=class.example", "--read-only", *flags).stderr
    assert started and access.is_read_only() and "planted" in workspace.datasets
    assert ("fce" in workspace.datasets) == asked == ("will not see" not in said)
    if not asked:
        assert "is not shown here" in driver.text_of(driver.open_page("compare?dataset=fce"))
