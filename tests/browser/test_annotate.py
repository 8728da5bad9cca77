"""From a table of texts and labels to a guided run, with no option touched."""

import random

import pytest
from playwright.sync_api import expect

from rationale.jobs.queue import Queue
from rationale.operations import annotating
from tests.jobs.test_queue import wait

pytestmark = [pytest.mark.browser, pytest.mark.weights]

SUBJECTS = ["The soup", "Our room", "The staff", "The view", "Her talk", "This book"]
VERDICTS = {"positive": ["lovely", "superb", "great"], "negative": ["awful", "dull", "poor"]}


def table():
    """Model-written. The fourth word decides the label."""
    draw = random.Random(0)
    rows = [
        f"{subject} was {word} {draw.choice(['today', 'again', 'as ever'])},{label}"
        for subject in SUBJECTS
        for label, words in VERDICTS.items()
        for word in words
    ]
    return "\n".join(["text,label", *rows])


def test_import_train_annotate_retrain_and_compare(app, served, roberta, tmp_path, untimed):
    def finish():
        assert wait(Queue(served).jobs()[-1]).state == "done"

    def work():
        return served.corrections.read("mine").edits

    (tmp_path / "mine.csv").write_text(table())
    app.open("datasets?tab=import")
    app.page.locator("input[type=file]").set_input_files(tmp_path / "mine.csv")
    app.page.get_by_role("button", name="Import", exact=True).click()
    app.sees("Import mine.csv as mine")
    finish()
    app.open("train?dataset=mine").press("Start training").sees("Evidence rate, auto on mine")
    finish()

    app.visit("Annotate").fill("Your name", "First reader").press("Start annotating")
    app.sees("0 annotated")
    expect(app.view.locator(".panel")).to_have_count(1)  # no model's scores
    for count in range(1, 5):
        app.drag_over(3, 3).sees(f"{count} annotated").press("Next document")
    app.press("Skip").sees("1 skipped")
    app.view.locator(".text").first.focus()
    for key in ["ArrowRight"] * 4 + ["Space"]:  # the first press is on the first word
        app.page.keyboard.press(key)
    app.sees("5 annotated").reload()
    expect(app.view.locator(".text .evidence")).to_have_count(1)
    app.sees("You are First reader")
    app.page.keyboard.press("n")
    app.sees("Not annotated yet").page.keyboard.press("e")
    app.sees("6 annotated")
    assert [each.spans for each in work()] == [*[[(3, 4)]] * 4, None, [(3, 4)], []]

    app.press("Retrain with the annotations")
    finish()
    app.sees("guided by 6 documents").sees("Cross-validated MAP").sees("What changed on dev")
    runs = annotating.learning_runs(served, served.dataset("mine"))
    assert [run.record.variant for run in runs] == ["evidence-rate-auto", "evidence-rate-guided"]
    app.press("Compare the two runs")
    expect(app.view).to_contain_text("Evidence rate, auto")
    expect(app.view).to_contain_text("6 annotations")
