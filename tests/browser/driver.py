"""Start the app, and drive it in the system's Chromium. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import TimeoutError as BrowserTimeoutError
from playwright.sync_api import expect, sync_playwright

from rationale.locations import ROOT

PATIENCE_MS = int(os.environ.get("BROWSER_PATIENCE_MS", 120_000))
expect.set_options(timeout=PATIENCE_MS)
A_HIT = ".run .text .hit, .lanes .hit-bar[d^=M]"  # in columns or in lanes

# A busy server looks idle until it has begun to answer, so the page notes when it last asked.
_NOTE_QUESTIONS = """{
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        window.askedAt = performance.now();
        this.addEventListener("message", () => (window.askedAt = null), { once: true });
        send.call(this, message);
    };
}"""
_STILL = """() => {
    const now = performance.now();
    const waiting = window.askedAt && now - window.askedAt < 30000;
    const idle = document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]");
    const loading = document.querySelector("[data-testid=stSkeleton]");
    if (waiting || !idle || loading) window.stillSince = null;
    else window.stillSince ??= now;
    return window.stillSince && now - window.stillSince > 400;
}"""


def find_chromium():
    # The shell has no windows or toolbars, so it opens a tab in half the time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(*more_flags):
    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    # This blocks other hosts and, unlike intercepting requests, leaves the browser its cache.
    rules = "MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    flags.append(f"--host-resolver-rules={rules}")
    with sync_playwright() as playwright:
        flags += more_flags
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        yield browser
        browser.close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(home, script=ROOT / "app.py", command=None, **environment):
    """Yields the address of a fresh `streamlit run`, once it answers.

    `command` starts the app in another way, from the current folder. The port is added to it.
    """
    port = free_port()
    usual = [sys.executable, "-m", "streamlit", "run", str(script), "--server.port"]
    environment |= {"RATIONALE_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"}
    server = subprocess.Popen(
        [*(command or usual), str(port)],
        cwd=None if command else ROOT,
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
    )
    try:
        address = f"http://127.0.0.1:{port}"
        while server.poll() is None:
            with suppress(OSError), urllib.request.urlopen(f"{address}/_stcore/health", timeout=1):
                break
            time.sleep(0.02)
        yield address, server
    finally:
        server.terminate()
        server.wait()


class App:
    """One reader's tab."""

    def __init__(self, page, address):
        self.page, self.address = page, address
        self.faults = []
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(_NOTE_QUESTIONS)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", self._note)

    def _note(self, request):
        if request.url.startswith("http") and not request.url.startswith(self.address):
            self.faults.append(f"It asked the network for {request.url}")

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        self.page.locator(".st-key-purpose").wait_for(state="attached")
        return self.settle()

    def settle(self):
        """Wait until the server has answered, and the page has been still for a moment."""
        self.page.evaluate("window.stillSince = null")
        self.page.wait_for_function(_STILL, polling=50)
        assert not self.page.get_by_test_id("stException").all_inner_texts()
        return self

    @property
    def query(self):
        self.page.evaluate("0")  # lets Playwright hear of the latest address
        return dict(parse_qsl(urlsplit(self.page.url).query))

    def until(self, **wanted):
        check = """wanted => Object.entries(wanted).every(
            ([name, value]) => new URLSearchParams(location.search).get(name) === value)"""
        self.page.wait_for_function(check, arg=wanted)
        return self.settle()

    def visit(self, title):
        self.page.get_by_role("link", name=title, exact=True).click()
        expect(self.page).to_have_title(f"{title} · Rationale")
        return self.settle()

    def back(self):
        self.page.evaluate("history.back()")
        return self.settle()

    def reload(self):
        self.page.reload()
        self.page.locator(".st-key-purpose").wait_for()
        return self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name).click()
        return self.settle()

    def segment(self, name):
        self.page.get_by_test_id("stButtonGroup").get_by_text(name, exact=True).click()
        return self.settle()

    def pick(self, name):
        """Click one of a row of radio buttons."""
        self.page.get_by_test_id("stRadio").get_by_text(name, exact=True).click()
        return self.settle()

    def choose(self, label, option, *, new=False):
        """The list closes when the page moves, as it does while a section unfolds."""
        box = self.page.get_by_role("combobox", name=label)
        found = self.page.get_by_role("option", name=option)
        for tries_left in range(5, -1, -1):
            box.click()
            box.fill(option)
            try:
                (found.last if new else found.first).click(timeout=PATIENCE_MS / 6)
                break
            except BrowserTimeoutError:
                if not tries_left:
                    raise
                box.fill("")
                box.blur()
        return self.settle()

    def unfold(self, title):
        """Open a folded section, and wait until it has stopped moving."""
        summary = self.page.locator("summary", has_text=title).first
        summary.click()
        summary.evaluate(
            "e => Promise.allSettled(e.parentElement.getAnimations().map(each => each.finished))"
        )
        return self.settle()

    def fill(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(text)
        box.blur()
        return self.settle()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()
        return self

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).click()
        return download.value.path()

    def click_row(self, row, table=0, link=0):
        """Click a link in one of the tables that lead somewhere."""
        rows = self.page.locator(".pick-table").nth(table).locator("tbody tr")
        rows.nth(row).get_by_role("button").nth(link).click()
        return self.settle()

    def click_mark(self, selector, index=0):
        mark = self.page.locator(f".js-plotly-plot {selector}").nth(index)
        mark.evaluate("mark => mark.scrollIntoView({ block: 'center' })")  # clear of the header
        box = mark.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        # Plotly clicks the mark that it last saw hovered, so the pointer must cross no other.
        self.page.mouse.move(x - 1, y)
        self.page.mouse.move(x, y)
        self.page.locator(".js-plotly-plot .hovertext").first.wait_for(state="attached")
        self.page.mouse.down()
        self.page.mouse.up()
        return self.settle()

    @property
    def view(self):
        return self.page.locator(".evidence-view").first

    def words(self, panel=0):
        return self.view.locator(".panel").nth(panel).locator(".text span")

    def shows(self, id):
        """Wait until the view holds this document."""
        handle = self.view.element_handle()
        self.page.wait_for_function("([root, id]) => root.view.scene.id === id", arg=[handle, id])
        return self

    def drag_over(self, first, last):
        self.words().nth(first).hover()
        self.page.mouse.down()
        self.words().nth(last).hover()
        self.page.mouse.up()
        return self.settle()

    def slide(self, name, value):
        """Move a handle without releasing it."""
        move = "(input, value) => { input.value = value; input.dispatchEvent(new Event('input')); }"
        self.view.get_by_role("slider", name=name).evaluate(move, value)

    def states(self, panel):
        """Each word's state, once the words out of sight have caught up."""
        self.page.wait_for_function(
            "root => !root.view.painter.stale.size",
            arg=self.view.element_handle(),
        )
        return self.words(panel).evaluate_all("spans => spans.map(span => span.className)")
