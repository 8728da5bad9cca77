"""Every row, cell and bar of Analyse leads to its own words, and those to their place."""

import pytest
from playwright.sync_api import expect

from rationale.evaluation import slices
from rationale.evaluation.finding import ORDERS
from rationale.reports.analysed import Analysed

pytestmark = pytest.mark.browser

RUNS = ["sample-essays-compositional-s1", "sample-essays-mean-s1"]
LINK = f"analyse?dataset=sample-essays&runs={','.join(RUNS)}"
BARS = ".bars .point"


@pytest.fixture
def scored(served):
    return Analysed(served.dataset("sample-essays"), "dev")


def test_the_errors_listed_are_those_of_the_bar_or_cell_clicked_last(app, served, scored):
    types = list(slices.by_error_type(scored.words).values())

    def sees_errors(run, row):
        marks = scored.marked(served.runs.open(RUNS[run])).marks
        expect(
            app.page.get_by_text(f"Errors of {('Compositional', 'Mean')[run]} in")
        ).to_be_visible()
        contexts = app.page.get_by_role("table", name="Contexts").locator("tbody tr")
        expect(contexts).to_have_count(int((types[row] & ~marks).sum()))

    app.open(f"{LINK}&tab=errors&by=error-types").sees("Token recall").click_mark(BARS, 0)
    sees_errors(0, 0)
    app.click_row(2, link=1)
    sees_errors(1, 2)
    app.click_mark(BARS, 0)
    sees_errors(0, 0)
    picked = app.click_row(1, link=1).query
    app.click_row(0, table=1)
    expect(app.view.locator(".run").nth(1).locator("[data-selected]")).to_have_class("miss")
    assert app.back().query == picked
    sees_errors(1, 1)


def test_a_document_is_opened_by_keyboard_and_not_by_passing_through(app, served, scored):
    ranked = list(scored.ranked(ORDERS["lead"], list(map(served.runs.open, RUNS))))
    app.open(f"{LINK}&order=lead").page.get_by_role("combobox", name="Second run").focus()
    link = app.page.get_by_role("button", name=ranked[0])
    for _ in range(3):
        if not link.evaluate("link => link.matches(':focus')"):
            app.page.keyboard.press("Tab")
    expect(link).to_be_focused()
    app.page.keyboard.press("ArrowDown")
    assert "doc" not in app.settle().query
    app.page.keyboard.press("Enter")
    app.until(doc=ranked[1], order="lead")
    expect(app.view.locator(".human [data-selected]").first).to_be_in_viewport()


def test_a_word_a_bar_of_scores_and_a_point_lead_to_their_places(app):
    app.open(f"{LINK}&tab=errors&by=words").click_row(0, table=1).click_row(0, table=2)
    expect(app.view.locator(".run").first.locator("[data-selected]")).to_have_class("miss")
    app.visit("Analyse").pick("Score").click_mark(BARS, 0).sees("evidence from 0 to 0.05")
    app.click_row(0)
    expect(app.view.locator(".human [data-selected]")).to_be_in_viewport()
    app.visit("Analyse").segment("Head to head").sees("95% interval")
    app.click_mark(".scatterlayer .point").until(doc="essay-01")
