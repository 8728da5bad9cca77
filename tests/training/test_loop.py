from dataclasses import replace
from functools import partial

import pytest
import torch

from rationale.errors import RationaleError
from rationale.models.encoders.pretrained import load_encoder
from rationale.models.settings import MODES
from rationale.operations import applying
from rationale.training import device, loop
from rationale.training.observer import Observer
from rationale.training.runners import make_runner
from rationale.training.weights import read_weights
from tests import tiny


def weights(workspace, run):
    return torch.cat(
        [each.flatten() for each in read_weights(workspace.runs.weights(run)).values()]
    )


def own_runs(workspace):
    return list((workspace.home / "runs").glob("*"))


@pytest.mark.parametrize(
    ("variant", "mode", "first_step"),
    [*(("mean", mode, 2.25) for mode in MODES), ("evidence-rate-guided", "frozen", 2 + 1 / 60)],
)
def test_an_interrupted_training_resumes_to_the_same_result(
    workspace, encoders, variant, mode, first_step
):
    choices = {"mode": mode, "epochs": 4, "learning_rate": 1e-3}
    steps = []

    def interrupt(epochs_done, loss):
        if epochs_done > 2.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tiny.train(workspace, variant, encoders["roberta"], Observer(step=interrupt), **choices)
    assert not own_runs(workspace)
    counting = Observer(step=lambda epochs_done, loss: steps.append(epochs_done))
    resumed = tiny.train(workspace, variant, encoders["roberta"], counting, **choices)
    unbroken = tiny.train(workspace, variant, encoders["roberta"], **choices)
    assert steps[0] == first_step
    assert weights(workspace, resumed).equal(weights(workspace, unbroken))
    assert [e.dev_loss for e in resumed.record.history] == [
        e.dev_loss for e in unbroken.record.history
    ]
    assert not list(workspace.unfinished.iterdir())


@pytest.mark.parametrize(("min_epochs", "trained"), [(0, 4), (6, 6)])
def test_it_stops_early_and_keeps_the_best_epoch(
    workspace, encoders, monkeypatch, min_epochs, trained
):
    losses, assess, seen = iter([3, 1, 2, 2, 2, 2, 0]), loop._assess, []
    monkeypatch.setattr(loop, "_assess", lambda *a: replace(assess(*a), dev_loss=next(losses)))
    observer = Observer(epoch=lambda history, system: seen.append(system.head.score.weight.clone()))
    choices = {"epochs": 7, "patience": 2, "min_epochs": min_epochs}
    run = tiny.train(workspace, "mean", encoders["roberta"], observer, **choices)
    assert (len(run.record.history), run.record.best_epoch) == (trained, 2)
    assert read_weights(workspace.runs.weights(run))["head.score.weight"].equal(seen[1])


def test_early_stopping_can_watch_document_f1_with_the_loss_to_break_ties(
    workspace, encoders, monkeypatch
):
    seen, assess = (
        iter([(0.5, 1), (0.9, 3), (0.9, 2), (0.8, 0.5), (0.7, 0.4), (1, 0)]),
        loop._assess,
    )

    def given(*arguments):
        f1, loss = next(seen)
        return replace(assess(*arguments), dev_document_f1=f1, dev_loss=loss)

    monkeypatch.setattr(loop, "_assess", given)
    choices = {"epochs": 6, "patience": 2, "best_epoch_by": "document-f1"}
    record = tiny.train(workspace, "mean", encoders["roberta"], **choices).record
    assert (len(record.history), record.best_epoch) == (5, 3)


@pytest.mark.parametrize(("variant", "first_step"), [("mean", 1.25), ("supervised", 0.25)])
def test_a_correction_keeps_the_saved_epochs_unless_the_variant_reads_evidence(
    workspace, encoders, variant, first_step
):
    def interrupt(history, network):
        raise KeyboardInterrupt

    splits, steps = tiny.planted(), []
    recipe = tiny.recipe(variant, encoders["roberta"])

    def train(observer):
        runner = make_runner(recipe, device.Device("cpu", "fp32"), workspace.features)
        runner.train(splits, observer, workspace.home / runner.identity(splits))

    with pytest.raises(KeyboardInterrupt):
        train(Observer(epoch=interrupt))
    splits["train"][0] = replace(splits["train"][0], corrected=~splits["train"][0].evidence)
    train(Observer(step=lambda epochs_done, loss: steps.append(epochs_done)))
    assert steps[0] == first_step


def test_a_gpus_peak_memory_leaves_out_earlier_runs(workspace, encoders, monkeypatch):
    """An earlier run peaked at 9 GB and still holds 2 GB. This one adds 1 MB to its weights."""
    gpu = {"peak": 9 * 10**9}
    runner = make_runner(
        tiny.recipe("mean", encoders["roberta"]), device.Device("cpu", "fp32"), workspace.features
    )
    own = sum(each.nbytes for each in runner.network.state_dict().values())
    held = 2 * 10**9 + own
    monkeypatch.setattr(torch.cuda, "reset_peak_memory_stats", lambda: gpu.update(peak=held))
    monkeypatch.setattr(torch.cuda, "max_memory_allocated", lambda: gpu["peak"])
    for name in ("restart_peak", "memory"):
        on_gpu = partial(getattr(device.Device, name), device.Device("cuda", "fp32"))
        monkeypatch.setattr(device.Device, name, staticmethod(on_gpu))
    working = Observer(step=lambda *_: gpu.update(peak=max(gpu["peak"], held + 10**6)))
    assert runner.train(tiny.planted(), working).costs.peak_memory_bytes == own + 10**6


