"""Compare is for reading: the lanes, stepping without a wait, presenting, and a phone."""

import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from rationale.data.prediction import Prediction
from rationale.evaluation.rules import Rule
from rationale.viewer.scene import Scene
from tests import tiny
from tests.browser.accessibility import serious_faults
from tests.viewer import made

pytestmark = pytest.mark.browser

RUNS = [f"sample-reviews-{each}-s1" for each in ("weighted", "mean", "topk-rest0", "compositional")]
LONG_REVIEW = f"?dataset=sample-reviews&runs={','.join(RUNS)}&doc=review-03"
PHONE = {"width": 390, "height": 800}

# The words that can be seen whole, with the font size of each.
IN_SIGHT = """root => {
    const area = root.view.scroller.getBoundingClientRect();
    const seen = (box) => box.top >= area.top && box.bottom <= Math.min(area.bottom, innerHeight);
    return [...root.querySelectorAll(".human .text span")]
        .filter((span) => seen(span.getBoundingClientRect()))
        .map((span) => [span.className, parseFloat(getComputedStyle(span).fontSize)]);
}"""
# For each lane, the state of the bar that lies under the middle of each word.
UNDER_THE_WORDS = """root => root.view.text.columns.map((_, lane) =>
    [...root.querySelectorAll(".human .text span")].map((span) => {
        const svg = span.parentElement.querySelector(".bars");
        const [box, origin] = [span.getClientRects()[0], svg.getBoundingClientRect()];
        const x = box.left + box.width / 2 - origin.left;
        const y = box.bottom - origin.top + 3 + 6 * lane;
        const bar = [...svg.children[lane].querySelectorAll("[class$=-bar]")].find((path) =>
            [...(path.getAttribute("d") ?? "").matchAll(/M([\\d.]+) ([\\d.]+)h(\\d+)/g)].some(
                ([, left, top, size]) => Math.abs(top - y) < 3 && left <= x && x < +left + +size));
        return bar?.getAttribute("class").replace("-bar", "") ?? "plain";
    }))"""
# Nothing more reaches the server until `window.letGo()` is called.
HOLD_BACK = """() => {
    const [send, held] = [WebSocket.prototype.send, []];
    WebSocket.prototype.send = function (message) { held.push(() => send.call(this, message)); };
    window.letGo = () => { WebSocket.prototype.send = send; held.forEach((each) => each()); };
}"""


def centre(locator):
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def swipe(app, start, end):
    session = app.page.context.new_cdp_session(app.page)
    for step, (x, y) in enumerate(np.linspace(start, end, 8)):
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    app.page.wait_for_timeout(150)  # a finger that rests before it lifts flings nothing
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return app.settle()


def test_four_runs_leave_two_hundred_words_in_sight_above_the_right_bars(app, served):
    app.open(LONG_REVIEW)
    sizes = [size for _, size in app.view.evaluate(IN_SIGHT)]
    assert len(sizes) >= 200 and min(sizes) >= 14
    for line, tallest in ((".toolbar", 40), *((f".head:nth-child({n})", 24) for n in range(1, 6))):
        assert app.view.locator(line).bounding_box()["height"] < tallest
    assert not serious_faults(app.view)

    runs = list(map(served.runs.open, RUNS))
    scene = Scene.of(served.dataset("sample-reviews"), "dev", "review-03", runs)
    is_wide = np.array([len(word) > 1 for word in scene.text.words])  # a comma's bar overhangs
    for step, width in ((30, 1100), (70, 1280)):
        app.page.set_viewport_size({"width": width, "height": 720})
        app.settle().slide("Threshold", step)
        app.states(0)
        wanted = [scene.text.states(each, Rule("threshold", step / 100)) for each in scene.columns]
        drawn = np.array(app.view.evaluate(UNDER_THE_WORDS))
        assert drawn[:, is_wide].tolist() == np.array(wanted)[:, is_wide].tolist()

    app.view.get_by_role("slider", name="Threshold").click()
    assert "view" not in app.settle().query  # the layout goes on following the number of runs
    app.page.keyboard.press("ArrowRight")  # it is not for the slider
    app.until(doc="review-04").press("Table").until(view="table")
    assert app.view.locator(".sheet").nth(2).bounding_box()["y"] < 720


