"""Time the findings for six runs on IMDB-Pos test, and on ten copies of it.

Run: python -m benchmarks.findings

Each time is of the CPU in a fresh process. It includes reading the documents and the scores, and
searching the training split for shortcuts, but not importing the libraries.
"""

import time
from dataclasses import replace
from tempfile import TemporaryDirectory

import scipy.special  # noqa: F401

from benchmarks.timing import alone
from rationale.analysis.analysed import Analysed
from rationale.reports.analysed import analysis
from rationale.workspace.run import write_run
from rationale.workspace.workspace import Workspace

VARIANTS = ("compositional", "evidence-rate", "topk-rest0", "weighted", "fresh-topk", "supervised")
IDS = [f"imdb-pos-{variant}-s1" for variant in VARIANTS]
TARGET_SECONDS = 1


def seconds(home, ids):
    workspace = Workspace(home)
    runs = tuple(map(workspace.runs.open, ids))
    began = time.process_time()
    found = analysis(Analysed(workspace.dataset(runs[0].record.dataset), "test", None, runs))
    return len(found.findings), len(found.scored.words.evidence), time.process_time() - began


def copied(source, home, times):
    """Store the dataset and the runs with each document so many times, and return the runs' ids."""

    def repeated(items):
        return [replace(each, id=f"{each.id}-{n}") for n in range(times) for each in items]

    workspace, original = Workspace(home), source.dataset("imdb-pos")
    splits = {name: repeated(original.split(name).documents) for name in ("train", "test")}
    dataset = workspace.datasets.add("copies", original.about, splits)
    same = {"dataset": dataset.name, "fingerprints": {"test": dataset.fingerprints["test"]}}
    for run in map(source.runs.open, IDS):
        record = run.record.model_copy(update={"id": f"copy-{run.id}", **same})
        with workspace.runs.adding(record.id) as folder:
            write_run(folder, record, dataset, {"test": repeated(run.predictions("test").values())})
    return [f"copy-{id}" for id in IDS]


def main():
    source = Workspace()
    source.dataset("imdb-pos")
    with TemporaryDirectory() as home:
        for place in [(source.home, IDS), (home, copied(source, home, 10))]:
            (findings, words, taken), memory = alone(seconds, *place)
            print(f"{words:,} words: {findings} findings in {taken:.2f} s, with {memory:.1f} GB")
    print(f"Target: under {TARGET_SECONDS} s, and ten times that for ten times the words")


if __name__ == "__main__":
    main()
