from dataclasses import replace

import numpy as np
import pytest

from rationale.data.prediction import Prediction
from rationale.operations import asking, explaining
from rationale.operations.text_scoring import Scorer
from rationale.training.observer import Observer
from tests import tiny
from tests.chat_server import serving
from tests.missing_models import missing
from tests.ui.driver import control, open_page, run, text_of


def test_a_label_and_a_selection_do_not_outlive_their_text_or_task(workspace, scenes):
    tiny.add_planted(workspace, "other")
    for name in ("planted", "other"):
        tiny.train(workspace, "random", None, dataset=name)
    planted, other = (workspace.dataset(name) for name in ("planted", "other"))
    app = open_page(f"try?dataset={planted.id}&source={planted.id}/dev-1&words=2-3")
    assert (scenes[-1].label_name, scenes[-1].selection) == ("positive", (1, 3))
    assert "The dataset chooses the task" in text_of(app)

    run(control(app, "Dataset").set_value(other.id))
    assert scenes[-1].text.words == planted.split("dev").find("dev-1").words
    assert (scenes[-1].label, scenes[-1].text.evidence, scenes[-1].selection) == (None, None, None)

    app = open_page(f"try?dataset={planted.id}&text=A+long+night&words=2-3")
    assert scenes[-1].quote == "long night"
    run(control(app, "Your text").set_value("Quite another story now"))
    assert scenes[-1].selection is None


def test_an_edit_lists_its_words_and_a_slow_explainer_waits(workspace, encoders, scenes):
    model, dataset = (
        tiny.train(workspace, "mean", encoders["roberta"]),
        workspace.dataset("planted"),
    )
    explainer = explaining.explain(workspace, model.id, "planted", "occlusion", split="dev")
    document = dataset.split("dev").find("dev-1")
    app = open_page(f"try?dataset=planted&runs={model.id},{explainer.id}&source={dataset.id}/dev-1")
    assert len(scenes[-1].columns) == 1
    run(control(app, "Explain").click())
    assert [len(each.scores) for each in scenes[-1].columns] == [len(document)] * 2

    at = document.words.index("superb")
    before = scenes[-1].columns[0]
    run(control(app, "Your text").set_value(document.text.replace("superb", "dull", 1)))
    (after,) = scenes[-1].columns
    was, now = (each.shading.text(each.scores[at]) for each in (before, after))
    assert f"“superb” {was} → “dull” {now}" in text_of(app)
    chances = (f"{each.probabilities[after.predicted]:.2f}" for each in (before, after))
    assert f"P({after.classes[after.predicted]}) {' → '.join(chances)}" in text_of(app)
    assert scenes[-1].text.evidence == document.evidence.nonzero()[0].tolist()[1:]
    assert scenes[-1].label is None


def test_a_language_model_is_asked_only_on_request_and_never_read_only(
    workspace, scenes, monkeypatch
):
    with serving() as server:
        question = asking.Question(dataset="planted", split="dev", model="small", url=server.url)
        asked = asking.ask(workspace, asking.plan(workspace, question), Observer())
        server.seen.clear()
        server.answer = lambda *_: '{"label": "positive", "quotes": ["superb", "quite unheard of"]}'
        link = f"try?dataset=planted&runs={asked.id}&text=A+superb+night"
        app = open_page(link)
        assert f"sends this text to {server.url}" in text_of(app) and not server.seen
        run(run(control(app, "Send the text").click()))
        (column,) = scenes[-1].columns
        assert column.scores == [0, 1, 0] and "quite unheard of" in column.remarks[0]
        assert len(server.seen) == 1

        monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
        said = text_of(open_page(link))
        assert "no run to show here" in said and "Send the text" not in said
        assert len(server.seen) == 1


def test_a_query_is_typed_beside_the_text(workspace, scenes):
    id = tiny.train(workspace, "random", None, dataset="sample-claims").id
    app = open_page(f"try?dataset=sample-claims&runs={id}&text=It+sails+daily.")
    assert "Type the claim and the text" in text_of(app) and not scenes
    run(control(app, "Claim").set_value("It never sails"))
    assert scenes[-1].segments[1].words == ["It", "never", "sails"]
    assert len(scenes[-1].segments[1].columns[0].scores) == 3


