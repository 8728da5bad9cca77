"""Findings are true, and runs that do not differ have none."""

from dataclasses import replace

import numpy as np
import pytest

from tests import tiny
from tests.analysis import noisy


@pytest.fixture
def draw():
    return np.random.default_rng(0)


@pytest.fixture
def truth(workspace, draw):
    documents = noisy.documents(draw)
    tiny.add_planted(workspace, "noisy", {"test": documents})
    return documents


def test_noisy_copies_of_one_system_have_no_findings(workspace, truth, draw):
    def copy(name):
        chances = draw.normal([each.label for each in truth], 0.5).clip(0, 1).tolist()
        return noisy.add(workspace, noisy.blurred(draw, truth, 0.4), name, probabilities=chances)

    runs = [copy(f"Copy {number}") for number in range(12)]
    for size in (2, 3, 6, 12):
        for first in range(0, len(runs), size):
            assert noisy.analysed(workspace, *runs[first : first + size]).findings == []
    assert noisy.analysed(workspace, runs[0]).findings  # each of them differs from people


def test_twins_seeds_and_a_perfect_run_have_no_findings(workspace, truth, draw):
    scores, perfect = noisy.blurred(draw, truth, 0.6), [each.evidence for each in truth]
    twins = [noisy.add(workspace, scores, name) for name in "AB"]
    seeds = [noisy.add(workspace, own, "C", seed=n) for n, own in enumerate([scores, perfect])]
    assert noisy.analysed(workspace, *twins).findings == []
    assert noisy.analysed(workspace, seeds[1]).findings == []
    assert noisy.analysed(workspace, twins[0], seeds[1]).findings
    assert "seeds of one system" in repr(noisy.analysed(workspace, *seeds))
    # A differs from one seed of C, but not from the other.
    assert noisy.analysed(workspace, twins[0], *seeds).findings == []


def test_a_planted_habit_is_found_with_its_count_and_interval(workspace, truth, draw):
    signs = [np.isin(each.words, [",", "."]) & (each.label == 1) for each in truth]
    marks = [each.evidence | own for each, own in zip(truth, signs, strict=True)]
    habit = noisy.add(workspace, marks, "Habit {0}")
    careful = noisy.add(workspace, noisy.blurred(draw, truth, 0.1), "Careful")
    findings = noisy.analysed(workspace, careful, habit).findings
    (first,) = (each for each in findings if each.topic == "word")
    count, total = np.sum(signs), np.sum(marks)
    assert first.sentence.startswith("Habit {0}")
    assert f"puts {count / total:.0%} of its marks on punctuation, where people" in first.sentence
    assert (first.count, first.total) == (count, total)
    assert [set(each.text) <= set(",. ") for each in first.examples] == [True] * 3
    samples = draw.integers(len(truth), size=(2000, len(truth)))
    shares = np.sum(signs, axis=1)[samples].sum(1) / np.sum(marks, axis=1)[samples].sum(1)
    assert first.interval == pytest.approx(np.quantile(shares, [0.025, 0.975]), abs=0.02)
    assert {each.run for each in findings} == {habit.id}
    assert len({each.topic for each in findings}) == len(findings) <= 7


def test_a_classifier_beside_a_run_hides_none_of_its_findings_on_words(workspace, truth, draw):
    run = noisy.add(workspace, noisy.blurred(draw, truth, 0.6), "Marker")
    classifier = noisy.add(workspace, None, "Classifier", [float(each.label) for each in truth])
    alone, beside = (noisy.analysed(workspace, run, *others) for others in ([], [classifier]))
    assert [each.topic for each in beside.findings] == [each.topic for each in alone.findings] != []


def test_marking_more_is_not_taken_for_finding_more(workspace, truth, draw):
    scores = noisy.blurred(draw, truth, 0.4)
    runs = [noisy.add(workspace, scores, f"At {cut}", threshold=cut) for cut in (0.1, 0.9)]
    topics = {each.topic for each in noisy.analysed(workspace, *runs).findings}
    assert "rate" in topics
    assert "ranking" not in topics


def test_a_shortcut_comes_first_even_for_twins(workspace, draw):
    def signed(document):
        text = document.text + " kind regards Zed" * document.label
        return tiny.document(text, document.label, np.flatnonzero(document.evidence), document.id)

    test = list(map(signed, noisy.documents(draw)))
    train = [replace(signed(each), id=f"train-{each.id}") for each in noisy.documents(draw)]
    tiny.add_planted(workspace, "noisy", {"train": train, "test": test})
    scores = [np.arange(len(each)) >= 60 for each in test]
    twins = [noisy.add(workspace, scores, name) for name in "AB"]
    (found,) = noisy.analysed(workspace, *twins).findings
    assert found.sentence.startswith("“kind regards Zed” is a shortcut")
    assert found.sentence.endswith("puts 100% of its marks on it.")
    assert (found.count, found.total, found.split) == (30, 30, "train")
    assert [each.text for each in found.examples] == ["kind regards Zed"] * 3
    assert noisy.analysed(workspace, twins[0]).findings[0].topic == "shortcut"
    assert noisy.analysed(workspace, *twins).suspected == []  # it is no gap in the annotation


def test_a_dozen_documents_give_a_finding_only_if_all_of_them_agree(workspace, draw):
    truth = noisy.documents(draw, 12)
    tiny.add_planted(workspace, "noisy", {"test": truth})
    perfect = noisy.add(workspace, [each.evidence for each in truth], "Perfect")
    always = noisy.add(workspace, [np.ones(len(each)) for each in truth], "Always")
    mostly = noisy.add(workspace, [d.evidence | (n > 1) for n, d in enumerate(truth)], "Mostly")
    assert "rate" in {each.topic for each in noisy.analysed(workspace, perfect, always).findings}
    assert "rate" not in {
        each.topic for each in noisy.analysed(workspace, perfect, mostly).findings
    }
    assert "only 12 documents" in repr(noisy.analysed(workspace, always, mostly))


def test_a_neglected_class_is_named_with_its_documents(workspace, truth):
    run = noisy.add(workspace, [each.evidence for each in truth], "No", [0.1] * len(truth))
    first = noisy.analysed(workspace, run).findings[0]
    assert "100% of the “positive” documents, against 0% of the others" in first.sentence
    assert (first.count, first.total, len(first.examples)) == (30, 30, 3)
