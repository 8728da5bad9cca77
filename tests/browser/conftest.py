import os
from contextlib import ExitStack

import pytest

from rationale.jobs.queue import Queue
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.browser import driver

VIEWPORT = {"width": 1280, "height": 720}


@pytest.fixture(scope="session")
def chromium():
    if driver.find_chromium() is None and not os.environ.get("CI"):
        pytest.skip("Browser tests need Chromium on the PATH, or its path in CHROMIUM.")
    # A test's page is gone before optimising its scripts would pay.
    with driver.chromium("--js-flags=--no-turbofan,--no-maglev", "--process-per-site") as browser:
        yield browser


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The workspace of this module's server."""
    workspace = Workspace(tmp_path_factory.mktemp("home"))
    tiny.add_planted(workspace)
    yield workspace
    for job in Queue(workspace).jobs():  # workers outlive the server
        job.cancel()


@pytest.fixture(scope="module")
def address(context, served):
    with driver.serving(served.home) as (address, _), context.new_page() as keeper:
        keeper.goto(f"{address}/_stcore/health")  # keeps alive the process that the tabs share
        yield address


@pytest.fixture(scope="module")
def context(chromium):
    """Shared, so that the browser compiles Streamlit's scripts once."""
    with chromium.new_context(viewport=VIEWPORT) as context:
        yield context


@pytest.fixture
def tab(chromium, context):
    """Opens tabs. A script error or a request to any other host fails the test."""
    apps = []
    with ExitStack() as stack:

        def open(address, **settings):
            own = settings and stack.enter_context(
                chromium.new_context(viewport=VIEWPORT, **settings)
            )
            apps.append(driver.App(stack.enter_context((own or context).new_page()), address))
            return apps[-1]

        yield open
    assert not [fault for app in apps for fault in app.faults]


@pytest.fixture
def untimed(served):
    """Keep the forms from timing a model for an estimate, as they do while a job runs."""
    with served.using_caches():
        yield


@pytest.fixture
def app(tab, address):
    return tab(address)
