"""Decisions in the review queue. The texts are model-written and model-labelled."""

import json
from itertools import count

import numpy as np
import pytest
from scipy.stats import binomtest

import rationale
from rationale import access
from rationale.errors import RationaleError
from rationale.workspace.corrections import Change
from rationale.workspace.edits import ANNOTATION_WRONG, MODEL_WRONG
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.commands import command

DOCUMENTS = 40
NUMBERS = count(1)


def add_gaps(workspace, name="gaps"):
    """Return a run that marks words 1 and 4 of every text, where the annotator marked only 1."""
    splits = {
        split: [
            tiny.document(f"a fine <b>film</b> and superb night {n}", 1, [1], f"d{n}")
            for n in range(DOCUMENTS)
        ]
        for split in ("train", "dev", "test")
    }
    tiny.add_planted(workspace, name, splits)
    scores = [[0, 1, 0, 0, 1 - n / 100, 0, 0] for n in range(DOCUMENTS)]
    return rationale.add_scores(workspace, dataset=name, split="test", scores=scores)


@pytest.fixture
def run(workspace):
    return add_gaps(workspace)


def decide(workspace, id, tag, split="test", runs=("first",), words=range(4, 5), action="mark"):
    change = Change(
        client="tab", number=next(NUMBERS), action=action, words=words, runs=runs, tag=tag
    )
    workspace.corrections.apply("gaps", split, id, change)


def evidence(workspace, id, split="test"):
    return np.flatnonzero(workspace.dataset("gaps").split(split).find(id).evidence).tolist()


def test_only_a_wrong_annotation_is_corrected_and_a_decision_can_be_taken_back(workspace, run):
    decide(workspace, "d0", ANNOTATION_WRONG)
    decide(workspace, "d1", MODEL_WRONG)
    decide(workspace, "d2", ANNOTATION_WRONG, words=range(1, 2), action="unmark")
    assert [evidence(workspace.reviewed, f"d{n}") for n in range(3)] == [[1, 4], [1], []]
    assert json.loads(workspace.datasets.edits_path("gaps").read_text())["format"] == 3

    decide(workspace, "d0", " Sarcasm ")
    decide(workspace, "d2", "", words=range(1, 2))
    assert [each.tag for each in workspace.corrections.read("gaps").decisions] == [
        MODEL_WRONG,
        "sarcasm",
    ]
    assert not workspace.corrections.corrected("gaps")


def test_metrics_keep_the_original_evidence_unless_asked(workspace, run, tmp_path):
    before = workspace.dataset("gaps")
    for n in range(DOCUMENTS // 2):
        decide(workspace, f"d{n}", ANNOTATION_WRONG)
    assert workspace.dataset("gaps") is before
    assert run.evaluate("gaps", "test")["token_precision"] == 0.5
    assert run.evaluate(workspace.reviewed.dataset("gaps"), "test")["token_precision"] == 0.75
    for asked, precision in (([], 0.5), (["--reviewed"], 0.75)):
        given = [run.id, "--split", "test", *asked]
        assert command("evaluate", *given, "--json")["token_precision"] == precision
        command("table", *given, "--metric", "token_precision", "--output", tmp_path / "table.md")
        assert f"{100 * precision:.1f}" in (tmp_path / "table.md").read_text()


def test_training_and_ordinary_corrections_are_not_held_back(workspace, run):
    for split in ("train", "dev", "test"):
        decide(workspace, "d0", ANNOTATION_WRONG, split)
    decide(workspace, "d0", "", runs=(), words=range(5, 6))
    assert evidence(workspace, "d0", "train") == [1, 4]
    assert evidence(workspace, "d0", "dev") == [1]
    assert evidence(workspace, "d0") == [1, 5]
    assert evidence(workspace.reviewed, "d0") == [1, 4, 5]


def test_tags_are_counted_for_the_runs_that_prompted_them(workspace, run):
    for n in range(DOCUMENTS):
        runs = ("first", "second") if n < 10 else ("first",)
        decide(workspace, f"d{n}", "irony" if n < 10 else MODEL_WRONG, runs=runs)
    rows = {(row["run"], row["tag"]): row for row in command("tags", "gaps", "--json")}
    assert {key: (row["spans"], row["reviewed"]) for key, row in rows.items()} == {
        ("first", "irony"): (10, 40),
        ("first", MODEL_WRONG): (30, 40),
        ("second", "irony"): (10, 10),
        ("second", MODEL_WRONG): (0, 10),
    }
    exact, irony = binomtest(10, 40).proportion_ci(), rows["first", "irony"]
    assert (irony["low"], irony["high"]) == pytest.approx(tuple(exact), abs=0.01)
    assert rationale.count_tags(workspace, "gaps", split="dev") == []


def test_decisions_go_to_the_trash_with_their_dataset_and_come_back(workspace, run):
    decide(workspace, "d0", MODEL_WRONG)
    assert workspace.own_marks("gaps") == "tags on 1 document"
    workspace.restore(workspace.datasets.delete("gaps").id)
    assert len(Workspace(workspace.home).corrections.read("gaps").decisions) == 1
    workspace.forget(workspace.datasets.delete("gaps"))
    assert not list((workspace.home / "corrections").glob("*.json"))


def test_read_only_mode_refuses_a_decision(workspace, run, monkeypatch):
    monkeypatch.setenv(access.READ_ONLY, "1")
    with pytest.raises(RationaleError, match="read-only"):
        decide(workspace, "d0", MODEL_WRONG)
    assert not workspace.corrections.read("gaps").decisions
