"""A training that names no mode gets the one that suits the device that will run it."""

import pytest

import rationale
from rationale.errors import RationaleError
from rationale.jobs.queue import Queue
from rationale.operations import machine, training
from tests.commands import command

TRAIN = ("--dataset", "planted", "--variant", "mean")


@pytest.fixture
def modes(workspace, monkeypatch):
    """Collect the mode of each training, in place of running or queueing it."""
    found = []

    def submit(queue, *tasks, cluster=None):
        found.extend(task.recipe.mode for task in tasks)
        return []

    monkeypatch.setattr(Queue, "submit", submit)
    monkeypatch.setattr(training, "train", lambda _, recipe, *rest: found.append(recipe.mode))
    return found


def pretend(monkeypatch, device):
    here = machine.Machine(device=device, precision="fp32", hardware="", flops=1)
    monkeypatch.setattr(machine, "gpus", lambda: ["0"])
    monkeypatch.setattr(machine, "measure", lambda: here)


@pytest.mark.parametrize(
    ("device", "mode"), [("cpu", "frozen"), ("mps", "frozen"), ("cuda", "finetune")]
)
def test_python_and_the_commands_agree(workspace, modes, monkeypatch, device, mode):
    pretend(monkeypatch, device)
    rationale.train(workspace, dataset="planted", variant="mean")
    command("train", *TRAIN, "--on", "queue")
    command("sweep", *TRAIN, "--on", "queue", "--over", "seed=1")
    assert modes == [mode] * 3


def test_the_device_that_is_named_decides(workspace, modes, monkeypatch):
    pretend(monkeypatch, "cuda")
    rationale.train(workspace, dataset="planted", variant="mean", device="cpu")
    command("sweep", *TRAIN, "--on", "queue", "--over", "device=cpu,mps,cuda")
    assert modes == ["frozen", "frozen", "frozen", "finetune"]


@pytest.mark.parametrize(
    ("parameter", "login_node", "mode"),
    [
        ("gpus_per_node=1", "cpu", "finetune"),
        ("slurm_gres=gpu:a100:2", "cpu", "finetune"),
        ("slurm_additional_parameters=gpus=1", "cpu", "finetune"),
        ("gpus_per_node=0", "cuda", "frozen"),
        ("slurm_partition=gpu", "cuda", "frozen"),
    ],
)
def test_on_slurm_the_request_decides(modes, monkeypatch, parameter, login_node, mode):
    pretend(monkeypatch, login_node)
    command("train", *TRAIN, "--on", "slurm", "--slurm", parameter)
    command("sweep", *TRAIN, "--on", "slurm", "--slurm", parameter, "--over", "seed=1")
    assert modes == [mode] * 2


def test_slurms_parameters_do_not_start_a_training_on_the_login_node(modes):
    with pytest.raises(RationaleError, match="Add --on slurm"):
        command("train", *TRAIN, "--slurm", "gpus_per_node=1")
    assert not modes
