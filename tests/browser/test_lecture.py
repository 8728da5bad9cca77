"""A laptop, a projector, ten minutes and no network."""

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
def test_the_lecture(app, tab, served, roberta):
    app.open("losses?dataset=sample-essays").sees("needs this dataset encoded")
    app.visit("Datasets").press("Prepare for a lecture")
    expect(app.page.get_by_text("· done")).to_be_visible(timeout=600_000)

    with driver.serving(served.home, HF_HUB_OFFLINE="1") as (offline, _):
        app = tab(offline).open("try?dataset=sample-essays")
        score(app, "Yesterday I goed to the shop and buyed some bred .")
        expect(app.words(2).get_by_text("buyed")).to_have_class("marked")
        score(app, "Yesterday I went to the shop and buyed some bred .").sees("“goed” → “went”")

        app.page.get_by_text("Let the class mark first").click()
        app.sees("Reveal the model's").drag_over(7, 7).drag_over(9, 10).drag_over(10, 10)
        expect(app.view.locator(".run").first).to_be_hidden()
        app.sees("2 of 11 words").press("Reveal the model's")
        states = app.states(2)
        assert [n for n, state in enumerate(states) if state in ("hit", "miss")] == [7, 9]
        recall = app.view.locator("[data-of=document] [data-metric=recall]").nth(1)
        expect(recall).to_have_text(f"{50 * states.count('hit'):.1f}")

        app.visit("Loss playground").sees("supervises 2 of 153 words").sees("153 of 153 words")
        expect(app.page.locator(".katex")).to_have_count(3)
        shades = "spans => spans.map(span => span.style.getPropertyValue('--score'))"
        app.view.scroll_into_view_if_needed()
        trained = app.words(3).evaluate_all(shades)
        app.slide("Epoch", 0)
        app.states(3)
        assert app.words(3).evaluate_all(shades) != trained
        app.page.locator("input[aria-label=γ]").first.press("Home")
        app.sees("supervises 0 of 153 words")


def test_starred_examples_are_revealed_in_steps_and_fit_a_projector(app, served):
    dataset = served.dataset("sample-reviews")
    runs = [
        served.runs.open(f"sample-reviews-{name}-s1") for name in ("compositional", "evidence-rate")
    ]
    for id, starred in (("review-01", True), ("review-02", False), ("review-03", True)):
        scene = Scene.of(dataset, "dev", id, runs).model_dump_json()
        served.notes.add(scene=scene, link={}, remark=f"On {id}", tag="", starred=starred)
    app.open("notes").press("Present the starred examples").sees("1 of 2. On review-01")
    evidence, run = app.view.locator(".text .evidence").first, app.view.locator(".run").first
    expect(evidence).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    app.page.keyboard.press("ArrowRight")
    expect(evidence).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(run).to_be_hidden()
    app.page.keyboard.press("ArrowRight")
    expect(run).to_be_in_viewport(ratio=1)
    assert float(evidence.evaluate("e => getComputedStyle(e).fontSize").removesuffix("px")) >= 24
    app.page.keyboard.press("ArrowRight")
    app.sees("2 of 2. On review-03")
    expect(run).to_be_hidden()
    app.page.keyboard.press("Escape")
    expect(app.view).to_have_count(0)


def test_awkward_texts_are_typed_and_scored_as_they_are(app, served, encoders):
    tiny.train(served, "mean", encoders["roberta"])
    app.open("try?dataset=planted")
    score(app, "  ").sees("The text is empty")
    score(app, "word " * 3001).sees("the limit is 3,000 words")
    for name, text in tiny.AWKWARD.items():
        expected = words.from_text(name, text).words
        score(app, text)
        expect(app.words(1)).to_have_count(len(expected))
        assert app.words(1).all_text_contents() == expected
        assert app.view.evaluate("e => e.view.scene.columns[0].scores.length") == len(expected)
    app.press("Note").press("Save the note")
    assert Scene.parse(served.notes.scene(served.notes.all()[-1].id), "note").quote == text


def test_a_corpus_document_can_be_edited(app, served, encoders):
    tiny.train(served, "mean", encoders["roberta"])
    document = served.dataset("planted").split("dev").find("dev-1")
    app.open("try?dataset=planted").choose("Start from a document", "dev-1")
    score(app, document.text.replace("superb", "dull", 1)).sees("“superb” → “dull”").sees(
        "P(positive)"
    )
    assert app.states(0).count("evidence") == document.evidence.sum() - 1


def test_the_tour_visits_each_stop_and_is_offered_once(app):
    app.open().press("New here? Take the tour")
    for number in range(1, 7):
        app.sees(f"Tour, {number} of 7").press("Next stop")
    app.sees("Prepare for a lecture").press("End the tour").open()
    expect(app.page.get_by_role("button", name="Take the tour", exact=True)).to_be_visible()
