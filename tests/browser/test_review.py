"""The review queue, and the list of short texts."""

import pytest
from playwright.sync_api import expect

from tests.workspace.test_decisions import add_gaps

pytestmark = pytest.mark.browser


def test_quick_keys_decide_on_one_span_each_and_survive_a_reload(app, served):
    def decisions():
        return [(each.id, each.tag) for each in served.corrections.read("gaps").decisions]

    add_gaps(served)
    app.open("analyse?dataset=gaps&split=test").segment("Is the annotation wrong?").sees(
        "0 decided"
    )
    expect(app.page.locator(".card p")).to_have_text("a fine <b>film</b> and superb night 0")
    app.page.keyboard.type("amauumtCalm humour\n1")
    app.page.keyboard.down("m")
    app.page.keyboard.down("m")  # a held key repeats
    app.page.keyboard.up("m")
    app.reload().sees("5 decided, the last as “model wrong”. Tables keep").sees("2 of 5: 40%")
    tags = ["annotation wrong", "model wrong", "calm humour", "calm humour", "model wrong"]
    assert decisions() == [(f"d{n}", tag) for n, tag in enumerate(tags)]

    app.press("take back").sees("4 decided")
    app.page.get_by_role("button", name="model wrong").dblclick()
    app.settle().sees("5 decided")
    for _ in tags:
        app.page.keyboard.press("ArrowLeft")
    app.sees("Decided: annotation wrong").page.keyboard.press("o")
    app.until(doc="d0", words="5-5").sees("Evidence, corrected")

    app.open("results?dataset=gaps&tab=metrics")
    expect(app.page.get_by_text("measured with corrections")).to_have_count(0)
    app.page.get_by_text("Use the review's corrections").click()
    app.sees("measured with corrections to 1 document")


def test_short_texts_open_as_a_list_that_follows_the_cut_off(app, served):
    add_gaps(served, "short")
    rows = app.page.locator(".text-list tbody tr")
    app.open("?dataset=short&split=test&rule=threshold:0.905")
    expect(rows).to_have_count(30)
    expect(rows.last).to_be_in_viewport(ratio=1)
    expect(rows.first).to_contain_text("<b>film</b>")
    expect(rows.locator(".hit")).to_have_count(30)
    expect(rows.locator(".false")).to_have_count(10)

    app.press("Next →")
    expect(rows).to_have_count(10)
    rows.nth(1).click()
    app.until(doc="d31")
    expect(app.view).to_contain_text("night 31")
    app.press("List")
    expect(rows).to_have_count(10)
    for link in ("doc=d3", "tour=1"):
        expect(app.open(f"?dataset=short&split=test&{link}").view).to_be_visible()
