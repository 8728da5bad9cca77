"""A training outlasts a lack of memory, and saves by the clock."""

from dataclasses import replace

import pytest
import torch

from rationale.errors import RationaleError
from rationale.training import state
from rationale.training.device import Device, lacks_memory, memory_explained
from rationale.training.encoder_networks import FinetunedNetwork, FrozenNetwork
from rationale.training.observer import Observer
from rationale.training.runners import make_runner
from tests import tiny

SPLITS = {"train": tiny.planted()["train"][:16], "dev": tiny.planted()["dev"][:4]}


@pytest.fixture
def runner_for(encoders, tmp_path):
    def make(mode="frozen", **options):
        recipe = tiny.recipe("mean", encoders["roberta"], mode=mode, max_words=20, **options)
        return make_runner(recipe, Device("cpu", "fp32"), tmp_path / "features")

    return make


def flat(result):
    return torch.cat([each.flatten() for each in result.weights.values()])


def watched(monkeypatch, kind, fits):
    """Return a list of the training passes' sizes. Any pass that `fits` refuses lacks memory."""
    forward, sizes = kind.forward, []

    def cramped(network, examples):
        if not fits(network, examples):
            raise RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling cublasCreate")
        if network.training:
            sizes.append(len(examples))
        return forward(network, examples)

    monkeypatch.setattr(kind, "forward", cramped)
    return sizes


@pytest.mark.parametrize(
    ("message", "lacks"),
    [
        ("CUDA out of memory. Tried to allocate 2.00 GiB", True),
        ("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`", True),
        ("cuDNN error: CUDNN_STATUS_ALLOC_FAILED", True),
        ("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED", True),
        ("MPS backend out of memory (MPS allocated: 17.9 GB)", True),
        ("Invalid buffer size: 12.00 GB", True),
        ("DefaultCPUAllocator: can't allocate memory", True),
        ("CUDA error: an illegal memory access was encountered", False),
    ],
)
def test_each_librarys_wording_is_known(message, lacks):
    assert lacks_memory(RuntimeError(message)) == lacks


def test_smaller_passes_change_no_result(runner_for, monkeypatch):
    roomy, notices = runner_for(dropout=0).train(SPLITS, Observer()), []
    sizes = watched(monkeypatch, FrozenNetwork, lambda _, examples: len(examples) <= 2)
    cramped = runner_for(dropout=0).train(SPLITS, Observer(notice=notices.append))
    assert max(sizes) == 2 and torch.allclose(flat(cramped), flat(roomy), atol=1e-4)
    for first, second in zip(cramped.predictions["dev"], roomy.predictions["dev"], strict=True):
        assert first.id == second.id and first.scores == pytest.approx(second.scores, abs=1e-4)
    (notice,) = notices
    assert "Each step still learns from 8 documents" in notice


def test_passes_grow_back_once_memory_is_free(runner_for, monkeypatch):
    answers = iter([False])
    sizes = watched(monkeypatch, FrozenNetwork, lambda *_: next(answers, True))
    runner_for(epochs=10, patience=10).train(SPLITS, Observer())
    assert (sizes[0], sizes[-1]) == (4, 8)


def test_a_gpus_free_memory_bounds_a_pass(runner_for, monkeypatch):
    network = runner_for("finetune").network
    network.device = replace(network.device, type="cuda")
    found = []
    for free in (0, 10**7, 10**8):
        monkeypatch.setattr(Device, "free_memory", lambda _, free=free: free)
        found.append(network.most_words())
    assert 1 == found[0] < found[1] < found[2] / 9


def test_one_document_too_long_turns_checkpointing_on(runner_for, monkeypatch):
    notices, runner = [], runner_for("finetune", epochs=1, train_size=2)
    watched(
        monkeypatch, FinetunedNetwork, lambda *_: runner.encoder.model.is_gradient_checkpointing
    )
    runner.train(SPLITS, Observer(notice=notices.append))
    assert "gradient_checkpointing is on" in notices[-1]

    watched(monkeypatch, FinetunedNetwork, lambda *_: False)
    with pytest.raises(RationaleError, match="ran out of memory"), memory_explained():
        runner_for("finetune").train(SPLITS, Observer())


@pytest.mark.parametrize("seconds", [0, 3600])
def test_a_large_state_is_saved_by_the_clock(runner_for, monkeypatch, tmp_path, seconds):
    """Stopped after step 1 or 5 of 8, it goes on there if a save was due, and else starts anew."""
    monkeypatch.setattr(state, "_QUICK_TO_SAVE", 0)
    monkeypatch.setattr(state, "_SECONDS_BETWEEN_SAVES", seconds)
    unbroken = runner_for(batch_size=4).train(SPLITS, Observer())
    for stop in (0.25, 1.25):

        def interrupt(epochs_done, loss, stop=stop):
            if epochs_done == stop:
                raise KeyboardInterrupt

        path, steps = tmp_path / str(stop), []
        with pytest.raises(KeyboardInterrupt):
            runner_for(batch_size=4).train(SPLITS, Observer(step=interrupt), path)
        counting = Observer(step=lambda epochs_done, loss, steps=steps: steps.append(epochs_done))
        resumed = runner_for(batch_size=4).train(SPLITS, counting, path)
        assert steps[0] == (0.25 if seconds else stop + 0.25)
        assert flat(resumed).equal(flat(unbroken))
        assert resumed.history[-1].train_loss == unbroken.history[-1].train_loss
