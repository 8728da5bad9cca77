import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from rationale.data import words
from rationale.data.prediction import Prediction
from rationale.evaluation.costs import Costs
from rationale.evaluation.metrics import judge, summarise
from rationale.evaluation.rules import Rule
from rationale.operations import storing
from rationale.training.result import Result
from rationale.viewer.scene import Scene
from tests import tiny
from tests.browser import driver

pytestmark = pytest.mark.browser


def stored(workspace, dataset, predict):
    """A run with the given scores."""
    predictions = {"dev": [predict(each) for each in dataset.split("dev")]}
    how = storing.recipe_fields(tiny.recipe("random", None))
    result = Result(predictions=predictions, costs=Costs(hardware="any"))
    return storing.store(workspace, dataset, result, **how, rule=Rule("threshold", 0.5))


def test_a_cold_start_shows_a_coloured_sample_and_browsing_never_loads_torch(tab, tmp_path):
    with driver.serving(tmp_path) as (address, server):
        app = tab(address).open("analyse")  # a cold link, which skips app.py
        app.sees("Documents worth reading").visit("Results").visit("Datasets").visit("Train")
        app.sees("Estimate:").open()
        expect(app.view.locator(".run .text .hit").first).to_be_visible()
        app.sees("Model-labelled evidence").sees("True label: positive")
        if hasattr(psutil.Process, "memory_maps"):
            libraries = [Path(each.path).name for each in psutil.Process(server.pid).memory_maps()]
            assert any("arrow" in name for name in libraries)
            assert not any("torch" in name for name in libraries)


def test_live_figures_and_colours_equal_pythons_with_ties_and_unread_words(app, served):
    dataset, draw = served.dataset("planted"), np.random.default_rng(0)

    def tied(document):
        scores = np.float32(draw.choice([0, 0.1, 0.29, 0.3, 0.7, 1], len(document)))
        return Prediction(id=document.id, scores=scores, unread=np.arange(len(document)) > 40)

    run, document = stored(served, dataset, tied), max(dataset.split("dev")[1::2], key=len)
    app.open(f"?dataset=planted&runs={run.id}&doc={document.id}")
    scene = Scene.of(dataset, "dev", document.id, [run])
    for name, kind in (("Threshold", "threshold"), ("Top k", "top-k")):
        for step in (1, 10, 29, 30, 70, 100):
            rule = Rule(kind, step / 100)
            app.slide(name, step)
            assert app.states(1) == scene.having(rule=rule).states(scene.columns[0])
            own = summarise([judge(document, run.prediction("dev", document), rule)])
            for scope, metrics in (
                ("document", own),
                ("split", run.evaluate(dataset, "dev", rule)),
            ):
                shown = app.view.locator(f"[data-of={scope}] td").evaluate_all(
                    "c => c.map(e => e.exact)"
                )
                expected = [metrics[f"token_{each}"] for each in ("precision", "recall", "f1")]
                assert shown == pytest.approx(expected, abs=1e-12)
    assert "unread" in app.states(1)


def test_dragging_recolours_without_the_server_and_releasing_keeps_the_view_in_the_url(
    tab, address
):
    app, sent = tab(address), []
    app.page.on(
        "websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame))
    )
    app.open("?dataset=sample-essays&split=test")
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
    expect(app.view.locator(".sheet tbody td").first).to_have_text(re.compile(r"^[01]\.\d\d$"))
    expect(app.view.locator(".slider.active")).to_contain_text("100%")


def test_filter_search_and_step_by_keyboard(app):
    app.open("?dataset=sample-essays").until(doc="essay-01", split="dev")
    app.page.keyboard.press("ArrowRight")
    app.until(doc="essay-02").sees("Sample essays, dev: essay-02")
    app.page.keyboard.press("ArrowLeft")
    app.until(doc="essay-01").choose("Show", "True label: advanced").sees("True label: advanced")
    expect(app.page.get_by_role("combobox", name="Document")).to_have_value("1 of 6 · essay-02")
    app.choose("Show", "All documents").fill("Search", "BEATIFUL  balcony")
    expect(app.page.get_by_role("combobox", name="Document")).to_have_value("1 of 1 · essay-01")
    app.view.locator(".text").first.focus()
    for key in "..>>":
        app.page.keyboard.press(key)
    app.until(words="2-4").fill("Search", "no such words").sees("No document passes")


def test_awkward_texts_stay_text_and_within_their_panel(app, served):
    texts = [replace(words.from_text(id, text), label=0) for id, text in tiny.AWKWARD.items()]
    dataset = tiny.add_planted(served, "awkward", {"dev": texts})
    stored(
        served, dataset, lambda each: Prediction(id=each.id, scores=np.ones(len(each), np.float32))
    )
    app.open("?dataset=awkward")
    for text in texts:
        app.sees(f"awkward, dev: {text.id}")
        assert app.words(1).all_text_contents() == text.words
        assert set(app.states(1)) == {"marked"}
        assert app.view.locator(".text").first.evaluate("e => e.scrollWidth <= e.clientWidth")
        direction = app.view.locator(".text p").first.evaluate("e => getComputedStyle(e).direction")
        assert (direction == "rtl") == (text.id == "right-to-left")
        app.page.keyboard.press("ArrowRight")


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("?runs=*gone*", "The run *gone* is not in this workspace"),
        ("?doc=$1$", "The link names a document $1$, which is not in the dev split"),
        ("?dataset=gone", "The link names a dataset gone"),
        ("?rule=top-k:30&words=9-999999", "k cannot be 30"),
    ],
)
def test_a_link_to_what_is_gone_says_so_and_shows_what_is_there(app, link, message):
    app.open(link).sees(message)
    expect(app.view.locator(".run").first).to_be_visible()


def test_the_view_follows_the_theme(tab, address):
    inks = [
        tab(address, color_scheme=scheme).open().view.evaluate("e => getComputedStyle(e).color")
        for scheme in ("light", "dark")
    ]
    light, dark = (int(ink[4:].partition(",")[0]) for ink in inks)
    assert light < 80 and dark > 200


@pytest.mark.corpora
def test_compare_lights_up_once_the_corpus_is_fetched(app, corpora):
    app.open("?dataset=fce").sees("For non-commercial research and teaching only")
    app.press("Accept the licence and get FCE")
    expect(app.view.locator(".run .text .hit").first).to_be_attached()
    app.press("Figure").sees("This holds text of FCE")
