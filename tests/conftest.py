import gc
import os
import platform
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

from rationale.models.encoders.reading import ROBERTA
from rationale.workspace.workspace import Workspace
from tests import tiny

# The workers share the machine, and so do the processes that they start.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# The automatic precision is then fp32 on every CPU, here and in each process that a test starts.
if platform.machine() in ("x86_64", "AMD64"):
    os.environ["ATEN_CPU_CAPABILITY"] = "avx2"

# At Python's own threshold, the collector walks through all of torch's objects again and again.
gc.set_threshold(100_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Give one worker all tests of a file, and one all that need corpora, which it builds once."""
    for item in items:
        group = "corpora" if item.get_closest_marker("corpora") else str(item.path)
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """Syncing shows only after a power cut. Servers and workers that the tests start still sync."""
    with patch("os.fsync", lambda descriptor: None):
        yield


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Folders of tiny random encoders, built when a test first asks for one."""
    return tiny.Encoders(tmp_path_factory.mktemp("encoders"))


@pytest.fixture(scope="session")
def planted_home(tmp_path_factory):
    """A workspace's folder with only the dataset `planted`. To copy it is quicker than to add."""
    tiny.add_planted(Workspace(home := tmp_path_factory.mktemp("planted")))
    return home


@pytest.fixture
def workspace(tmp_path, monkeypatch, planted_home):
    """An empty workspace, which the commands use too, with the dataset `planted` in it."""
    home = shutil.copytree(planted_home, tmp_path / "home", dirs_exist_ok=True)
    monkeypatch.setenv("RATIONALE_HOME", str(home))
    return Workspace()


@pytest.fixture(autouse=True)
def _writable(monkeypatch):
    monkeypatch.delenv("RATIONALE_READ_ONLY", raising=False)


@pytest.fixture
def no_other_process(monkeypatch):
    """Jobs stay in the queue, and forms time nothing."""
    monkeypatch.setattr("rationale.jobs.queue.Queue.wake", lambda self: None)
    monkeypatch.setattr("rationale.ui.runs.form.show_estimate", lambda estimate: None)


@pytest.fixture(params=["fp32", "bf16"])
def precision(request, monkeypatch):
    """Each precision in turn as the fastest, so that this machine's CPU does not decide."""
    monkeypatch.setattr("rationale.training.device._fastest_precision", lambda type: request.param)
    return request.param


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """A workspace that builds the real corpora."""
    if not Path(os.environ.get("RATIONALE_CORPORA", ""), "fce_v2.1.bea19.tar.gz").is_file():
        pytest.skip("The corpora may not be passed on. Set RATIONALE_CORPORA to their folder.")
    return Workspace(tmp_path_factory.mktemp("corpora"))


@pytest.fixture(scope="session")
def roberta():
    from rationale.errors import RationaleError
    from rationale.models.encoders.pretrained import load_encoder

    try:
        load_encoder(ROBERTA)
    except RationaleError:
        if os.environ.get("CI"):
            raise
        pytest.skip("RoBERTa's weights are not on this machine, and the hub cannot be reached.")
    return ROBERTA
