import random
import re
from pathlib import Path

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from rationale.workspace.corrections import Change
from rationale.workspace.edits import replayed
from tests import tiny
from tests.browser import driver
from tests.browser.accessibility import serious_faults
from tests.viewer import made

pytestmark = pytest.mark.browser

# Each message, in either direction, waits up to 0.4 s. A socket keeps their order.
SLOW_NETWORK = """{
    let seed = SEED;
    const wait = () => (400 * (seed = (seed * 16807) % 2147483647)) / 2147483647;
    const line = (last = Promise.resolve()) => (deliver) => {
        const due = new Promise((done) => setTimeout(done, wait()));
        last = Promise.all([last, due]).then(deliver);
    };
    const [down, up] = [line(), line()];
    const { addEventListener, send } = WebSocket.prototype;
    WebSocket.prototype.addEventListener = function (type, listener, options) {
        const late = (event) => down(() => { window.delayed = true; listener.call(this, event); });
        addEventListener.call(this, type, type === "message" ? late : listener, options);
    };
    WebSocket.prototype.send = function (message) { up(() => send.call(this, message)); };
}"""


def marked(app):
    return [word for word, state in enumerate(app.states(0)) if state == "evidence"]


def saved(app):
    app.page.wait_for_function("root => !root.view.unsaved.length", arg=app.view.element_handle())
    return app.sees("All changes are saved")


def unmarked_dataset(served, name):
    documents = [tiny.document("word " * 40, 1, [], id) for id in ("first", "second")]
    return tiny.add_planted(served, name, {"dev": documents})


def test_a_cold_start_shows_evidence_in_sight_and_browsing_never_loads_torch(tab, tmp_path):
    with driver.serving(tmp_path) as (address, server):
        app = tab(address).open("analyse")  # a cold link, which skips app.py
        app.visit("Results").visit("Datasets").open("runs").open()
        expect(app.view.locator(".human .text .evidence").first).to_be_in_viewport()
        app.view.locator(driver.A_HIT).first.wait_for()
        app.sees("Model-labelled evidence").sees("True label: positive")
        app.sees("evidence that the run marked").sees("marked, but not evidence")
        assert app.view.get_by_role("slider", name="Threshold").bounding_box()["width"] > 150
        assert not serious_faults(app.view)
        if hasattr(psutil.Process, "memory_maps"):
            libraries = [Path(each.path).name for each in psutil.Process(server.pid).memory_maps()]
            assert any("arrow" in name for name in libraries)
            assert not any("torch" in name for name in libraries)


def test_dragging_recolours_without_the_server_and_releasing_keeps_the_view_in_the_url(
    tab, address
):
    app, sent = tab(address), []
    app.page.on(
        "websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame))
    )
    app.open("?dataset=sample-essays&split=test&view=text")
    before, frames = app.states(1), len(sent)
    box = app.view.get_by_role("slider", name="Top k").bounding_box()
    app.page.mouse.move(box["x"] + 10, box["y"] + 8)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + box["width"] + 20, box["y"] + 8, steps=8)
    assert app.states(1) != before and frames and len(sent) == frames
    app.sees("You are tuning the rule on the test split")
    app.page.mouse.up()
    app.until(rule="top-k:1").press("Table").until(view="table")
    app.page.reload()
    expect(app.view.locator(".sheet tbody td").first).to_have_text(re.compile(r"^[01]\.\d+$"))
    expect(app.view.locator(".slider.active")).to_contain_text("100%")


def test_filter_search_and_step_by_keyboard_but_not_behind_a_dialog(app):
    app.open("?dataset=sample-essays").until(doc="essay-01", split="dev")
    app.page.keyboard.press("ArrowRight")
    app.until(doc="essay-02").shows("essay-02").press("Note")
    app.page.get_by_label("Remark", exact=True).fill("Unsaved")
    app.page.get_by_role("button", name="Save the note").press("ArrowRight")
    assert app.settle().query["doc"] == "essay-02"
    expect(app.page.get_by_label("Remark", exact=True)).to_have_value("Unsaved")
    app.page.keyboard.press("Escape")
    app.choose("Show", "True label: advanced").sees("True label: advanced")
    position = app.page.get_by_role("combobox", name="Document").locator(":checked")
    expect(position).to_have_text("1 of 6 · essay-02")
    app.choose("Show", "All documents").fill("Search", "BEATIFUL  balcony")
    expect(position).to_have_text("1 of 1 · essay-01")
    expect(app.view.locator(".human [data-found]")).to_have_text(["beatiful", "balcony"])
    app.view.locator(".text").first.focus()
    for key in "..>>":
        app.page.keyboard.press(key)
    app.until(words="2-4").fill("Search", "no such words").sees("No document passes")


def test_the_chosen_class_is_in_the_url_and_the_site_is_a_button_away(app, tab, served, tmp_path):
    dataset = served.dataset("sample-claims")
    run, document = made.signed(served, dataset), dataset.split("dev")[0]
    app.open(f"?dataset=sample-claims&runs={run.id}&doc={document.id}")
    app.unfold("Random").sees(made.REMARK)
    app.choose("Class whose scores are shown", dataset.classes[2]).until(**{"class": "2"})
    wanted = run.prediction("dev", document).class_scores[2] >= 0.5
    assert np.isin(app.states(1), ["hit", "false"]).tolist() == wanted.tolist()

    file = tmp_path / "site.html"
    file.write_bytes(app.press("Site").download("Download the site").read_bytes())
    sent = tab("file://", offline=True)
    sent.page.goto(f"{file.as_uri()}#class=2")
    assert sent.states(1) == app.states(1)


