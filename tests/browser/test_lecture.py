"""Try a text, as in a lecture: a laptop, a projector, ten minutes and no network."""

import re

import pytest
from playwright.sync_api import expect

from rationale.data import words
from rationale.viewer.scene import Scene
from tests import tiny
from tests.browser import driver

pytestmark = pytest.mark.browser


def score(app, text):
    app.page.get_by_label("Your text").fill(text)
    return app.press(re.compile("^Score$"))


@pytest.mark.weights
def test_the_class_marks_first_with_no_network(tab, served, roberta):
    with driver.serving(served.home, HF_HUB_OFFLINE="1") as (offline, _):
        app = tab(offline).open("try?dataset=sample-essays")
        app.page.get_by_text("Let the class mark first").click()  # before there is any text
        app.until(mark="1")
        score(app, "Yesterday I went to the shop and buyed some bred .")
        app.sees("Reveal the model's").drag_over(7, 7).drag_over(9, 10).drag_over(10, 10)
        app.visit("Notes").visit("Try a text").sees("2 of 11 words")
        expect(app.view.locator(".run").first).to_be_hidden()
        app.press("Present")
        expect(app.view.locator(".run").first).to_be_hidden()
        expect(app.page.get_by_role("button", name="Figure")).to_have_count(0)
        app.press("Reveal the model's")
        expect(app.view.locator(".run").first).to_be_in_viewport(ratio=1)
        states = app.states(1)
        assert [n for n, state in enumerate(states) if state in ("hit", "miss")] == [7, 9]
        assert states[7] == "hit"
        recall = app.view.locator("[data-rest=document] [data-metric=recall]")
        expect(recall).to_have_text(f"{50 * states.count('hit'):.1f}")
        size = app.words().first.evaluate("e => getComputedStyle(e).fontSize")
        assert float(size.removesuffix("px")) >= 24


def test_typed_text_is_scored_as_it_is_and_outlasts_a_reload(app, served, encoders):
    run = tiny.train(served, "mean", encoders["roberta"])
    app.open(f"try?dataset=planted&runs={run.id}")
    score(app, "  ").sees("The text is empty")
    score(app, "word " * 3001).sees("the limit is 3,000 words")
    for name in ("just-over-512", "word-without-subwords", "line-ends", "markdown-and-maths"):
        expected = words.from_text(name, text := tiny.AWKWARD[name]).words
        expect(score(app, text).words(1)).to_have_count(len(expected))
        assert app.words(1).all_text_contents() == expected
        assert app.view.evaluate("e => e.view.text.columns[0].scores.length") == len(expected)
    app.reload().press("Note").press("Save the note")
    assert Scene.parse(served.notes.scene(served.notes.all()[-1].id), "note").quote == text