def test_the_rate_warms_up_and_then_falls():
    assert [loop._schedule(step, 6, 0.3) for step in range(6)] == [0.5, 1, 1, 0.75, 0.5, 0.25]


def test_accumulating_gradients_equals_one_large_pass(workspace, encoders):
    small, large = (
        tiny.train(workspace, "topk-rest0", encoders["roberta"], words_per_pass=size, dropout=0)
        for size in (1, 10_000)
    )
    assert torch.allclose(weights(workspace, small), weights(workspace, large), atol=1e-4)


@pytest.mark.parametrize("kind", ["roberta", "longformer", "big_bird", "modernbert"])
def test_fine_tuning_with_checkpointing_moves_the_encoder(workspace, encoders, kind):
    choices = {"mode": "finetune", "epochs": 1, "gradient_checkpointing": True}
    run = tiny.train(workspace, "weighted", encoders[kind], **choices)
    trained = read_weights(workspace.runs.weights(run))
    name, before = next(load_encoder(encoders[kind]).named_parameters())
    assert not trained[f"encoder.{name}"].equal(before)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("variant", ["fresh-topk", "evidence-rate"])
def test_bf16_gives_nearly_what_fp32_gives(workspace, encoders, mode, variant):
    low, full = (
        tiny.train(
            workspace, variant, encoders["roberta"], mode=mode, epochs=1, precision=precision
        )
        for precision in ("bf16", "fp32")
    )
    assert low.record.costs.precision == "bf16"
    first, second = (run.predictions("dev")["dev-1"].scores for run in (low, full))
    assert first == pytest.approx(second, abs=0.08) and not (first == second).all()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", tiny.KINDS)
def test_every_kind_of_encoder_trains_when_bf16_is_asked_for(workspace, encoders, kind, mode):
    run = tiny.train(workspace, "fresh-topk", encoders[kind], mode=mode, epochs=1, precision="bf16")
    expected = "fp32" if (kind, mode) == ("big_bird", "finetune") else "bf16"
    assert run.record.costs.precision == expected


@pytest.mark.parametrize(("asked", "used"), [("fp32", "fp32"), ("auto", "bf16")])
def test_a_run_that_asked_for_fp32_is_applied_in_it(workspace, encoders, monkeypatch, asked, used):
    monkeypatch.setattr(device, "_fastest_precision", lambda type: "bf16")
    run = tiny.train(workspace, "weighted", encoders["roberta"], epochs=1, precision=asked)
    assert applying.apply(workspace, run, "planted").record.costs.precision == used


@pytest.mark.parametrize(
    ("flags", "allowed", "expected"),
    [
        ("avx2 fma", "AVX512", "fp32"),
        ("avx2 avx512_bf16", "AVX512", "bf16"),
        ("avx2 avx512_bf16", "AVX2", "fp32"),
    ],
)
def test_a_cpu_gets_bf16_only_if_it_may_use_the_instructions(monkeypatch, flags, allowed, expected):
    monkeypatch.setattr(device, "_cpu_field", lambda name: flags)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: allowed)
    assert device.Device.choose("cpu").precision == expected


def test_this_machines_cpu_does_not_decide_the_precision_of_the_tests():
    assert device.Device.choose("cpu").precision == "fp32"


def test_a_time_limit_ends_the_epoch_and_claims_no_epoch_time(workspace, encoders):
    run = tiny.train(workspace, "mean", encoders["roberta"], max_minutes=1e-9)
    assert [epoch.share for epoch in run.record.history] == [0.25]
    assert run.record.costs.seconds_per_epoch is None


def test_the_epochs_before_a_time_limit_give_the_epoch_time(workspace, encoders, monkeypatch):
    checks = iter([False] * 6)  # before the first epoch, after its four steps, before the second
    monkeypatch.setattr(loop, "_out_of_time", lambda seconds, settings: next(checks, True))
    record = tiny.train(workspace, "mean", encoders["roberta"]).record
    assert [epoch.share for epoch in record.history] == [1, 0.25]
    assert record.costs.seconds_per_epoch == record.history[0].seconds


def test_running_out_of_memory_gives_advice_and_no_run(workspace, encoders):
    greedy = Observer(step=lambda *_: torch.empty(1 << 60, dtype=torch.uint8))
    with pytest.raises(RationaleError, match=r"out of memory.*gradient_checkpointing"):
        tiny.train(workspace, "mean", encoders["roberta"], greedy)
    assert not own_runs(workspace)


@pytest.mark.parametrize("split", ["train", "dev"])
def test_an_empty_split_is_named(workspace, encoders, split):
    tiny.add_planted(workspace, "thin", tiny.planted() | {split: []})
    with pytest.raises(RationaleError, match=f"The {split} split of thin has no documents"):
        tiny.train(workspace, "mean", encoders["roberta"], dataset="thin")
