"""The jobs that earlier releases queued. The release that wrote format 2 wrote these orders."""

import json
from pathlib import Path

from rationale import worker
from rationale.actions.catalogue import action_of
from rationale.jobs.queue import Queue

ORDERS = Path(__file__).with_name("orders-of-format-2.jsonl").read_text("utf-8").splitlines()
MEANT = {
    "train": {"dataset": "planted", "variant": "random", "sweep": "seed"},
    "apply": {"run_id": "a-run", "dataset": "planted", "positive": "up"},
    "load": {"source": "org/model", "dataset": "planted"},
    "data get": {"dataset": "planted"},
    "prepare": {"dataset": "planted"},
    "data import": {"name": "mine", "evidence_labels": ("cue",), "replace": True},
    "explain": {
        "model": "a-run",
        "method": ("lime",),
        "options": {"samples": "10", "sample_size": "5"},
    },
    "faithfulness": {"run_id": "a-run", "sample": 7},
    "fresh": {"run_id": "a-run", "top_k": 0.3, "variant": "random"},
    "ask": {"model": "small", "prompt": "Quote {text}", "options": {"samples": "2"}, "yes": True},
}


def jobs_of(workspace, orders):
    for number, order in enumerate(orders):
        (folder := workspace.jobs / f"{number:02}").mkdir(parents=True)
        (folder / "order.json").write_text(order)
    return Queue(workspace).jobs()


def test_every_kind_of_job_of_format_2_means_what_it_did(workspace):
    actions = [action_of(job.order.task) for job in jobs_of(workspace, ORDERS)]
    assert [each.command for each in actions] == list(MEANT)
    for action, meant in zip(actions, MEANT.values(), strict=True):
        assert {name: getattr(action, name) for name in meant} == meant


def test_a_training_of_format_1_is_carried_out(workspace):
    task = json.loads(ORDERS[0])["task"]
    orders = [json.dumps({"format": 1, "task": task, "on_cluster": on}) for on in (False, True)]
    here, on_cluster = jobs_of(workspace, orders)
    assert (here.title, here.order.cluster, on_cluster.order.cluster.kind) == (
        "Train",
        None,
        "slurm",
    )
    worker.perform(workspace, here)
    assert workspace.runs.open(here.status().run).record.seed == 4
