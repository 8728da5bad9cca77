"""The plug-ins here are the manual's own examples."""

import re
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

import rationale
from rationale import worker
from rationale.actions.train import Sweep, Train
from rationale.errors import RationaleError
from rationale.jobs import slurm
from rationale.jobs.queue import Queue
from rationale.models.variants import VARIANTS
from rationale.operations import explaining
from rationale.operations.text_scoring import Scorer, typed_document
from rationale.systems import kinds, plugins
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.commands import command

MANUAL = Path(__file__).parents[2] / "docs" / "plugins.md"
EXAMPLES = dict(re.findall(r"`(\w+)\.py`:\n\n```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S))


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.setenv(plugins.VARIABLE, "")

    def write(name, old="", new=""):
        assert old in EXAMPLES[name]
        (path := tmp_path / f"{name}.py").write_text(EXAMPLES[name].replace(old, new), "utf-8")
        plugins.use([path])
        return path

    yield write
    plugins.use([])
    plugins.load()


def test_a_word_list_is_scored_compared_tried_and_measured(workspace, example):
    path = example("word_list")
    plugins.use([])
    train = ("train", "--dataset", "planted", "--variant", "word-list", "--json")
    run = workspace.runs.open(command("--plugin", path, *train, "--set", "words=superb")["id"])

    metrics = command("evaluate", run.id, "--json")
    assert (metrics["token_f1"], metrics["document_accuracy"]) == (1, 1)
    chance = tiny.train(workspace, "random", None)
    page = rationale.show(workspace.dataset("planted"), run, chance, split="dev", document="dev-1")
    assert "Word list" in page.html and "Random" in page.html

    (typed,) = Scorer(workspace).score([run], typed_document("A Superb, long film."))
    assert (typed.scores.tolist(), typed.label) == ([0, 1, 0, 0, 0, 0], 1)

    # Without the listed words every document has the probability 1 / (1 + e).
    positive = [p.probability for p in run.predictions("dev").values() if p.label]
    faithfulness = command("faithfulness", run.id, "--json")
    expected = sum(each - 0.26894 for each in positive) / 10
    assert faithfulness["comprehensiveness"] == pytest.approx(expected, abs=1e-4)
    assert faithfulness["sufficiency"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    "change",
    [
        ("return predictions", "return sorted(predictions, key=lambda each: each.probabilities)"),
        ("scores=scores", "class_scores=[[1 - each for each in scores], scores]"),
    ],
    ids=["sorted", "class scores alone"],
)
def test_a_perfect_system_is_perfect_however_it_answers(workspace, example, change):
    example("word_list", *change)
    run = rationale.train(workspace, dataset="planted", variant="word-list", words="superb")
    metrics = run.evaluate(workspace.dataset("planted"), "dev")
    assert metrics["map"] == metrics["document_accuracy"] == 1
    drop = explaining.measure_faithfulness(workspace, run, "dev").figures.own_rule
    assert drop.comprehensiveness > 0.2 and drop.sufficiency == pytest.approx(0, abs=1e-6)


def test_a_pack_imports_nothing_and_is_browsed_without_its_plugin(workspace, example, tmp_path):
    witness = tmp_path / "imported"
    example("word_list", "SYSTEMS =", f"open({str(witness)!r}, 'w').close()\nSYSTEMS =")
    run = rationale.train(workspace, dataset="planted", variant="word-list", words="superb")
    transfer.pack(workspace.runs, run, tmp_path / "run.zip")
    plugins.use([])
    assert "word-list" not in plugins.load()
    witness.unlink()

    other = Workspace(tmp_path / "other")
    tiny.add_planted(other)
    loaded = transfer.load(other.runs, tmp_path / "run.zip")
    assert loaded.evaluate(other.dataset("planted"), "dev")["map"] == 1
    described = kinds.describe(loaded.record)
    assert (described.title, described.details) == ("Word list", ("words superb",))
    with pytest.raises(RationaleError, match="needs the plug-in word_list"):
        Scorer(other).score([loaded], typed_document("A superb film."))
    plugins.use([tmp_path / "word_list.py"])
    assert kinds.abilities(other, loaded).new_text
    assert not witness.exists()


def test_a_system_that_learns_sees_no_evidence_and_keeps_what_it_learned(workspace, example):
    blind = "        assert all(d.evidence is None for d in documents)\n"
    example("learned_list", "        seen = [", f"{blind}        seen = [")
    run = rationale.train(workspace, dataset="planted", variant="positive-only")
    assert run.metrics("test")["token_f1"] == 1 and not run.record.uses_word_labels
    (typed,) = Scorer(workspace).score([run], typed_document("the superb night"))
    assert typed.scores.tolist() == [0, 1, 0]


@pytest.mark.parametrize("cluster", [None, slurm.Cluster()], ids=["queue", "slurm"])
def test_a_loss_and_a_head_are_swept_by_a_worker_that_was_not_told_of_them(
    workspace, encoders, example, monkeypatch, cluster
):
    example("my_method")
    base = {
        "dataset": "planted",
        "encoder": encoders["roberta"],
        "options": {"epochs": "1", "train_size": "8"},
    }
    tasks = Sweep(**base, variant="sparse", over={"sparsity": "0,50"}).jobs(workspace)
    tasks += Train(**base, variant="strongest-word").jobs(workspace)
    monkeypatch.setattr(Queue, "wake", lambda self: None)
    monkeypatch.setattr(slurm, "send", lambda home, logs, jobs, cluster: ["1"] * len(jobs))
    jobs = Queue(workspace).submit(*tasks, cluster=cluster)
    assert jobs[1].title == "Sparse on planted, frozen, sparsity 50.0, seed 1"
    plugins.use([])
    plugins.load()

    for job in jobs if cluster else ():
        worker.work_on_cluster(str(workspace.home), job.id)
    worker.work(workspace, 0)
    plain, sparse, head = (workspace.runs.open(job.written_status().run) for job in jobs)
    assert plain.record.history[0].train_loss < sparse.record.history[0].train_loss
    document = workspace.dataset("planted").split("dev")[1]
    (again,) = Scorer(workspace).score([head], document)
    assert again.scores == pytest.approx(head.prediction("dev", document).scores, abs=0.02)
    assert again.probability == pytest.approx(again.scores.max(), abs=1e-5)


def test_an_entry_point_is_a_plugin(workspace, example, tmp_path, monkeypatch):
    example("word_list")
    plugins.use([])
    monkeypatch.syspath_prepend(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(
            plugins, "_installed", lambda: [EntryPoint("mine", "word_list", plugins.GROUP)]
        )
        (option,) = command("variants", "word-list", "--json")
        assert (option["option"], plugins.OWNERS) == ("words", {"word-list": "mine"})
    del sys.modules["word_list"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import math", "import maths", r"word_list.py, line 1\): ModuleNotFoundError"),
        ("SYSTEMS", "SYSTEM", "Define LOSSES, HEADS or SYSTEMS"),
        ("WordList()}", "WordList}", r"Write MyLoss\(\), and not MyLoss"),
        ('{"word-list"', '{"mean"', "already a variant mean"),
        ('{"word-list"', '{"word list"', "letters, digits and hyphens"),
        ("document.words]", "document.words[1:]]", "document dev-0: scores must be"),
        ("(1 - positive, positive)", "(positive, positive)", "sum to 1"),
        ("return predictions", "return predictions[1:]", "one Prediction for each"),
        ("return predictions", "pass", "one Prediction for each"),
        ("(1 - positive, positive)", "{'positive': positive}", "probabilities must be"),
        ("scores=scores", "class_scores=[scores, [0]]", "class_scores must be"),
        ("scores=scores", "scores=scores, unread=[0]", "unread must be"),
        ("id=document.id", "id=''", "no Prediction with the id dev-0"),
    ],
)
def test_a_faulty_plugin_is_refused_with_its_cause(workspace, example, old, new, message):
    example("word_list", old, new)
    with pytest.raises(RationaleError, match=message):
        rationale.train(workspace, dataset="planted", variant="word-list")
    assert not workspace.runs.of("planted") and VARIANTS["mean"].title == "Mean"
