"""A job's status on a cluster, with a stand-in for Slurm's commands."""

import os
from subprocess import CompletedProcess

import pytest
from submitit.core.utils import UncompletedJobError

from rationale import worker
from rationale.actions.datasets import GetDataset
from rationale.errors import RationaleError
from rationale.jobs import slurm
from rationale.jobs.queue import Queue, Status
from tests.ui.driver import control, open_page, run, text_of

CLUSTER = slurm.Cluster({"slurm_partition": "gpu"})


class Controller:
    def __init__(self):
        self.states, self.sent = {}, []

    def send(self, home, logs, jobs, cluster):
        self.sent.append(cluster)
        ids = [f"{len(self.sent)}_{n}" for n in range(len(jobs))]
        self.states |= dict.fromkeys(ids, "PENDING")
        return ids

    def ask(self, *command):
        if command[0] == "scancel" and self.states.get(command[-1]) == "PENDING":
            del self.states[command[-1]]
        listed = "".join(f"{id} {state}\n" for id, state in self.states.items())
        return CompletedProcess(command, 0, listed, "")


@pytest.fixture
def controller(monkeypatch):
    controller = Controller()
    monkeypatch.setattr(slurm, "send", controller.send)
    monkeypatch.setattr(slurm, "_ask", controller.ask)
    monkeypatch.setattr(slurm, "_states", slurm._states.__wrapped__)
    monkeypatch.setattr(Queue, "wake", lambda self: pytest.fail("A local worker was started."))
    return controller


def test_the_app_asks_slurm_for_resources_but_never_for_a_command(
    workspace, controller, no_other_process, monkeypatch
):
    monkeypatch.setattr(slurm, "is_here", lambda: True)
    app = open_page("train?dataset=planted&set.on=slurm")
    (toggle,) = (each for each in app.toggle if each.label == "Run it on Slurm")
    assert not toggle.value
    app = run(toggle.set_value(True))
    for given in ("slurm_setup=reboot", "slurm_partition=gpu;reboot"):
        app = run(control(app, "What each job needs").set_value(given))
        assert f"cannot ask Slurm for {given}" in text_of(app)
        assert "Start training" not in text_of(app)
    app = run(control(app, "What each job needs").set_value("slurm_partition=gpu"))
    run(control(app, "Start training").click())
    assert controller.sent == [CLUSTER] and not Queue(workspace).waiting()


def ending_in(error, monkeypatch):
    def perform(*arguments):
        raise error

    monkeypatch.setattr(GetDataset, "run", perform)


def test_a_requeued_job_waits_and_a_lost_one_is_resumed_on_the_cluster(
    workspace, controller, monkeypatch
):
    queue = Queue(workspace)
    (job,) = queue.submit(GetDataset(dataset="planted"), cluster=CLUSTER)
    ending_in(SystemExit(-1), monkeypatch)  # as submitit does once it has requeued the job
    with pytest.raises(SystemExit):
        worker.work_on_cluster(str(workspace.home), job.id)
    assert (job.status().state, queue.waiting()) == ("queued", [])

    job.report(Status(state="running"))  # its node failed, and Slurm itself requeued it
    assert job.status().state == "queued"
    controller.states.clear()
    assert job.status().state == "interrupted"
    assert queue.resume(job).status().state == "queued"
    assert controller.sent == [CLUSTER, CLUSTER] and not queue.waiting()


def test_a_pending_job_can_be_cancelled_from_either_side(workspace, controller):
    ours, theirs = Queue(workspace).submit(
        GetDataset(dataset="planted"), GetDataset(dataset="planted"), cluster=CLUSTER
    )
    ours.cancel()
    assert list(controller.states) == [theirs.slurm_id] and theirs.status().state == "queued"
    controller.ask("scancel", theirs.slurm_id)
    assert ours.status().state == theirs.status().state == "cancelled"


def test_the_last_time_limit_is_not_called_a_fault(workspace, controller, monkeypatch):
    (job,) = Queue(workspace).submit(GetDataset(dataset="planted"), cluster=CLUSTER)
    ending_in(UncompletedJobError("timed-out too many times"), monkeypatch)
    worker.work_on_cluster(str(workspace.home), job.id)
    assert job.status().state == "failed" and "timeout_min" in job.status().message


@pytest.fixture
def sbatch(tmp_path, monkeypatch):
    """Put a stand-in for sbatch on the PATH, and return the file that it copies its script to."""
    command, copy = tmp_path / "bin" / "sbatch", tmp_path / "sent.sh"
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\ncp "$1" "{copy}"\necho Submitted batch job 7\n')
    command.chmod(0o755)
    (command.parent / "srun").symlink_to(command)
    monkeypatch.setenv("PATH", f"{command.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(slurm, "_ask", lambda *command: None)
    return copy


def test_parameters_reach_the_script_in_the_types_that_submitit_takes(workspace, sbatch):
    parameters = {
        "slurm_setup": "module load cuda",
        "slurm_additional_parameters": "gpus=2 requeue",
        "slurm_srun_args": "--cpu-bind none",
        "mem_gb": "1.5",
    }
    (job,) = Queue(workspace).submit(
        GetDataset(dataset="planted"), cluster=slurm.Cluster(parameters)
    )
    script = sbatch.read_text()
    lines = {"module load cuda", "#SBATCH --gpus=2", "#SBATCH --requeue", "#SBATCH --mem=1536MB"}
    assert lines <= set(script.splitlines()) and " --cpu-bind none " in script
    assert job.slurm_id and job.status().state == "queued"


def test_a_submission_that_fails_leaves_no_job_queued(workspace, sbatch, monkeypatch):
    queue = Queue(workspace)
    sbatch.with_name("bin").joinpath("sbatch").write_text("#!/bin/sh\nexit 1\n")
    for parameters in ({}, {"mem_gb": "lots"}, {"slurm_partitoin": "gpu"}):
        with pytest.raises(RationaleError, match="Slurm did not take the jobs"):
            queue.submit(GetDataset(dataset="planted"), cluster=slurm.Cluster(parameters))

    def interrupted(*arguments):
        assert [job.status().state for job in queue.jobs()] == ["queued"]
        raise KeyboardInterrupt

    monkeypatch.setattr(slurm, "send", interrupted)
    with pytest.raises(KeyboardInterrupt):
        queue.submit(GetDataset(dataset="planted"), cluster=CLUSTER)
    assert not queue.jobs()


def test_a_job_whose_submission_was_killed_can_be_resumed(workspace, controller):
    queue = Queue(workspace)
    (job,) = queue.submit(GetDataset(dataset="planted"), cluster=CLUSTER)
    (job.folder / "slurm-id").unlink()
    assert job.status().state == "failed"
    assert queue.resume(job).status().state == "queued"
