"""A frozen Compositional run on BEA 2019, from the start of Python to the stored run.

Run: python -m benchmarks.frozen_run [FOLDER …]

Each folder is another checkout, such as an earlier release; the checkouts take turns. They share
the workspace's feature cache. A first run of each fills it if need be, and is not timed.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing import timed
from rationale.locations import ROOT
from rationale.workspace.workspace import Workspace

LINE = "train --dataset bea2019 --variant compositional --mode frozen --set device=cpu"
TURNS = 3


def train(checkout, home):
    settings = os.environ | {"PYTHONPATH": str(checkout), "RATIONALE_HOME": str(home)}
    command = [sys.executable, "-m", "rationale", *LINE.split()]
    subprocess.run(command, cwd=checkout, env=settings, check=True, capture_output=True)


if __name__ == "__main__":
    features, runs = Workspace().features, {}
    features.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        for number, checkout in enumerate([ROOT, *map(Path, sys.argv[1:])]):
            (home := Path(folder, str(number))).mkdir()
            (home / features.name).symlink_to(features)
            runs[checkout] = partial(train, checkout.resolve(), home)
            runs[checkout]()
        turns = [[timed(run) for run in runs.values()] for _ in range(TURNS)]
    for checkout, seconds in zip(runs, zip(*turns, strict=True), strict=True):
        print(f"{checkout}: {median(seconds):.1f} s, the median of {TURNS} (target 30, aim 15)")
