"""Some of these start real worker processes."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from rationale import worker
from rationale.actions.datasets import GetDataset
from rationale.actions.train import Sweep, Train
from rationale.errors import RationaleError
from rationale.jobs import slurm
from rationale.jobs.queue import Queue, Status
from rationale.operations import machine
from rationale.options import filled
from rationale.training.device import memory_explained
from rationale.training.weights import read_weights
from tests import tiny


def wait(job, reached=lambda status: not status.active):
    for _ in range(3000):
        if reached(status := job.status()):
            return status
        time.sleep(0.05)
    raise AssertionError(f"The job still stands at {status}")


def sweep(workspace, over, **base):
    return filled(Sweep, base | {"over": over}).jobs(workspace)


def worker_of(workspace):
    command = ["rationale.worker", str(workspace.home)]
    children = psutil.Process().children(recursive=True)
    alive = (each for each in children if each.status() != psutil.STATUS_ZOMBIE)
    return next(each for each in alive if each.cmdline()[2:4] == command)


def test_a_killed_or_cancelled_job_resumes_to_the_same_result(workspace, encoders):
    queue, choices = Queue(workspace), {"epochs": 60, "patience": 60, "batch_size": 2}
    faulty = Train.of(tiny.recipe("mean", encoders["roberta"], layer="9"))
    first, second = queue.submit(
        Train.of(tiny.recipe("mean", encoders["roberta"], **choices)), faulty
    )
    assert wait(first, lambda status: len(status.history) >= 2 and status.seconds_left).losses
    assert second.status().state == "queued"
    worker_of(workspace).kill()
    assert wait(first).state == "interrupted"
    assert "the encoder has layers 1 to 4" in wait(second).message  # so the queue went on

    epochs, again = len(first.status().history), queue.resume(first)
    wait(again, lambda status: len(status.history) > epochs + 1)
    again.cancel()
    assert wait(again).state == "cancelled"
    assert not workspace.runs.of("planted")

    done = wait(queue.resume(again))
    assert done.losses[0][0] > epochs
    runs = (
        workspace.runs.open(done.run),
        tiny.train(workspace, "mean", encoders["roberta"], **choices),
    )
    resumed, unbroken = (read_weights(workspace.runs.weights(run)) for run in runs)
    assert all(resumed[name].equal(unbroken[name]) for name in unbroken)


def test_each_gpu_gets_a_worker_of_its_own(workspace, monkeypatch):
    started = []
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    monkeypatch.setattr(subprocess, "Popen", lambda command, env, **_: started.append(env))
    Queue(workspace).submit(Train.of(tiny.recipe("mean", "any")))
    assert [env["CUDA_VISIBLE_DEVICES"] for env in started] == machine.gpus() == ["3", "5"]


def test_no_second_worker_starts_until_the_first_has_looked_or_is_given_up(workspace, monkeypatch):
    started, queue = [], Queue(workspace)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: started.append(command))
    monkeypatch.setattr(Train, "run", lambda *_: None)
    jobs = queue.submit(Train.of(tiny.recipe("mean", "any")))
    jobs += queue.submit(Train.of(tiny.recipe("weighted", "any")))
    assert len(started) == 1
    os.utime(queue.starting_mark(0), (0, 0))
    queue.wake()
    assert len(started) == 2
    worker.work(workspace, 0)
    assert {job.status().state for job in jobs} == {"done"}
    queue.submit(Train.of(tiny.recipe("mean", "any")))
    assert len(started) == 3


def test_an_import_does_not_wait_behind_trainings(workspace):
    queue = Queue(workspace)
    training = queue.add(Train.of(tiny.recipe("mean", "any")))
    fetching = queue.add(GetDataset(dataset="planted"))
    assert (queue.waiting("0"), queue.waiting("data")) == ([training], [fetching])


@pytest.mark.parametrize(
    ("error", "message", "next_job"),
    [
        (RuntimeError("CUDA error: device-side assert triggered"), "The GPU failed", "queued"),
        (RuntimeError("CUDA error: out of memory"), "ran out of memory", "queued"),
        (RuntimeError("an illegal memory access"), "A fault in Rationale", "queued"),
        (RationaleError("No such layer."), "No such layer", "failed"),
    ],
)
def test_a_fault_leaves_the_next_job_to_a_fresh_worker(
    workspace, monkeypatch, error, message, next_job
):
    def fail(*_):
        with memory_explained():
            raise error

    monkeypatch.setattr(Train, "run", fail)
    first, second = (Queue(workspace).add(Train.of(tiny.recipe("mean", "any"))) for _ in range(2))
    assert worker.work(workspace, 0) == (1 if next_job == "queued" else 0)
    assert message in first.status().message and second.status().state == next_job


@pytest.mark.parametrize("call", ["replace", "read_bytes"])
def test_a_status_that_windows_holds_for_a_moment_is_not_lost(workspace, monkeypatch, call):
    job = Queue(workspace).add(GetDataset(dataset="planted"))
    real, refusals = getattr(Path, call), [PermissionError(13, "Access is denied")] * 2

    def held(*arguments):
        if refusals:
            raise refusals.pop()
        return real(*arguments)

    monkeypatch.setattr(Path, call, held)
    job.report(Status(state="done"))
    assert job.status().state == "done" and not refusals


def test_a_job_cancelled_while_waiting_never_starts(workspace):
    queue = Queue(workspace)
    job = queue.add(GetDataset(dataset="planted"))
    job.cancel()
    assert (job.status().state, queue.waiting()) == ("cancelled", [])


def test_resuming_a_job_that_is_stopping_does_not_advise_cancelling_it(workspace):
    queue = Queue(workspace)
    job = queue.add(GetDataset(dataset="planted"))
    job.report(Status(state="running"))
    job.cancel()
    with job.lock(), pytest.raises(RationaleError, match="It is stopping"):
        queue.resume(job)


@pytest.mark.parametrize("cluster", ["local", "slurm"])
def test_a_sweep_runs_through_submitit(workspace, encoders, cluster):
    if cluster == "slurm" and not (shutil.which("sbatch") and os.environ.get("SLURM_CONF")):
        pytest.skip("No test cluster is up. Run the tests inside scripts/with-slurm.")
    base = {"dataset": "planted", "variant": "mean", "encoder": encoders["roberta"], "epochs": 1}
    tasks = sweep(workspace, {"beta": [1, 3]}, **base)
    jobs = Queue(workspace).submit(*tasks, cluster=slurm.Cluster({"timeout_min": "5"}, cluster))
    runs = [workspace.runs.open(wait(job).run) for job in jobs]
    assert [(run.record.options["beta"], run.record.sweep) for run in runs] == [
        (1, "beta"),
        (3, "beta"),
    ]


def test_a_sweep_is_checked_whole_before_it_starts(workspace):
    base = {"dataset": "planted", "variant": "topk-rest0"}
    assert len(sweep(workspace, {"loss_k": "0.1,.1,0.2", "seed": "1,2"}, **base)) == 4
    for grid, message in (
        ({"loss_k": ["0.1", "50"]}, "loss_k cannot be 50"),
        ({"seed": range(501)}, "at most 500"),
    ):
        with pytest.raises(RationaleError, match=message):
            sweep(workspace, grid, **base)
