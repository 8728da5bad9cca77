"""The playground's page, with a tiny encoder. The view that it mounts is recorded, not drawn."""

import pytest
from streamlit.testing.v1 import AppTest

from rationale.models.recipe import Recipe
from rationale.ui.playground import losses, watching
from tests import tiny


def page():
    from rationale.ui.playground import losses, watching
    from rationale.ui.widgets import url
    from rationale.workspace.workspace import Workspace

    dataset = Workspace().dataset(url.get("dataset"))
    recipes = losses.choose(dataset)
    watching.show(dataset, recipes, watching.train(Workspace(), dataset, recipes))


@pytest.fixture
def shown(monkeypatch, encoders):
    """The scene and the options of the latest view."""
    latest, make = {}, Recipe.make
    monkeypatch.setattr(Recipe, "make", lambda **given: make(**given, encoder=encoders["roberta"]))
    monkeypatch.setattr(losses, "_EPOCHS", 2)
    monkeypatch.setattr(watching.machine, "measure", lambda: None)
    monkeypatch.setattr(watching, "words_to_encode", lambda *arguments: 0)
    monkeypatch.setattr(
        watching.evidence, "show", lambda scene, **options: latest.update(options, scene=scene)
    )
    return latest


def opened(**query):
    app = AppTest.from_function(page, default_timeout=300)
    app.query_params.update(query)
    assert not app.run().exception
    return app


def test_weighted_names_its_two_words_and_a_slider_keeps_the_epoch(workspace, shown):
    app = opened(dataset="planted", epoch="1")
    words, (weighted, mean, _) = shown["scene"].text.words, shown["frames"][1][0]
    highest, lowest = (weighted.scores.index(pick(weighted.scores)) for pick in (max, min))
    assert len(words) <= 36 and "superb" in words
    assert {n: pull for n, pull in enumerate(weighted.pulls) if pull} == {highest: 1, lowest: -1}
    assert f"“{words[highest]}” up, “{words[lowest]}” down" in weighted.note
    assert f"Supervises {len(words)} of {len(words)} words" in mean.note

    labels = [slider.label for slider in (*app.slider, *app.select_slider)]
    assert len(set(labels)) == len(labels) == 7
    app.select_slider(key="url-weighted.extremes_weight").set_value("0").run()
    assert "Supervises 0 of" in shown["frames"][1][0][0].note
    assert shown["frame"] == 1 and "weighted.extremes_weight" in app.query_params


def test_with_several_classes_it_shows_the_scores_for_the_documents_own(workspace, shown):
    dataset = tiny.add_planted(workspace, "three", tiny.planted_classes(16), tiny.THREE_CLASSES)
    third = next(each for each in dataset.split("dev") if each.label == 2)
    opened(dataset="three", losses="weighted", doc=third.id, whole="1")
    (column,), (last,) = shown["scene"].columns, shown["frames"][-1][0]
    assert (column.scores_for, shown["scene"].text.words) == ("third", third.words)
    assert len(last.probabilities) == 3 and sorted(filter(None, last.pulls)) == [-1, 1]
