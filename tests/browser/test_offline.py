"""A lecture room with no network: after Prepare, and with no model at all."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from playwright.sync_api import expect

from rationale.ui.pages import PAGES
from rationale.ui.try_text.examples import examples_for
from rationale.workspace.workspace import Workspace
from tests.browser import driver

pytestmark = pytest.mark.browser

SAMPLES = ("sample-reviews", "sample-essays", "sample-claims")
ALIKE = ("notes", "thesis", "losses")  # the pages that have no choice of dataset
# Prepares its arguments, and prints the hub cache's folder of each model that this opens.
PREPARE = """
import re, sys, rationale
opened = []
sys.addaudithook(lambda event, given: event == "open" and opened.append(str(given[0])))
for sample in sys.argv[1:]:
    rationale.prepare(rationale.Workspace(), sample)
print(*set(re.findall(r"models--[\\w.-]+", " ".join(opened))))
"""


@contextmanager
def offline(home, models=()):
    """Serve the app with only these of the hub's models, and a hub that refuses to connect."""
    (cache := home / "hf" / "hub").mkdir(parents=True)
    for name in models:
        (cache / name).symlink_to(Path(HF_HUB_CACHE, name))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_HOME": str(cache.parent), "HF_HUB_CACHE": str(cache)}
        hub["HF_ENDPOINT"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with driver.serving(home, **hub) as (address, _):
            yield address


def views(app, page, sample):
    """Open each tab of a page in turn, and check that it has no error once the caller is done."""
    assert app.visit(PAGES[page].title).query["dataset"] == sample
    tabs = app.page.get_by_role("radiogroup", name="View").get_by_role("radio")
    for number in range(max(1, tabs.count())):
        if number:
            tabs.nth(number).click()
            app.settle()
        yield
        errors = app.page.get_by_test_id("stAlertContentError").all_inner_texts()
        assert not errors, app.page.url


@pytest.mark.weights
def test_after_prepare_every_default_view_of_every_sample_works(tab, tmp_path, roberta, corpora):
    environment = os.environ | {"RATIONALE_HOME": str(tmp_path)}
    command = [sys.executable, "-c", PREPARE, *SAMPLES]
    models = subprocess.check_output(command, env=environment, text=True).splitlines()[-1].split()
    scored = []
    # In use, so that no form starts a timing that nobody waits for.
    with offline(tmp_path, models) as address, Workspace(tmp_path).using_caches():
        app = tab(address)
        for sample in SAMPLES:
            app.open(f"results?dataset={sample}")  # not its default, so other pages follow it
            example = examples_for(sample)[0]
            button = app.page.get_by_role("button", name=example.query or example.text)
            for page in (each for each in PAGES if sample == SAMPLES[0] or each not in ALIKE):
                for _ in views(app, page, sample):
                    if button.count():
                        button.click()
                        shown = app.settle().page.locator(".evidence-view, .counterfactuals")
                        expect(shown).to_contain_text(example.text.split()[1])
                        expect(app.page.get_by_text("is not on this machine")).to_have_count(0)
                        scored.append(page)
    assert sorted(scored) == ["sana", "try", "try", "try"]


def test_browsing_and_the_playground_need_no_model(tab, tmp_path):
    with offline(tmp_path) as address:
        app = tab(address)
        for page, wanted in {
            "": ".evidence-view",
            "results": ".js-plotly-plot",
            "sana": ".counterfactuals",
            "losses": ".evidence-view",
        }.items():
            expect(app.open(page).page.locator(wanted).first).to_be_visible()
            expect(app.page.get_by_test_id("stAlertContentError")).to_have_count(0)
        app.sees("Supervises 2 of")
    assert not list((tmp_path / "hf" / "hub").glob("models--*"))
