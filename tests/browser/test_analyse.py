"""What a click in Analyse opens is in sight, and leads on to its place in Compare."""

import pytest
from playwright.sync_api import expect

from rationale.analysis import kinds, passages
from rationale.analysis.analysed import Analysed
from rationale.evaluation import slices
from rationale.evaluation.finding import ORDERS

pytestmark = pytest.mark.browser

RUNS = ["sample-essays-compositional-s1", "sample-essays-mean-s1"]
LINK = f"analyse?dataset=sample-essays&runs={','.join(RUNS)}"


@pytest.fixture
def scored(served):
    runs = tuple(map(served.runs.open, RUNS))
    return Analysed(served.dataset("sample-essays"), "dev", runs=runs)


def listed(app):
    return app.page.get_by_role("dialog").locator("tbody tr")


def test_two_clicks_download_a_report_with_three_examples_of_each_kind(app, scored):
    app.open(LINK).page.get_by_role("button", name="Report").click()
    report = app.download("HTML").read_text(encoding="utf-8")
    app.page.set_content(report)
    counts = []
    for run in scored.runs:
        for each in kinds.of_run(scored, run).errors:
            examples = app.page.locator(f'[data-kind="{each.kind}"][data-run="{run.id}"] li')
            counts.append(examples.count())
            assert counts[-1] == min(3, each.spans)
    assert counts.count(3) > len(kinds.KINDS)


def test_a_finding_leads_to_its_examples_and_those_to_their_place(app):
    app.open("analyse?dataset=sample-reviews&runs=sample-reviews-compositional-s1")
    app.page.get_by_role("button", name="Examples").last.click()
    expect(listed(app)).to_have_count(3)
    expect(listed(app).last).to_be_in_viewport()
    app.page.keyboard.press("Escape")
    app.until(pick=None).page.get_by_role("button", name="Examples").first.click()
    listed(app).first.click()
    expect(app.view.locator(".human [data-selected]").first).to_be_in_viewport()


def test_a_kind_is_broken_down_and_back_returns_to_its_list(app, scored):
    words, run = scored.words, scored.runs[1]
    commonest = next(iter(slices.by_error_type(words).values()))
    missed = words.spans(commonest & kinds.mask(scored, run, "whole-span"))
    app.open(f"{LINK}&tab=errors").page.locator(f'[value="whole-span:{run.id}"]').click()
    app.until(kind=f"whole-span:{run.id}").choose("Breakdown", "By annotated error type")
    app.page.locator(f'[value^="{run.id}:"]').first.click()
    expect(listed(app)).to_have_count(len(missed))
    expect(listed(app).first).to_be_in_viewport()
    picked = app.settle().query
    listed(app).first.click()
    expect(app.view.locator(".panel.run").nth(1).locator("[data-selected]").first).to_have_class(
        "miss"
    )
    assert app.back().query == picked
    expect(listed(app)).to_have_count(len(missed))


def test_an_example_is_opened_by_keyboard_and_not_by_passing_through(app):
    app.open(f"{LINK}&tab=errors").page.get_by_role("combobox", name="Breakdown").focus()
    link = app.page.get_by_role("table", name="Passages").locator("tbody button").first
    for _ in range(3):
        if not link.evaluate("link => link.matches(':focus')"):
            app.page.keyboard.press("Tab")
    expect(link).to_be_focused()
    app.page.keyboard.press("ArrowDown")
    assert "doc" not in app.settle().query
    app.page.keyboard.press("Enter")
    expect(app.view.locator(".human [data-selected]").first).to_be_in_viewport()


def test_compare_steps_through_the_documents_worth_reading(app, scored):
    worst = list(scored.ranked(ORDERS["worst"], scored.runs[:1]))
    app.open(f"{LINK}&tab=errors&kind=all:{RUNS[0]}").press("Read the worst documents")
    app.until(doc=worst[0], order="worst").press("Next").until(doc=worst[1])
    app.visit("Analyse").segment("What changed?").sees("95% interval")
    leads = scored.ranked(ORDERS["lead"], scored.runs)
    app.press("Compositional is ahead").until(doc=next(iter(leads)), order="lead")


def test_a_selection_in_compare_leads_to_what_if(app, scored):
    app.open(f"?{LINK.partition('?')[2]}&doc=essay-01").drag_over(1, 2).press("What if?")
    app.until(tab="reliance").sees("In document essay-01")
    phrase = passages.within(scored.documents["essay-01"], 1, 3).text
    expect(app.page.get_by_role("textbox", name="What if?")).to_have_value(phrase)
