"""From the start of a first training on 1,200 IMDB reviews to its first look, and the cache's size.

Run: python -m benchmarks.first_look

The workspace is new, but the encoder is already downloaded. The training is stopped at the look.
"""

import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from os import environ
from tempfile import TemporaryDirectory

from rationale.operations import disk_use
from rationale.workspace.workspace import Workspace

LINE = "train --dataset imdb-pos --variant evidence-rate-auto --mode frozen --set device=cpu"


def seconds_to_first_look(workspace):
    command, start = [sys.executable, "-m", "rationale", *LINE.split()], time.monotonic()
    settings = environ | {"RATIONALE_HOME": str(workspace.home)}
    with subprocess.Popen(command, env=settings, stderr=subprocess.PIPE, text=True) as training:
        for line in training.stderr:
            print(f"{time.monotonic() - start:5.1f} s  {line}", end="")
            if workspace.first_looks.all():
                seconds = time.monotonic() - start
                training.send_signal(signal.SIGINT)
                return seconds
    sys.exit("The training ended without a first look.")


def cached_words(workspace):
    (index,) = workspace.features.glob("*/index.sqlite")
    with closing(sqlite3.connect(index)) as database:
        counts = "SELECT sum(size) / 4 FROM arrays WHERE name = 'subword_counts'"  # an int32 a word
        return database.execute(counts).fetchone()[0]


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        workspace = Workspace(home)
        train = workspace.dataset("imdb-pos").split("train")
        print(f"{len(train):,} training reviews of {sum(map(len, train)):,} words")
        print(f"To a first look: {seconds_to_first_look(workspace):.1f} s (target 90, aim 30)")
        sizes = {each.title: each.bytes for each in disk_use.disk_use(workspace)}
        a_word = sizes["Encoded features"] / cached_words(workspace) / 1000
        print(f"The cache: {a_word:.2f} kB a word (target 1.7, aim 0.8)")
