"""Large files, many runs and a class. Run: python -m benchmarks.scale [importing] [runs] [class]"""

import csv
import json
import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.app import ANSWER, opened, sample_words
from benchmarks.timing import alone, run_chosen, timed
from rationale import cli
from rationale.actions.train import Train
from rationale.jobs.queue import Queue
from rationale.models.recipe import Recipe
from rationale.workspace.workspace import Workspace
from tests.browser import driver

WORDS_PER_DOCUMENT = 200
VOCABULARY = 100_000
VIEWERS, TURNS, READING_SECONDS = 30, 8, (2, 8)


def _write(path, count):
    """The sample's words, then made-up ones, drawn by Zipf's law as in real text."""
    draw = np.random.default_rng(0)
    real = list(dict.fromkeys(filter(str.isalpha, sample_words(30_000))))
    made_up = draw.choice(list("aeinorstl"), (VOCABULARY - len(real), 8)).tolist()
    words = np.array(real + list(map("".join, made_up)), object)
    weights = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    weights /= weights[-1]
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        if path.suffix == ".csv":
            table.writerow(["text", "label", "evidence"])
        for number in range(count):
            drawn = words[np.searchsorted(weights, draw.random((WORDS_PER_DOCUMENT // 20, 19)))]
            sentences = [[*each, "."] for each in drawn.tolist()]
            if path.suffix == ".csv":
                text = " ".join(" ".join(each[:-1]) + "." for each in sentences)
                table.writerow([text, number % 2, "10-40; 300-350"])
            else:
                marks = [[int(5 <= n < 7) for n in range(20)]] * len(sentences)
                file.write(
                    json.dumps(
                        {"document_label": number % 2, "tokens": sentences, "token_labels": marks}
                    )
                    + "\n"
                )


def _import(home, path, name):
    os.environ["RATIONALE_HOME"] = home
    line = ["data", "import", str(path), "--name", name, "--split", "dev", "--json"]
    line += ["--evidence-form", "spans"] if path.suffix == ".csv" else []  # its offsets cut words
    return timed(lambda: cli.app(line, standalone_mode=False))


def importing():
    with TemporaryDirectory() as home:
        for suffix, count in ((".csv", 25_000), (".jsonl", 100_000), (".csv", 100_000)):
            _write(path := Path(home, f"data{suffix}"), count)
            seconds, memory = alone(_import, home, path, name := f"{suffix[1:]}-{count}")
            print(
                f"{suffix}, {count:,} documents of {WORDS_PER_DOCUMENT} words: {seconds:.0f} s, "
                f"{memory:.2f} GB",
                flush=True,
            )
        with driver.chromium() as browser, driver.serving(home) as (address, _):
            app = opened(browser, address, f"?dataset={name}")
            times = [app.page.get_by_role("button", name="Next").evaluate(ANSWER) for _ in range(8)]
        print(
            f"Compare, to the next document: median {median(times):.2f} s, at most "
            f"{max(times):.2f} s"
        )


def runs():
    """500 runs of the user's own on one dataset, as 100 settings of five seeds."""
    with TemporaryDirectory() as home:
        workspace = Workspace(home)
        source = workspace.runs.open("sample-essays-compositional-s1")
        for number in range(500):
            folder = shutil.copytree(source.folder, workspace.home / "runs" / f"copy-{number}")
            options = source.record.options | {"beta": number // 5 / 10}
            spec = source.record.spec.model_copy(update={"seed": number % 5, "options": options})
            record = source.record.model_copy(update={"id": folder.name, "spec": spec})
            record.write(folder / "run.json")
        with driver.chromium() as browser, driver.serving(home) as (address, _):
            app = opened(browser, address, "notes?dataset=sample-essays")
            app.visit("Datasets")
            for visit in ("first", "later"):
                times = {}
                for title in ("Compare", "Analyse", "Results", "SANA", "Try a text", "Runs"):
                    times[title] = app.page.get_by_role("link", name=title, exact=True).evaluate(
                        ANSWER
                    )
                    app.settle()
                print(
                    f"{visit}:",
                    ", ".join(f"{title} {seconds:.2f} s" for title, seconds in times.items()),
                )


def _ask(socket, query):
    """What a browser does for a new document. Gives the seconds until the page is whole."""
    request, began = BackMsg(), time.perf_counter()
    request.rerun_script.query_string = query
    socket.send(request.SerializeToString())
    drawn = set()
    while not (message := ForwardMsg.FromString(socket.recv(60))).HasField("script_finished"):
        drawn.add(message.delta.new_element.WhichOneof("type"))
    assert "bidi_component" in drawn and not drawn & {"exception", "alert"}, drawn
    return time.perf_counter() - began


def classroom():
    """The viewers speak the browser's protocol, since 30 browsers would need 30 machines."""
    with TemporaryDirectory() as home, ThreadPoolExecutor(VIEWERS) as pool:
        workspace = Workspace(home)
        ids = workspace.dataset("imdb-pos").split("test").ids
        options = {"epochs": 1000, "max_words": 100}
        (job,) = Queue(workspace).submit(
            Train.of(Recipe.make(dataset="imdb-pos", variant="bigru", options=options))
        )
        try:
            with driver.serving(home, RATIONALE_READ_ONLY="1") as (address, server):
                while job.status().stage != "Training" and job.status().active:
                    time.sleep(0.5)
                _teach(pool, address, psutil.Process(server.pid), ids)
            assert job.status().state == "running"
        finally:
            job.cancel()
            while job.status().active:
                time.sleep(0.2)


def _teach(pool, address, server, ids):
    def query(draw):
        return f"dataset=imdb-pos&split=test&doc={draw.choice(ids)}"

    def browse(socket, draw):
        times = []
        for _ in range(TURNS):
            time.sleep(draw.uniform(*READING_SECONDS))
            times.append(_ask(socket, query(draw)))
        return times

    stream = address.replace("http", "ws") + "/_stcore/stream"
    draws = [random.Random(seed) for seed in range(VIEWERS)]
    settings = {"subprotocols": ["streamlit"], "max_size": None, "compression": None}
    with ExitStack() as stack:
        sockets = [stack.enter_context(connect(stream, **settings)) for _ in draws]
        _ask(sockets[0], query(draws[0]))
        alone_bytes = server.memory_info().rss
        times = np.concatenate(list(pool.map(browse, sockets, draws)))
        together = list(pool.map(_ask, sockets, map(query, draws)))
        grown = server.memory_info().rss - alone_bytes
    print(
        f"{len(times)} documents, no errors: median {np.median(times):.2f} s, p95 "
        f"{np.quantile(times, 0.95):.2f} s"
    )
    print(f"All {VIEWERS} at the same instant: the last after {max(together):.2f} s")
    print(
        f"Memory: {alone_bytes / 1e6:.0f} MB with one viewer, and {grown / 1e6:.0f} MB more with "
        f"all"
    )


if __name__ == "__main__":
    run_chosen({"importing": importing, "runs": runs, "class": classroom})
