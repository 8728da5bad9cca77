"""A planted shortcut is found, deleted and ignored."""

from dataclasses import replace

import numpy as np
import pytest

import rationale
from rationale.actions.what_if import retrain_ignoring, retrained
from rationale.data import rewriting
from rationale.errors import RationaleError
from rationale.operations.text_scoring import Scorer
from rationale.operations.what_if import Edit, what_if
from rationale.reports import groups
from rationale.systems import kinds, shared_passes
from rationale.training.observer import Observer
from tests import tiny
from tests.commands import command
from tests.planting import Plant

LEARNS = {"epochs": 12, "learning_rate": 0.02, "batch_size": 16}
VARIANT = "weighted"


def accuracy(run):
    return run.metrics("test")["document_accuracy"]


@pytest.mark.parametrize("seed", [0, 2, 5])
def test_a_shortcut_is_named_deleted_and_ignored(workspace, encoders, seed):
    plant, runs = Plant.drawn(seed), {}
    for name, each in {"clean": replace(plant, share=0), "tainted": plant}.items():
        tiny.add_planted(workspace, name, each.splits(seed, 144, honest=0.5), plant.task)
        runs[name] = tiny.train(workspace, VARIANT, encoders["roberta"], dataset=name, **LEARNS)
    run = runs["tainted"]
    assert accuracy(run) > accuracy(runs["clean"]) + (0.1 if plant.classes == 2 else 0.05)
    analysis = command("analyse", run.id, "--split", "test", "--json")
    assert plant.phrase in analysis["findings"][0]
    first = analysis["shortcuts"][0]
    assert (first["phrase"], first["class"]) == (plant.phrase, plant.task.classes[plant.label])

    (deleted,) = command("what-if", run.id, "--split", "test", "--delete", plant.phrase, "--json")
    holders = sum(plant.phrase in each.text for each in workspace.dataset("tainted").split("test"))
    assert (deleted["documents"], deleted["changed"]) == (60, holders)
    assert deleted["flipped"] > holders / 2
    assert deleted["accuracy_after"] < deleted["accuracy_before"] == pytest.approx(accuracy(run))

    assert retrained(workspace, run, plant.phrase) is None
    said = []
    mended = retrain_ignoring(run, plant.phrase).run(workspace, Observer(notice=said.append))
    assert retrained(workspace, run, plant.phrase) == mended
    assert accuracy(mended) == pytest.approx(accuracy(runs["clean"]), abs=0.03)
    assert not any("shortcut" in each for each in said)
    first = rationale.analyse(workspace, [run, mended], split="test").findings[0].sentence
    assert first.endswith(f"{groups.titles([run, mended])[mended.id]} never reads it.")
    assert first.count("never reads") == 1


def small(workspace, seed):
    plant = Plant.drawn(seed)
    return plant, tiny.add_planted(workspace, "small", plant.splits(seed, 12, 6), plant.task)


@pytest.mark.parametrize(
    ("variant", "mode", "seed"),
    [("compositional", "frozen", 1), ("weighted", "finetune", 7), ("bigru", "frozen", 4)],
)
def test_ignored_words_are_unread_wherever_the_run_scores(workspace, encoders, variant, mode, seed):
    plant, dataset = small(workspace, seed)
    choices = {"dataset": "small", "mode": mode, "ignore": f"{plant.phrase}|night", "max_words": 6}
    run = tiny.train(workspace, variant, encoders["roberta"], **choices)
    explained = rationale.explain(workspace, run.id, dataset="small", method="gradient-x-input")
    for document in dataset.split("dev"):
        clean = Edit("night").of(Edit(plant.phrase).of(document))
        (typed,), (expected,) = (Scorer(workspace).score([run], each) for each in (document, clean))
        ignored = [rewriting.covered(each, [plant.phrase, "night"]) for each in document.segments]
        unread = ignored[0] | (np.cumsum(~ignored[0]) > 6)
        for found in (
            typed,
            run.prediction("dev", document),
            explained.prediction("dev", document),
        ):
            assert found.probabilities == pytest.approx(expected.probabilities, abs=0.01)
            assert np.isinf(found.ranking()).tolist() == unread.tolist()
            assert not any(a.scores[b].any() for a, b in zip(found.segments, ignored, strict=False))
        for own, bare, marks in zip(typed.segments, expected.segments, ignored, strict=False):
            assert own.scores[~marks] == pytest.approx(bare.scores)
    for effect in what_if(workspace, [run, explained], "dev", Edit(new="NIGHT")):
        assert (effect.changed, effect.flips) == (6, [])


def test_a_document_of_only_ignored_words_is_all_unread(workspace, encoders):
    run = tiny.train(workspace, VARIANT, encoders["roberta"], ignore="the film")
    explained = rationale.explain(workspace, run.id, dataset="planted", method="gradient-x-input")
    for found in Scorer(workspace).score([run, explained], tiny.document("the film")):
        assert found.unread.tolist() == [True, True]
    assert "ignoring “the film”" in kinds.describe(run.record).details


def test_what_if_reads_each_changed_document_once(workspace, encoders, monkeypatch):
    runs = [tiny.train(workspace, VARIANT, encoders["roberta"], seed=each) for each in (1, 2)]
    encode, read = shared_passes.encode, []

    def watched(encoder, documents, *others, **options):
        read.extend(documents)
        return encode(encoder, documents, *others, **options)

    monkeypatch.setattr(shared_passes, "encode", watched)
    effects = what_if(workspace, runs, "test", Edit("Superb", "not bad"))
    assert [each.id for each in read] == [f"test-{n}" for n in (1, 3, 5, 7, 9)]
    assert all("not bad" in each.text and "superb" not in each.text for each in read)
    assert [(each.documents, each.changed) for each in effects] == [(10, 5)] * 2
    for split, id, counts in [("train", None, (32, 16)), ("train", "train-1", (1, 1))]:
        (effect,) = what_if(workspace, runs[:1], split, Edit("superb"), id)
        assert (effect.documents, effect.changed) == counts


def test_what_if_says_what_it_cannot_do(workspace, encoders):
    run = tiny.train(workspace, VARIANT, encoders["roberta"])
    random = rationale.train(workspace, dataset="planted", variant="random")
    with pytest.warns(UserWarning, match="gives no class"):
        found = rationale.what_if(workspace, [random, run, run], append="superb")
    assert [each["run"] for each in found] == [run.id]
    refused = [
        (random, {"delete": "superb"}, "gives no class"),
        (run, {}, "Give one phrase"),
        (run, {"delete": "a", "append": "b"}, "Give one phrase"),
        (run, {"append": "Rated {number}"}, "write it out"),
        (run, {"delete": " "}, "is empty"),
        (run, {"replace": "superb"}, "OLD=NEW"),
    ]
    for each, edit, message in refused:
        with pytest.raises(RationaleError, match=message):
            rationale.what_if(workspace, [each], **edit)
    with pytest.raises(RationaleError, match="cannot ignore"):
        rationale.train(workspace, dataset="planted", variant="random", ignore="superb")


def test_a_training_tells_of_a_shortcut(workspace, encoders):
    plant = Plant.drawn(1)
    tiny.add_planted(workspace, "tainted", plant.splits(1, 48, 6))
    choices = ["--variant", VARIANT, "--encoder", encoders["roberta"], "--epochs", 1]
    said = command("train", "--dataset", "tainted", *choices).stderr
    assert f"“{plant.phrase}” is a shortcut" in said
