"""The app behind the manual's proxy, and after its connection has dropped."""

import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from rationale.locations import ROOT
from tests.browser import driver

NAME, TOKEN = "class.localhost", "a token of some length"
KEEP_THE_SOCKET = """window.WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); window.socket = this; }
};"""


@pytest.fixture(scope="module")
def address(chromium, served):
    command = [sys.executable, "-m", "rationale", "app", "--allow-host", NAME, "--port"]
    with driver.serving(served.home, command=command, RATIONALE_TOKEN=TOKEN) as (address, _):
        yield address


@pytest.fixture
def proxy(address, tmp_path):
    """The port of an nginx on loopback, which runs the manual's block."""
    if not shutil.which("nginx") or not shutil.which("openssl"):
        pytest.skip("The proxy's recipe needs nginx and openssl on the PATH.")
    certify = "req -x509 -nodes -newkey rsa:2048 -keyout rationale.key -out rationale.crt"
    subprocess.run(["openssl", *certify.split(), "-subj", f"/CN={NAME}"], cwd=tmp_path, check=True)
    port, manual = driver.free_port(), (ROOT / "docs" / "running.md").read_text("utf-8")
    block = (
        re.search("```nginx(.*?)```", manual, re.DOTALL)[1]
        .replace("443", f"127.0.0.1:{port}")
        .replace("/etc/ssl", str(tmp_path))
        .replace("http://127.0.0.1:8501", address)
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} "
        f"http {{ access_log off; {folders} {block} }}"
    )
    nginx = subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
    while nginx.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.02)
    yield port
    nginx.terminate()
    nginx.wait()


def enter(app):
    app.page.get_by_label("Token", exact=True).fill(TOKEN)
    assert not app.page.locator(".st-key-purpose").count()
    app.page.get_by_role("button", name="Enter").click()
    app.page.locator(".st-key-purpose").wait_for()
    return app.settle()


def exported(app):
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Export").click()
    return download.value.path().read_text("utf-8")


def test_the_manuals_proxy_asks_for_the_token_and_carries_files(tab, proxy, served):
    app = tab(f"https://{NAME}:{proxy}", ignore_https_errors=True)
    app.page.goto(f"{app.address}/datasets?dataset=planted")
    assert '"dev-1"' in exported(enter(app))
    app.page.get_by_text("Import a dataset").click()
    content = b"text,label\n" + b"a fine film,1\n" * 3 + b"\n" * 2**20  # past nginx's usual limit
    file = {"name": "large.csv", "mimeType": "text/csv", "buffer": content}
    with app.page.expect_response(lambda answer: answer.request.method == "PUT") as upload:
        app.page.locator("input[type=file]").set_input_files(file)
    assert upload.value.ok


def test_a_name_that_is_not_allowed_is_told_so(tab, address):
    app = tab(address.replace("127.0.0.1", "other.localhost"))
    assert app.page.goto(app.address).status == 403
    expect(app.page.locator("body")).to_contain_text("rationale app --allow-host other.localhost")


def test_a_download_works_after_the_server_has_forgotten_the_session(tab, served):
    with driver.serving(served.home, STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="0") as (address, _):
        app = tab(address)
        app.page.add_init_script(KEEP_THE_SOCKET)
        before = exported(app.open("datasets?dataset=planted"))
        with app.page.expect_websocket():
            app.page.evaluate("socket.close()")
        app.page.locator("[data-test-connection-state=CONNECTED]").wait_for()
        assert exported(app.settle()) == before
