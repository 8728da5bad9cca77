import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rationale.cli import main
from rationale.locations import ROOT
from tests import tiny


@pytest.fixture
def rationale(workspace, monkeypatch, capsys):
    """Run a command. Gives its JSON, or its message if it fails."""

    def run(line, *more):
        monkeypatch.setattr(sys, "argv", ["rationale", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr().out
        return ended.value.code or (json.loads(printed) if "--json" in line else printed)

    return run


def test_from_training_to_exports(rationale, encoders, tmp_path):
    run = rationale(
        "train --dataset planted --variant mean --epochs 1 --json --encoder", encoders["bert"]
    )
    keys = ["id", "dataset", "variant", "encoder", "mode", "seed", "uses_word_labels"]
    assert list(run) == keys and run in rationale("runs --json")
    counts = rationale("data stats planted --json")["test"]
    assert list(counts) == ["documents", "positive", "words", "evidence_words"]

    rationale("data export planted --split test --output", tmp_path / "data.jsonl")
    rationale(f"predictions export {run['id']} --split test --output", tmp_path / "run.jsonl")
    data, scored = (
        list(map(json.loads, (tmp_path / f).read_text().splitlines()))
        for f in ("data.jsonl", "run.jsonl")
    )
    labels = [mark for line in data for sentence in line["token_labels"] for mark in sentence]
    marks = [score >= 0.475 for line in scored for score in line["scores"]]
    assert (len(labels), sum(labels)) == (counts["words"], counts["evidence_words"])
    metrics = rationale(f"evaluate {run['id']} --split test --threshold 0.475 --json")
    agreed = sum(mark == label for mark, label in zip(marks, labels, strict=True))
    assert metrics["token_accuracy"] == pytest.approx(agreed / len(labels))

    rationale(
        f"figure {run['id']} --split dev --document dev-1 --words 2-4 --output", tmp_path / "a.SVG"
    )
    assert "words" in (tmp_path / "a.SVG").read_text()


def test_a_shipped_run_is_evaluated_without_its_corpus(rationale):
    assert (
        rationale("evaluate fce-compositional-s2 --split test --top-k 1 --json")["token_recall"]
        == 1
    )
    assert "rationale data get fce" in rationale("evaluate fce-compositional-s2 --threshold 0.123")


def test_a_sweep_prints_its_runs(rationale):
    runs = rationale("sweep --dataset planted --variant random --over seed=4,5 --json")
    assert [run["seed"] for run in runs] == [4, 5]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train --dataset nope --variant mean", "no dataset nope. Choose one of sample-reviews"),
        ("train --dataset planted --variant nope", "no variant nope. Choose one of random"),
        ("train --dataset planted --variant topk-rest0 --set loss_k=2", "loss_k cannot be 2"),
        ("train --dataset planted --variant mean --set beta", "Write it as NAME=VALUE"),
        ("train --dataset planted --variant mean --epochs 0", "epochs cannot be 0"),
        ("evaluate nope", "no run nope"),
        ("evaluate fce-random-s1 --top-k 10", "k cannot be 10"),
        ("evaluate fce-random-s1 --threshold 50", "from 0 to 1"),
        ("evaluate fce-random-s1 --top-k 0.1 --threshold 0.5", "not both"),
        ("evaluate fce-random-s1 --split train", "has no train split"),
        ("figure sample-essays-random-s1 --split dev --document x --output a.svg", "no document x"),
        (
            "figure sample-essays-random-s1 --split dev --document essay-01 --output a.gif",
            "cannot be a .gif",
        ),
        ("jobs cancel nope", "no job nope"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_no_run(rationale, workspace, line, message):
    assert message in rationale(line)
    assert not (workspace.home / "runs").exists()


def test_an_unknown_encoder_without_a_network_gets_advice_and_no_traceback(workspace):
    line = "train --dataset planted --variant mean --encoder nobody/nothing --json"
    done = subprocess.run(
        [sys.executable, "-m", "rationale", *line.split()],
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "Check its spelling and the network" in done.stderr and "Traceback" not in done.stderr
    assert not (workspace.home / "runs").exists()


def test_own_data_and_scores_come_in_go_out_and_can_be_deleted(rationale, tmp_path):
    examples = Path(__file__).parent / "data" / "importers" / "examples"
    counts = rationale(
        "data import --name mine --positive positive --split test --json",
        examples / "doccano.jsonl",
    )
    assert counts == {"test": {"documents": 4, "positive": 2, "words": 37, "evidence_words": 10}}
    (tmp_path / "a.jsonl").write_text('{"id": "3", "probability": 0.9, "spans": [[21, 32, 4.5]]}')
    run = rationale("predictions import --dataset mine --split test --json", tmp_path / "a.jsonl")
    metrics = rationale(f"evaluate {run['id']} --split test --threshold 1 --json")
    assert metrics["iou_f1"] == metrics["auprc"] == metrics["token_f1_macro"] == 1
    rationale(
        f"predictions export {run['id']} --split test --format eraser --output",
        tmp_path / "b.jsonl",
    )
    assert json.loads((tmp_path / "b.jsonl").read_text())["classification"] == "positive"
    rationale("delete dataset mine --yes")
    assert "There is no dataset mine" in rationale("data stats mine")
    rationale(f"trash restore {rationale('trash --json')[0]['id']}")
    assert rationale("data stats mine --json") == counts


def test_output_is_utf_8_where_the_default_encoding_is_that_of_windows():
    done = subprocess.run(
        [sys.executable, "-m", "rationale", "variants", "bigru-task"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert "μ: the weight" in done.stdout.decode(), done.stderr


def test_a_few_kills_lose_nothing():
    done = subprocess.run(
        [sys.executable, "-m", "scripts.faults", "8"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0 and "interrupted" in done.stdout, done.stderr


def test_reproduce_skips_finished_runs_and_writes_their_small_form(rationale, workspace, tmp_path):
    tiny.train(workspace, "random", None, seed=2)
    made = rationale("reproduce --dataset planted --variant random --json --output", tmp_path / "o")
    assert [run["seed"] for run in made] == [1, 3]
    assert len({each.parent for each in (tmp_path / "o").rglob("scores-*")}) == 1
    index = (tmp_path / "o" / "index.json").read_text("utf-8")
    assert all(f"planted-random-s{seed}" in index for seed in (2, 3))
