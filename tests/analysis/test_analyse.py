"""The command, the data frames, what changed between two runs, and tables on equal terms."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rationale
from rationale.errors import RationaleError
from tests import tiny
from tests.analysis import noisy
from tests.commands import command
from tests.reports.made_up import add_imported, add_run, add_seeds


def test_the_command_measures_shared_documents_at_equal_budgets(workspace, tmp_path):
    ids = [add_run(workspace).id, add_imported(workspace, "Part", first=4).id]
    found = command("analyse", *ids, "--split", "test", "--as-many-as-people", "--json")
    evidence = np.concatenate([d.evidence for d in workspace.dataset("planted").split("test")[:4]])
    assert [run["marked_share"] for run in found["runs"]] == [evidence.mean()] * 2
    for run in found["runs"]:
        signed = [e["words"] * {"false-alarm": 1, "miss": -1}[e["side"]] for e in run["errors"]]
        assert any(signed)
        assert sum(signed) == 0
    assert found["changes"]["data"] == {"test_documents": [10, 4]}
    assert "Miss: a whole span" in command("analyse", *ids, "--output", tmp_path / "a.md").stdout
    assert "Miss: a whole span" in (tmp_path / "a.md").read_text(encoding="utf-8")


def test_classes_and_a_query(workspace):
    splits, task = tiny.planted_classes_and_query(9)
    tiny.add_planted(workspace, "claims", {"dev": splits["dev"], "test": splits["train"]}, task)
    run = add_run(workspace, dataset="claims")
    words = run.words("dev")
    for segment, own in words.groupby("segment"):
        frames = rationale.analyse(workspace, run, query=segment == "query").frames
        assert frames["errors"]["words"].sum() == (own["marked"] != own["evidence"]).sum()
        assert frames["runs"]["marked_share"].tolist() == [own["marked"].mean()]
    assert set(words["segment"]) == {"text", "query"}


def test_without_evidence_there_are_no_errors_or_suspects(workspace):
    splits = {n: [replace(d, annotations={}) for d in own] for n, own in tiny.planted().items()}
    tiny.add_planted(workspace, "bare", splits)
    run = add_run(workspace, dataset="bare")
    found = command("analyse", run.id, "--json")
    assert (found["runs"][0]["errors"], found["suspected"]) == ([], [])
    assert found["runs"][0]["marked_share"] == run.words("dev")["marked"].mean()
    assert found["shortcuts"][0]["class"] == "positive"
    assert "superb" in found["findings"][0]
    with pytest.raises(RationaleError, match="Nobody has marked evidence"):
        rationale.analyse(workspace, run, as_many_as_people=True)
    with pytest.raises(RationaleError, match="same dataset"):
        rationale.analyse(workspace, [run, add_run(workspace)])


def test_a_run_s_words_and_spans(workspace):
    documents = [
        tiny.document("a b c d", 1, [1, 2], "marked"),
        tiny.document("e f", 1, None, "bare"),
    ]
    tiny.add_planted(workspace, "noisy", {"test": documents})
    run = noisy.add(workspace, [[0, 0, 0.5, 1], [1, 0]], "A")
    assert run.words("test")["evidence"].tolist() == [False, True, True, False, pd.NA, pd.NA]
    assert run.words("test")["error"].dropna().tolist() == ["rest-of-span", "next-to-evidence"]
    columns = ["document", "by", "start", "end", "text", "score", "shared"]
    assert run.spans("test")[columns].to_numpy().tolist() == [
        ["marked", "run", 2, 4, "c d", 0.75, 1],
        ["bare", "run", 0, 1, "e", 1, pd.NA],
        ["marked", "people", 1, 3, "b c", 0.25, 1],
    ]


def test_what_changed_beside_the_spread_of_seeds(workspace):
    documents = [tiny.document("a b c d e f g", 1, [0, 2], "x"), tiny.document("h i", 0, [], "y")]
    tiny.add_planted(workspace, "noisy", {"test": documents})
    old, new = [[1, 0, 0, 0, 1, 0, 1], [0, 0]], [[0, 0, 1, 0, 0, 0, 1], [1, 1]]
    before = noisy.add(workspace, old, "Old", probabilities=[0.1, 0.1], seed=1)
    noisy.add(workspace, old, "Old", probabilities=[0.1, 0.9], seed=2)
    after = noisy.add(workspace, new, "New", probabilities=[0.9, 0.1], seed=1)
    changes = rationale.analyse(workspace, [before, after], split="test").changes
    assert changes.settings == {"name": ("Old", "New")}
    assert {c.name: ([e.text for e in c.examples], c.among_seeds) for c in changes.counts} == {
        "verdicts-mended": (["a b c d e f g"], (0, 1)),
        "verdicts-broken": ([], (0, 1)),
        "verdicts-changed": ([], (0, 0)),
        "spans-mended": (["c"], (0, 0)),
        "spans-broken": (["a"], (0, 0)),
        "false-spans-mended": (["e"], (0, 0)),
        "false-spans-broken": (["h i"], (0, 0)),
    }


def test_verdicts_count_in_documents_that_nobody_annotated(workspace):
    documents = [tiny.document("a b", 1, None if n else [0], str(n)) for n in range(40)]
    tiny.add_planted(workspace, "noisy", {"test": documents})
    wrong = noisy.add(workspace, [[1, 0]] * 40, "Wrong", [0.9] * 10 + [0.1] * 30)
    right = noisy.add(workspace, [[0, 1]] * 40, "Right", [0.9] * 40)
    found = rationale.analyse(workspace, [wrong, right], split="test")
    assert [(each.count, each.total) for each in found.findings] == [(30, 40)]
    counts = {each.name: each.count for each in found.changes.counts if each.count}
    assert counts == {"verdicts-mended": 30, "spans-broken": 1, "false-spans-broken": 1}


def test_a_table_on_equal_terms(workspace, tmp_path):
    seeds, part = add_seeds(workspace), add_imported(workspace, "Part", first=4, skill=0.9)
    shared, path = workspace.dataset("planted").split("test")[:4], tmp_path / "table.md"

    def found(run):
        best = [np.argsort(-run.prediction("test", d).scores)[: d.evidence.sum()] for d in shared]
        return (
            100 * np.concatenate([d.evidence[n] for d, n in zip(shared, best, strict=True)]).mean()
        )

    flags = ["--as-many-as-people", "--shared-documents", "--metric", "token_f1"]
    command("table", seeds[0].id, part.id, *flags, "--output", path)
    text, values = path.read_text(encoding="utf-8"), list(map(found, seeds))
    assert f"{np.mean(values):.1f} ± {np.std(values, ddof=1):.1f}" in text
    assert f"**{found(part):.1f}**" in text
    assert "as many words as people marked" in text
    assert "4 of planted" in text
    assert "(partial)" not in text