def test_hits_false_alarms_and_misses_differ_in_a_picture_without_colour(app, served):
    documents = [tiny.document("wordy " * 4, 1, [0, 2], "only")]
    dataset = tiny.add_planted(served, "shapes", {"dev": documents})
    scores = np.float32([1, 1, 0, 0])
    run = made.stored(served, dataset, lambda each: Prediction(id=each.id, scores=scores))
    app.open(f"?dataset=shapes&runs={run.id}&view=lanes")
    is_dark = np.array(Image.open(io.BytesIO(app.page.screenshot())).convert("L")) < 200

    def bar(word):
        box = app.words().nth(word).bounding_box()
        x, y = round(box["x"]), round(box["y"] + box["height"])
        return is_dark[y : y + 7, x + 4 : x + 28]

    rows = bar(0).any(axis=1)  # fonts differ by a pixel in where their line ends
    hit, false_alarm, miss, plain = (bar(word)[rows] for word in range(4))
    assert rows.sum() == 4
    assert hit.all() and not plain.any()
    assert (false_alarm == false_alarm[0]).all() and false_alarm.mean() == 0.5  # stripes
    assert miss[[0, 3]].all() and not miss[1:3].any()


def test_the_next_document_needs_no_server_and_work_on_it_is_not_taken_for_the_last(app, served):
    documents = [tiny.document(f"{id} b c d", 1, [], id) for id in ("one", "two", "three")]
    tiny.add_planted(served, "stepped", {"dev": documents})

    def step_and_click(query):
        app.open(f"?dataset=stepped&doc=one{query}").page.evaluate(HOLD_BACK)
        app.page.get_by_role("button", name="Next").click()
        assert app.words().first.inner_text() == "two"
        app.words().nth(2).click()

    step_and_click("&correct=1")
    app.page.evaluate("letGo()")
    app.until(doc="two").sees("All changes are saved")
    evidence = [
        each.evidence.nonzero()[0].tolist() for each in served.dataset("stepped").split("dev")
    ]
    assert evidence == [[], [2], []]

    step_and_click("")
    app.page.get_by_role("button", name="Note").click()
    app.page.evaluate("letGo()")
    app.press("Save the note")
    note = served.notes.all()[-1]
    stored = json.loads(served.notes.scene(note.id))
    assert (note.link["doc"], stored["id"], stored["selection"]) == ("two", "two", [2, 3])


@pytest.mark.parametrize("view", ["lanes", "text"])
def test_revealing_the_runs_keeps_the_evidence_in_sight(app, served, view):
    documents = [tiny.document("word " * 900, 1, [700, 701], "late")]
    dataset = tiny.add_planted(served, f"late-{view}", {"dev": documents})
    ids = ",".join(made.tied(served, dataset, seed).id for seed in range(3))
    app.open(f"?dataset={dataset.name}&runs={ids}&view={view}").press("Present")
    for shows in ("evidence", "runs"):
        app.page.keyboard.press("Space")
        expect(app.view).to_have_attribute("data-shows", shows)
        assert [state for state, _ in app.view.evaluate(IN_SIGHT)].count("evidence") == 2


def test_on_a_phone_a_scroll_marks_nothing_but_taps_mark_and_step(tab, address, served):
    tiny.add_planted(served, "touched", {"dev": [tiny.document("word " * 900, 1, [], "long")]})
    app = tab(address, has_touch=True)
    app.page.set_viewport_size(PHONE)
    app.open("?dataset=touched&correct=1")
    app.words().nth(1).tap()
    swipe(app.settle(), centre(app.words().nth(3)), centre(app.words().nth(5)))
    start = centre(app.words().nth(80))
    swipe(app, start, start - [0, 150]).sees("All changes are saved")
    assert app.view.evaluate("root => root.view.scroller.scrollTop") > 100
    assert served.dataset("touched").split("dev")[0].evidence.nonzero()[0].tolist() == [1, 3, 4, 5]

    app.open(f"{LONG_REVIEW}&view=text").page.get_by_role("button", name="Present").tap()
    expect(app.view).to_have_attribute("data-view", "lanes")
    for shows in ("evidence", "runs", "text"):
        app.page.get_by_role("button", name="Next").tap()
        expect(app.view).to_have_attribute("data-shows", shows)
    app.until(doc="review-04")
