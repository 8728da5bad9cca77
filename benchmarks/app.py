"""The app in Chromium.

Run: python -m benchmarks.app [recolouring] [stepping] [start] [analysis] [typing] [clicking]
"""

import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import rationale
from benchmarks.timing import run_chosen
from rationale.data import words
from rationale.data.dataset import About
from rationale.workspace.workspace import Workspace
from tests.browser import driver

# From an action to the end of that frame's style, layout and paint on the main thread.
FRAMES = """async (element, values) => {
  const times = [];
  for (const value of values) {
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    ACT;
    await new Promise((done) => {
      const channel = new MessageChannel();
      channel.port1.onmessage = done;
      channel.port2.postMessage(null);
    });
    times.push(performance.now() - began);
  }
  return times;
}"""
DRAG = FRAMES.replace("ACT", 'element.value = value; element.dispatchEvent(new Event("input"))')
CLICK = FRAMES.replace("ACT", "element.children[value].click()")
STEP = FRAMES.replace(
    "ACT",
    """const { view } = element.closest(".view"), last = view.scene;
    element.click();
    if (view.scene.id === last.id) throw Error("The next document was not there.")""",
)
# From a click to the end of the script's run, and the frame after it.
ANSWER = """async (element) => {
  const app = document.querySelector("[data-testid=stApp]");
  const reach = (state) => new Promise((done) => {
    const idle = () => app.dataset.testScriptState === "notRunning";
    const look = () => (idle() === state ? done() : setTimeout(look, 2));
    look();
  });
  const began = performance.now();
  element.getRootNode().activeElement?.blur(); // which sends a typed text
  element.click();
  await reach(false);
  await reach(true);
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - began) / 1000;
}"""


def six_runs(workspace, dataset):
    """Uniform scores are the hardest to draw: words change at every step of a slider."""
    generator, name = np.random.default_rng(0), list(dataset.splits)[-1]
    runs = [
        rationale.add_scores(
            workspace,
            dataset=dataset.id,
            split=name,
            scores=[generator.random(len(each)) for each in dataset.split(name)],
            name=f"Uniform {number}",
        )
        for number in range(6)
    ]
    ids = ",".join(run.id for run in runs)
    return f"dataset={dataset.id}&split={name}&rule=threshold:0.8&runs={ids}"


def sample_words(count):
    documents = Workspace().datasets.open("sample-reviews").split("train")
    return [word for each in documents for word in each.words][:count]


def opened(browser, address, path):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    return driver.App(page, address).open(path)


def recolouring():
    with TemporaryDirectory() as home, driver.chromium() as browser:
        workspace, text = Workspace(home), sample_words(2700)
        document = words.from_sentences("long", [text[n : n + 20] for n in range(0, 2700, 20)])
        document = replace(document, label=1, annotations={"a": np.arange(2700) % 30 < 4})
        link = six_runs(
            workspace, workspace.datasets.add("long", About(title="Long"), {"dev": [document]})
        )
        with driver.serving(home) as (address, _):
            for view in ("lanes", "text", "table"):
                app = opened(browser, address, f"?{link}&view={view}")
                for name in ("Threshold", "Top k"):
                    app.page.wait_for_timeout(1500)
                    values = [*range(1, 100, 2), *range(99, 0, -2)]
                    times = app.view.get_by_role("slider", name=name).evaluate(DRAG, values)
                    slow = np.quantile(times, 0.95)
                    print(f"{view}, {name}: median {median(times):.1f} ms, p95 {slow:.1f} ms")
                app.page.close()


def stepping():
    """From a click on Next to the frame with the next review, and to the server's answer."""
    variants = ("weighted", "topk-rest0", "compositional", "evidence-rate-auto")
    runs = ",".join(f"imdb-pos-{variant}-s1" for variant in variants)
    with TemporaryDirectory() as home, driver.chromium() as browser:
        Workspace(home).dataset("imdb-pos")
        with driver.serving(home) as (address, _):
            for view in ("lanes", "text", "table"):
                app = opened(browser, address, f"?dataset=imdb-pos&runs={runs}&view={view}")
                button, times = app.page.get_by_role("button", name="Next"), []
                for _ in range(20):
                    times += button.evaluate(STEP, [0])
                    shown = app.view.evaluate("root => root.view.scene.id")
                    app.until(doc=shown)
                answers = [button.evaluate(ANSWER) for _ in range(5)]
                print(
                    f"{view}: median {median(times):.0f} ms, at most {max(times):.0f} ms; "
                    f"the one after is ready in {1000 * median(answers):.0f} ms"
                )
                app.page.close()


