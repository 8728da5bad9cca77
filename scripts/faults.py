"""Kill work at random moments, and check what is left. Run: python -m scripts.faults [KILLS] [SEED]

Encoding, training and importing run as queued jobs. Each victim is a fork of this process, so
that the kills land in the work and not in Python's imports.
"""

import json
import multiprocessing
import os
import random
import shutil
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from rationale import worker
from rationale.actions.import_dataset import ImportDataset
from rationale.actions.train import Train
from rationale.jobs.queue import Queue
from rationale.training.observer import Observer
from rationale.training.weights import read_weights
from rationale.workspace.workspace import Workspace
from tests import tiny

KINDS = ("encoding", "training", "importing", "notes")
DOCUMENTS = 1500
FORK = multiprocessing.get_context("fork")


class Trial:
    def __init__(self, folder, seed):
        self.workspace, self.draw = Workspace(folder / "home"), random.Random(seed)
        self.queue, self.names = Queue(self.workspace), (f"imported-{n}" for n in count())
        self.encoder, self.file = tiny.Encoders(folder)["roberta"], folder / "data.jsonl"
        row = {"tokens": tiny.FILLER * 4, "token_labels": [0, 1] * 2 * len(tiny.FILLER)}
        self.file.write_text(
            "".join(json.dumps(row | {"label": n % 2}) + "\n" for n in range(DOCUMENTS))
        )
        tiny.add_planted(self.workspace)
        self.saved_notes = FORK.Value("i", 0, lock=False)
        self.seconds, self.weights = {}, {}
        for kind in KINDS[:3] * 2:  # the first time includes imports
            task, began = self.task(kind), time.perf_counter()
            run = task.run(self.workspace, Observer())
            self.seconds[kind] = time.perf_counter() - began
            if kind != "importing":
                self.weights[kind] = read_weights(self.workspace.runs.weights(run))

    def task(self, kind):
        if kind == "importing":
            return ImportDataset(source=str(self.file), name=next(self.names))
        if kind == "encoding":
            shutil.rmtree(self.workspace.features, ignore_errors=True)
            return Train.of(tiny.recipe("roberta", self.encoder, epochs=1))
        return Train.of(tiny.recipe("soft-task-sana", self.encoder, epochs=8, patience=8))

    def perform(self, job):
        with job.lock():
            worker.perform(self.workspace, job)

    def write_notes(self):
        while True:
            self.workspace.notes.add(scene="{}", link={}, remark="x" * 9000, tag="", starred=False)
            self.saved_notes.value += 1

    def kill(self, work, seconds, *arguments):
        victim = FORK.Process(target=work, args=arguments)
        victim.start()
        time.sleep(self.draw.uniform(0, seconds))
        victim.kill()
        victim.join()

    def strike(self, kind):
        """Gives the state in which the kill left the work."""
        before = self.finished()
        if kind == "notes":
            self.kill(self.write_notes, 0.2)
            assert before <= self.finished()
            return "interrupted"
        job = self.queue.add(self.task(kind))
        self.kill(self.perform, 1.1 * self.seconds[kind], job)
        state, task = job.status().state, job.order.task
        assert state in ("queued", "interrupted", "done"), job.status()
        assert before <= self.finished()
        if kind == "importing" and task.get("name") in self.workspace.datasets:
            return state
        if state != "done":
            job = self.queue.resume(job) if state == "interrupted" else job
            self.perform(job)
        assert job.status().state == "done", job.status()
        if run := job.status().run:
            weights = read_weights(self.workspace.runs.weights(self.workspace.runs.open(run)))
            assert all(each.equal(self.weights[kind][name]) for name, each in weights.items())
        return state

    def finished(self):
        """Open everything that is listed, to its last record."""
        workspace, listing = self.workspace, self.workspace.runs.scan()
        assert not listing.problems, listing.problems
        runs = [run for run in listing.runs if not run.shipped]
        for run in runs:
            assert run.evaluate(workspace.dataset("planted"), "test") == run.metrics("test")
        imported = [name for name in workspace.datasets.names() if name.startswith("imported")]
        for splits in (workspace.dataset(name).splits.values() for name in imported):
            assert sum(map(len, splits)) == DOCUMENTS and all(len(each[-1]) for each in splits)
        notes = workspace.notes.all()
        assert len(notes) >= self.saved_notes.value and all(
            len(each.remark) == 9000 for each in notes
        )
        return {*(run.id for run in runs), *imported, *(note.id for note in notes)}


def main(kills=50, seed=0):
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    torch.set_num_threads(1)  # thread pools do not survive a fork
    with TemporaryDirectory() as folder:
        trial = Trial(Path(folder), seed)
        with trial.queue.slot_lock(0):  # so that resuming starts no worker beside this script
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
            kinds = [KINDS[number % len(KINDS)] for number in range(kills)]
            states = Counter((kind, trial.strike(kind)) for kind in kinds)
    for (kind, state), number in sorted(states.items()):
        print(f"{kind}, {state}: {number}")
    print(
        f"{kills} kills: nothing was lost or half-written, and every job resumed to the same end."
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
