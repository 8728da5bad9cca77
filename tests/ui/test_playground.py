"""The playground, on its shipped features. The view that it mounts is recorded, not drawn."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from rationale.errors import RationaleError
from rationale.models.recipe import Recipe
from rationale.operations import playground
from rationale.ui.widgets import evidence
from tests.ui.driver import open_page, run


@pytest.fixture
def shown(workspace, monkeypatch):
    """The scene and the options of the latest view. No encoder can be loaded."""
    latest = {}
    monkeypatch.setattr("rationale.training.encoder_runner.EncoderRunner.__init__", None)
    monkeypatch.setattr(evidence, "show", lambda scene, **given: latest.update(given, scene=scene))
    return latest


def test_it_opens_on_evidence_and_shows_which_words_each_loss_supervises(shown):
    app = open_page("losses?dataset=fce&epoch=1")
    text, (weighted, mean, top_k) = shown["scene"].text, shown["frames"][1][0]
    words, count = text.words, len(text.words)
    assert count <= 40 and len(text.evidence) >= 5 and len(shown["frames"]) == 9
    highest, lowest = (weighted.scores.index(pick(weighted.scores)) for pick in (max, min))
    assert {n: pull for n, pull in enumerate(weighted.pulls) if pull} == {highest: 1, lowest: -1}
    assert f"“{words[highest]}” up, “{words[lowest]}” down" in weighted.note
    assert mean.pulls.count(1) == count - 1 and f"Supervises {count} of {count}" in mean.note
    pulled_up = [score for score, pull in zip(top_k.scores, top_k.pulls, strict=True) if pull == 1]
    assert 0 not in top_k.pulls and sorted(pulled_up) == sorted(top_k.scores)[-len(pulled_up) :]

    labels = [slider.label for slider in (*app.slider, *app.select_slider)]
    assert len(set(labels)) == len(labels) == 7
    run(app.select_slider(key="url-weighted.extremes_weight").set_value("0"))
    assert "Supervises 0 of" in shown["frames"][1][0][0].note
    assert shown["frame"] == 1 and "weighted.extremes_weight" in app.query_params


def test_a_passage_has_the_scores_of_its_words_in_the_whole_review(shown):
    open_page("losses?losses=topk-rest0&doc=review-07")
    passage = shown["scene"].text
    open_page("losses?losses=topk-rest0&doc=review-07&whole=1")
    whole = shown["scene"].text
    start = " ".join(whole.words).split(" ".join(passage.words))[0].count(" ")
    assert start > 0
    assert passage.columns[0].scores == whole.columns[0].scores[start : start + len(passage.words)]
    assert {start + each for each in passage.evidence} <= set(whole.evidence)


def test_the_features_are_small_and_enough_to_learn_the_evidence_from(workspace, shown):
    assert playground.FEATURES.stat().st_size < 700_000
    open_page("losses?losses=topk-rest0&whole=1")
    text = shown["scene"].text
    marks = np.isin(range(len(text.words)), text.evidence)
    first, last = (average_precision_score(marks, shown["frames"][n][0][0].scores) for n in (0, -1))
    assert last > 2 * first
    with pytest.raises(RationaleError, match="not of these texts"):
        recipe = Recipe.make(dataset="sample-essays", variant="mean")
        playground.watch_training(workspace.dataset("sample-essays"), recipe)