def test_each_run_is_shown_as_it_arrives_in_the_column_that_it_keeps(workspace, encoders, scenes):
    variants = ("mean", "random", "compositional")
    runs = [tiny.train(workspace, each, encoders["roberta"], epochs=1) for each in variants]
    open_page(f"try?dataset=planted&runs={','.join(each.id for each in runs)}&text=A+superb+night")
    assert [[column.scores is not None for column in scene.columns] for scene in scenes] == [
        [False, False, True],
        [True, False, True],
        [True, True, True],
    ]


def test_a_missing_model_blanks_only_its_own_run_until_score_is_pressed_again(
    workspace, encoders, scenes
):
    lost, kept = (
        tiny.train(workspace, each, encoders["roberta"], epochs=1) for each in ("mean", "weighted")
    )
    with missing(lost):
        app = open_page(f"try?dataset=planted&runs={lost.id},{kept.id}&text=A+superb+night")
    (error,), (column,) = app.error, scenes[-1].columns
    assert "Mean" in error.value and "is not on this machine" in error.value
    assert (column.title, len(column.scores)) == ("Weighted", 3)
    assert not run(control(app, "Score").click()).error and len(scenes[-1].columns) == 2


@pytest.fixture
def fickle(monkeypatch):
    """Every run calls a text negative if it ends in a full stop or holds "dull"."""

    def score_some(self, runs, document, **how):
        is_negative = document.text.endswith(".") or "dull" in document.words
        positive = np.linspace(0.1, 0.2, len(document), dtype=np.float32)
        negative = np.float32(np.isin(document.words, ["dull"]))
        one_row = Prediction(
            id=document.id,
            probabilities=(0.9, 0.1) if is_negative else (0.1, 0.9),
            scores=positive,
        )
        by_class = replace(one_row, class_scores=np.stack([negative, positive]))
        return {each: by_class if "auto" in each.id else one_row for each in runs}

    monkeypatch.setattr(Scorer, "score_some", score_some)


@pytest.mark.parametrize("text", ["It was good.", "It was good"])
def test_a_verdict_that_the_last_stop_decides_is_not_given(workspace, scenes, fickle, text):
    open_page(f"try?runs=sample-reviews-compositional-s1&text={text}")
    (column,) = scenes[-1].columns
    assert column.probabilities is None
    assert column.note.endswith("final full stop alone: negative with it, positive without.")


def test_marks_are_for_the_predicted_class_where_a_run_has_them_and_say_whose_they_are(
    workspace, scenes, fickle
):
    runs = "sample-reviews-evidence-rate-auto-s1,sample-reviews-compositional-s1"
    open_page(f"try?runs={runs}&text=A+dull+film")
    auto, soft = scenes[-1].columns
    assert (auto.verdict, auto.scores_for, auto.scores) == ("negative 0.90", "negative", [0, 1, 0])
    assert (soft.verdict, soft.scores_for) == ("negative 0.90", "positive")
    assert not soft.rule.mark(soft.prediction()).any()

    # The sample's evidence is for positive, so negative marks are not set against it.
    link = f"try?runs={runs}&source=sample-reviews/review-02"
    open_page(link)
    assert (scenes[-1].columns[0].scores_for, scenes[-1].text.evidence) == ("negative", None)
    open_page(f"{link}&class=1")
    assert (scenes[-1].columns[0].scores_for, scenes[-1].text.evidence) == ("positive", [])


def test_an_example_is_one_click_and_the_class_marks_stay_with_their_text(
    workspace, scenes, fickle
):
    app = open_page("try?mark=1&text=It+was+very+good.&marks=3-4")
    assert scenes[-1].text.evidence == [2, 3]
    run(control(app, "Your text").set_value("It was very dull."))
    assert scenes[-1].text.evidence == []

    app = open_page("try?mark=1&text=It+was+very+good.&marks=3-4")
    run(control(app, "It was not good.").click())
    assert (scenes[-1].quote, scenes[-1].text.evidence) == ("It was not good.", [])