def test_a_link_to_what_is_gone_says_so_and_shows_what_is_there(app):
    app.open("?runs=*gone*&doc=$1$&rule=top-k:30&words=9-999999").sees("k cannot be 30")
    app.sees("The run *gone* is not in this workspace")
    app.sees("The link names a document $1$, which is not in the dev split")
    expect(app.view.locator(".run").first).to_be_visible()
    app.open("?dataset=gone").sees("The link names a dataset gone")
    expect(app.view.locator(".run").first).to_be_visible()


def test_the_view_follows_the_dark_theme(tab, address):
    view = tab(address, color_scheme="dark").open().view
    assert int(view.evaluate("e => getComputedStyle(e).color")[4:].partition(",")[0]) > 200
    assert not serious_faults(view)


def test_two_hundred_quick_changes_from_two_tabs_are_each_stored_once(tab, address, served):
    dataset, chance = unmarked_dataset(served, "hurried"), random.Random(0)
    run = made.tied(served, dataset)
    apps, halves = [tab(address), tab(address)], [range(20), range(20, 40)]
    for seed, app in enumerate(apps, start=1):
        app.page.add_init_script(SLOW_NETWORK.replace("SEED", str(seed)))
        app.open(f"?dataset=hurried&runs={run.id}&correct=1")
        assert app.page.evaluate("window.delayed")
    centres = """spans => spans.map(each => each.getBoundingClientRect())
        .map(box => [box.x + box.width / 2, box.y + box.height / 2])"""
    points = apps[0].words().evaluate_all(centres)

    marks, wanted = np.zeros(40, bool), [[], []]
    for _ in range(200):
        which = chance.randrange(2)
        mouse, first = apps[which].page.mouse, chance.choice(halves[which])
        last = chance.choice([first, chance.choice(halves[which])])
        mouse.move(*points[first])
        mouse.down()
        if last != first:
            mouse.move(*points[last])
        mouse.up()
        marks[min(first, last) : max(first, last) + 1] = not marks[first]
        wanted[which].append(marks[halves[which]].tolist())

    def history():
        edits, original = served.corrections.read(dataset).edits, dataset.split("dev")[0]
        states = (replayed(original, edits[: n + 1]).evidence for n in range(len(edits)))
        return np.array([np.zeros(40, bool) if each is None else each for each in states])

    for app in apps:
        saved(app)
    before = history()
    assert len(before) == 200
    for half, states in zip(halves, wanted, strict=True):
        changed = np.diff(before[:, half], axis=0, prepend=False).any(axis=1)
        assert before[changed][:, half].tolist() == states
    apps[0].reload().page.get_by_role("button", name="Undo").click()
    saved(apps[0])
    assert history().tolist() == before[:-1].tolist()
    assert marked(apps[0]) == before[-2].nonzero()[0].tolist()


def test_marks_by_keyboard_stay_with_their_document_when_the_next_one_comes(app, served):
    unmarked_dataset(served, "typed-marks")
    app.page.add_init_script(SLOW_NETWORK.replace("SEED", "3"))
    app.open("?dataset=typed-marks&correct=1").view.locator(".text").focus()
    assert not serious_faults(app.view)
    for key in (".", "Enter", "ArrowRight", "ArrowRight", *["Shift+ArrowRight"] * 3):
        app.page.keyboard.press(key)
    for key in ("Shift+ArrowLeft", "Escape", "ArrowRight"):
        app.page.keyboard.press(key)
    saved(app.shows("second"))
    assert marked(app) == []

    app.words().nth(7).hover()
    app.page.mouse.down()
    app.page.keyboard.press("ArrowLeft")  # the drag is still under way when the document changes
    app.shows("first").page.mouse.up()
    saved(app)
    evidence = [each.evidence for each in served.dataset("typed-marks").split("dev")]
    assert [each.nonzero()[0].tolist() for each in evidence] == [[0, 2, 3, 4], [7]]


def test_corrected_documents_are_listed_opened_and_reset(app, served):
    dataset = unmarked_dataset(served, "mended")
    change = Change(client="a tab", number=1, action="mark", words=range(3, 5))
    served.corrections.apply(dataset, "dev", "second", change)
    app.open("?dataset=mended&doc=first").unfold("Corrected: 1 document")
    app.sees("They are in dev").choose("Show", "Corrected").until(doc="second")
    assert marked(app.sees("Evidence, corrected")) == [3, 4]
    app.press("Reset them all").press("Bring back the originals")
    assert marked(app) == [] and not served.corrections.corrected(dataset)


@pytest.mark.corpora
def test_a_fetched_corpus_lights_up_and_its_text_is_exported_only_if_asked_for(app, corpora):
    app.open("?dataset=fce").sees("For non-commercial research and teaching only")
    app.press("Accept the licence and get FCE")
    app.view.locator(driver.A_HIT).first.wait_for()
    app.press("Figure").sees("This holds text of FCE").page.keyboard.press("Escape")
    app.press("Site").sees("Include the text.")
    expect(app.page.get_by_role("button", name="Download the site")).to_have_count(0)


def test_a_drag_in_the_query_corrects_the_query_alone(app, served):
    before = served.dataset("sample-claims").split("test")[0]
    app.open(f"?dataset=sample-claims&split=test&doc={before.id}&correct=1")
    app.view.locator(".human .query span").first.click()
    saved(app).sees("Evidence, corrected")
    after = served.dataset("sample-claims").split("test")[0]
    assert np.flatnonzero(after.query_evidence != before.query_evidence).tolist() == [0]
    assert after.evidence.tolist() == before.evidence.tolist()