def start():
    with TemporaryDirectory() as home, driver.chromium() as browser:
        bare = Path(home, "bare.py")
        bare.write_text("import streamlit as st\nst.write('Ready')\n")
        cases = {"bare": ({"script": bare}, "text=Ready"), "Rationale": ({}, driver.A_HIT)}
        times = {name: [] for name in cases}
        for _ in range(5):
            for name, (script, sign) in cases.items():
                page, began = browser.new_page(), time.perf_counter()
                with driver.serving(home, **script) as (address, _):
                    page.goto(address)
                    page.locator(sign).first.wait_for()
                    times[name].append(time.perf_counter() - began)
                page.close()
    plain, ours = map(median, times.values())
    print(f"Median of 5: bare {plain:.2f} s, a coloured document {ours:.2f} s, {ours / plain:.2f}x")


def analysis():
    """Open each tab of Analyse, twice."""
    views = ["What kinds of mistake?", "What does it rely on?", "Is the annotation wrong?"]
    views += ["What changed?", "Findings"]
    with TemporaryDirectory() as home, driver.chromium() as browser:
        workspace = Workspace(home)
        links = {name: six_runs(workspace, workspace.dataset(name)) for name in ("imdb-pos", "fce")}
        with driver.serving(home) as (address, _):
            for name, link in links.items():
                app = opened(browser, address, f"analyse?{link}")
                for visit in ("first", "later"):
                    times = []
                    for view in views:
                        button = app.page.get_by_role("radiogroup").get_by_text(view, exact=True)
                        times.append(f"{view} {button.evaluate(ANSWER):.2f} s")
                        app.settle()
                    print(f"{name}, {visit}:", ", ".join(times))


def typing():
    readings = {"by sentence": "compositional evidence-rate", "whole": "weighted mean topk-rest0"}
    readings["both"] = " ".join(readings.values())
    text = sample_words(3000)
    with (
        TemporaryDirectory() as home,
        driver.chromium() as browser,
        driver.serving(home) as (address, _),
    ):
        for name, variants in readings.items():
            runs = ",".join(f"fce-{variant}-s1" for variant in variants.split())
            app, times = opened(browser, address, f"try?dataset=fce&runs={runs}"), []
            for first in range(0, 3000, 500):
                app.page.get_by_label("Your text").fill(" ".join(text[first : first + 500]))
                times.append(
                    app.page.get_by_role("button", name="Score", exact=True).evaluate(ANSWER)
                )
                app.page.wait_for_timeout(500)
            print(f"500 words, reading {name} ({variants}): median {median(times[1:]):.2f} s")


def clicking():
    """Removing a word's attention on the SANA page, in the median and the longest review."""
    with TemporaryDirectory() as home, driver.chromium() as browser:
        workspace = Workspace(home)
        run, split = "imdb-pos-bigru-task-sana-s1", workspace.dataset("imdb-pos").split("dev")
        predictions = workspace.runs.open(run).predictions("dev")
        traced = sorted((each for each in split if predictions[each.id].arrays), key=len)
        with driver.serving(home) as (address, _):
            for document in (traced[len(traced) // 2], traced[-1]):
                app = opened(browser, address, f"sana?dataset=imdb-pos&run={run}&doc={document.id}")
                text = app.page.locator(".counterfactuals .attention .text")
                text.wait_for()
                app.page.wait_for_timeout(1500)
                times = text.evaluate(CLICK, list(range(0, 120, 3)))
                assert text.locator("span").count() == len(document)
                assert text.locator("[data-removed]").count() == len(times)
                slow = np.quantile(times, 0.95)
                print(f"{len(document):,} words: median {median(times):.0f} ms, p95 {slow:.0f} ms")
                app.page.close()


if __name__ == "__main__":
    run_chosen(
        {each.__name__: each for each in (recolouring, stepping, start, analysis, typing, clicking)}
    )
