"""Estimates of time come from a few timed steps."""

import subprocess
import sys

import pytest

from rationale.models.variants import VARIANTS
from rationale.models.variants.self_setting import AUTO
from rationale.operations import timing
from rationale.operations.estimate import STARTING_SECONDS, estimate
from rationale.operations.machine import Machine
from tests import tiny

HERE = Machine(device="cpu", precision="fp32", hardware="abacus", flops=1)
TRAINED = [name for name, variant in VARIANTS.items() if variant.head]


@pytest.fixture(autouse=True)
def _no_earlier_timings(monkeypatch):
    monkeypatch.setattr(timing, "_started", {})


@pytest.mark.parametrize("variant", TRAINED)
def test_every_variant_can_be_timed_and_leaves_nothing(workspace, encoders, monkeypatch, variant):
    monkeypatch.setattr(timing, "_DOCUMENTS", (1,))
    steps = timing.Training(variant, encoders["roberta"], "frozen", frozenset())
    assert min(timing.timed(workspace, steps, wait=True)) > 0
    assert not workspace.features.exists()


def test_the_estimate_is_the_words_read_at_the_timed_pace(workspace, encoders, monkeypatch):
    monkeypatch.setattr(timing, "timed", lambda workspace, steps, wait: [2.0, 3.0])
    dataset = workspace.dataset("planted")
    words = {name: sum(map(len, split.documents)) for name, split in dataset.splits.items()}
    found = estimate(workspace, dataset, tiny.recipe("mean", encoders["roberta"], epochs=5), HERE)
    assert found.encoding_seconds == 2 * sum(words.values())
    training = 5 * (3 * words["train"] + words["dev"])
    assert found.training_seconds == pytest.approx(STARTING_SECONDS + training)


def test_a_form_starts_no_download_and_does_not_disturb_a_job(workspace, encoders):
    with pytest.raises(timing.NotTimedError, match="once a-lab/absent has been downloaded"):
        timing.timed(workspace, timing.Predicting("a-lab/absent", "a-lab/absent"), wait=False)
    steps = timing.Training("mean", encoders["roberta"], "frozen", frozenset())
    with workspace.using_caches(), pytest.raises(timing.NotTimedError, match="running job"):
        timing.timed(workspace, steps, wait=False)
    assert not timing._started


def test_a_form_is_answered_at_once_and_without_torch(workspace, encoders):
    program = f"""
import sys
from rationale.operations import timing
from rationale.workspace.workspace import Workspace

workspace = Workspace({str(workspace.home)!r})
steps = timing.Training("mean", {encoders["roberta"]!r}, "finetune", frozenset())
try:
    timing.timed(workspace, steps, wait=False)
except timing.NotTimedError as reason:
    print(reason)
timing._started[steps].result()
print(min(timing.timed(workspace, steps, wait=False)) > 0, "torch" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines() == ["timing a few steps", "True False"]


def test_an_encoder_that_gives_no_surprise_is_timed_without(workspace, encoders, monkeypatch):
    monkeypatch.setattr(timing, "_DOCUMENTS", (1,))
    steps = timing.Training(AUTO.name, encoders.make("bert", ["no", "yes"]), "frozen", frozenset())
    assert min(timing.timed(workspace, steps, wait=True)) > 0
