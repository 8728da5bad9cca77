"""The whole view lives in the URL, and survives a page change, a reload and Back."""

import os
import random
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import rationale
from rationale.ui.pages import PAGES

pytestmark = pytest.mark.browser

STEPS = int(os.environ.get("WALK_STEPS", 12))
SEED = int(os.environ.get("WALK_SEED", 7))
RUNS = "sample-essays-compositional-s1,sample-essays-mean-s1"
ESSAYS = f"dataset=sample-essays&runs={RUNS}"

# All that a reader sees of the view: the controls' values, the text, and each word's colour.
_SEEN = """() => {
    const all = (root, selector) => [...root.querySelectorAll("*")].flatMap(each => [
        ...(each.matches(selector) ? [each] : []),
        ...(each.shadowRoot ? all(each.shadowRoot, selector) : []),
    ]);
    const page = document.querySelector("[data-testid=stAppViewContainer]");
    const chosen = "[aria-checked=true], [aria-pressed=true], [data-tag], details[open] > summary";
    const text = "[data-testid=stMain] [data-testid=stMarkdown], .panel, .head";
    return {
        title: document.title,
        values: all(page, "input:not([type=file]), textarea").map(each => each.value),
        chosen: all(page, chosen).map(each => each.textContent),
        text: all(page, text).map(each => each.textContent),
        cells: all(page, "[data-testid=stDataFrame]").length,
    };
}"""


def seen(app):
    view = app.page.evaluate(_SEEN)
    panels = app.view.locator(".panel").count() if app.view.count() else 0
    return view | {"words": [app.states(panel) for panel in range(panels)]}


def address_of(app):
    app.page.evaluate("0")
    parts = urlsplit(app.page.url)
    return f"{parts.path.lstrip('/')}?{parts.query}"


def any_option(app, label, chance):
    box = app.page.get_by_role("combobox", name=label)
    box.click()
    options = app.page.get_by_role("option").filter(has_not_text="Select all")
    options.first.wait_for()
    options.nth(chance.randrange(min(5, options.count()))).click()
    app.page.keyboard.press("Escape")
    app.settle()


def any_document(app, chance):
    app.view.get_by_label("Document", exact=True).select_option(index=chance.randrange(5))
    app.settle()


def any_segment(app, label, chance):
    buttons = app.page.get_by_role("radiogroup", name=label).get_by_role("radio")
    buttons.nth(chance.randrange(buttons.count())).click()
    app.settle()


def set_rule(app, chance):
    slider = app.view.get_by_role("slider", name=chance.choice(["Threshold", "Top k"]))
    slider.click(position={"x": chance.randrange(8, 60), "y": 6})
    app.settle()


def possible_steps(app, chance):
    def has(role, name):
        return app.page.get_by_role(role, name=name).count() == 1

    pages = ["Compare", "Compare", "Analyse", "Analyse", "Results", "Runs"]
    steps = {"page": lambda: app.visit(chance.choice(pages))}
    if has("radiogroup", "Split"):
        steps["split"] = lambda: any_segment(app, "Split", chance)
    if has("combobox", "Runs"):
        steps["runs"] = lambda: any_option(app, "Runs", chance)
    if app.view.count():
        steps["rule"] = lambda: set_rule(app, chance)
        steps["document"] = lambda: any_document(app, chance)
    elif has("radiogroup", "View"):
        steps["tab"] = lambda: any_segment(app, "View", chance)
    return steps


def test_after_each_step_of_a_random_walk_a_new_tab_shows_the_same_view(app, tab, address):
    chance, taken = random.Random(SEED), []
    app.open(f"?{ESSAYS}")
    history = [(address_of(app), seen(app))]
    for _ in range(STEPS):
        steps = possible_steps(app, chance)
        names = [*steps, *["back"] * (len(history) > 1)]
        taken.append(name := min(names, key=lambda name: taken.count(name) + chance.random()))
        if name == "back":
            history.pop()
            app.back()
            assert (address_of(app), seen(app)) == history[-1], taken
        else:
            steps[name]()
        link, view = address_of(app), seen(app)
        print(name, link)
        if link != history[-1][0]:
            history.append((link, view))
        other = tab(address).open(link)
        assert seen(other) == view, (taken, link)
        other.page.close()
    assert {"page", "split", "runs", "rule", "back"} <= set(taken)


def test_the_rule_and_the_place_outlast_visits_to_other_pages(app):
    app.open(f"?{ESSAYS}&split=test&rule=threshold:0.3").press("Next")
    place = app.query
    app.visit("Analyse").sees("0.3")
    assert app.query["rule"] == "threshold:0.3"
    assert app.visit("Results").visit("Notes").visit("Compare").query == place
    assert app.visit("Compare").query == place
    assert app.press("Next").query["rule"] == "threshold:0.3"


def test_a_default_split_is_not_passed_on_as_a_choice(app):
    assert app.open().query["split"] == "dev"
    assert app.visit("Results").query["split"] == "test"
    assert app.visit("Compare").query["split"] == "dev"


def test_runs_with_one_name_keep_their_places(app, served):
    documents = served.dataset("sample-reviews").split("dev")
    ids = [
        rationale.add_scores(
            served,
            dataset="sample-reviews",
            split="dev",
            scores=[[value] * len(each.words) for each in documents],
            name="Mistral",
        ).id
        for value in (0.1, 0.9)
    ]
    for id, state in zip(ids, ("miss", "hit"), strict=True):
        app.open(f"?dataset=sample-reviews&runs={id}").press("Next").press("Previous")
        assert app.query["runs"] == id
        assert any(state in each for each in app.states(1))


def test_the_tour_survives_a_reload(app):
    app.open().press("Take the tour").press("Next stop").reload().sees("Tour, 2 of")
    assert "tour" not in app.press("End the tour").query


def test_forward_returns_to_the_view_that_back_left(app):
    first = app.open(f"analyse?{ESSAYS}").query
    second = app.segment("What does it rely on?").query
    assert app.back().query == first
    app.page.evaluate("history.forward()")
    assert app.settle().sees("See which verdicts flip").query == second


def test_the_whole_menu_is_in_sight_on_a_laptop_and_one_tap_away_on_a_phone(app):
    app.open("datasets")
    for page in PAGES.values():
        expect(app.page.get_by_role("link", name=page.title, exact=True)).to_be_in_viewport()
    app.page.set_viewport_size({"width": 390, "height": 800})
    app.reload().page.get_by_test_id("stExpandSidebarButton").click()
    for page in PAGES.values():
        expect(app.page.get_by_role("link", name=page.title, exact=True)).to_be_in_viewport()
