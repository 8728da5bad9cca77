"""Careless people, each in their own browser: nothing of theirs is lost or taken for another's."""

import json

import pytest
from playwright.sync_api import expect

from rationale.data.dataset import About
from tests import tiny

pytestmark = pytest.mark.browser

# A click on a word, and at once one on a button, so that the server cannot answer between them.
HURRY = """async (word, name) => {
    word.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true, button: 0 }));
    dispatchEvent(new PointerEvent("pointerup"));
    await new Promise((done) => setTimeout(done, 1));
    [...document.querySelectorAll("button")].find((each) => each.innerText.includes(name)).click();
}"""


def give_name(app, name):
    app.page.get_by_label("Your name", exact=True).fill(name)  # without Enter
    expect(app.view).to_have_count(0)
    return app.press("Start annotating")


def drag(app, first, last):
    """Drag without waiting for the server."""
    app.words().nth(first).hover()
    app.page.mouse.down()
    app.words().nth(last).hover()
    app.page.mouse.up()


def test_two_people_annotate_the_same_documents_and_each_mark_keeps_its_author(
    tab, address, served
):
    documents = [tiny.document("a b c d e f g h i j", 1, id=f"d{n}") for n in range(6)]
    served.datasets.add("together", About(title="together"), {"train": documents})
    ann, bo = (tab(address, locale="en-GB") for _ in range(2))  # two browsers

    def marks():
        dataset = served.dataset("together")
        return {
            (dataset.annotator_name(who), each.id): its.nonzero()[0].tolist()
            for each in dataset.split("train")
            for who, its in each.annotations.items()
        }

    def saved():
        for app in (ann, bo):
            app.settle().sees("All changes are saved")

    give_name(ann.open("annotate?dataset=together"), "Ann").sees("You are Ann")
    first = ann.query["doc"]
    drag(ann, 0, 2)
    bo.open(ann.page.url.removeprefix(f"{address}/"))  # her link does not make him her
    give_name(bo, "ann").sees("Ann is an annotator here already")
    give_name(bo, "Bob").sees("You are Bob")
    expect(bo.view.locator(".text .evidence")).to_have_count(0)
    for app, start, stop in ((bo, 1, 4), (ann, 6, 6), (bo, 9, 8), (ann, 1, 1), (bo, 2, 2)):
        drag(app, start, stop)
    bo.page.on("dialog", lambda dialog: dialog.accept())  # it asks while changes are unsaved
    bo.reload().sees("You are Bob")
    ann.words().nth(7).evaluate(HURRY, "Next document")
    second = ann.sees("Not annotated yet").settle().query["doc"]
    drag(ann, 3, 3)
    saved()

    bo.open("annotate?dataset=together").sees("You are Bob")
    bo.choose("Offer", "The documents of Ann").until(doc=second).sees("1 left")
    bo.words().nth(5).evaluate(HURRY, "No evidence")
    saved()
    bo.press("Rename").page.get_by_label("New name").fill("Bo")
    bo.press("Save the name").sees("You are Bo.")
    wanted = {
        ("Ann", first): [0, 2, 6, 7],
        ("Bo", first): [1, 3, 4, 8, 9],
        ("Ann", second): [3],
        ("Bo", second): [5],
    }
    assert marks() == wanted

    give_name(ann.press("Not you?"), "Cy").sees("You are Cy")
    third = ann.reload().sees("You are Cy").query["doc"]
    drag(ann, 4, 4)
    saved()
    assert marks() == wanted | {("Cy", third): [4]}
    ann.open("annotate?dataset=together")  # two people have used this browser, so it asks
    give_name(ann, "Ann").press("I am Ann").sees("2 annotated")
    assert "annotator-" not in ann.page.locator("body").inner_text()


def test_a_note_keeps_an_unanswered_drag_and_a_tag_typed_without_enter(app, served):
    app.open("?dataset=sample-reviews&doc=review-01")
    for word in (3, 5, 7):
        app.words().nth(word).evaluate(HURRY, "Note")
        app.page.get_by_label("Or a new tag").fill(f"tag {word}")
        app.press("Save the note")
        expect(app.page.get_by_role("dialog")).to_have_count(0)
    notes = [(n.tag, json.loads(served.notes.scene(n.id))["selection"]) for n in served.notes.all()]
    assert notes == [(f"tag {word}", [word, word + 1]) for word in (3, 5, 7)]
