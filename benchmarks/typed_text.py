"""Try a text in Chromium: 500 new words, and then a one-word edit. The edit's target is 0.3 s.

Run: python -m benchmarks.typed_text [FOLDER …]

Each folder is another checkout, such as an earlier release, to measure in the same run.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rationale.locations import ROOT
from rationale.workspace.workspace import Workspace
from tests.browser import driver

WORDS, TEXTS = 500, 3
BY_SENTENCE, WHOLE = ["compositional", "evidence-rate"], ["weighted", "mean", "topk-rest0"]
READINGS = {"by sentence": BY_SENTENCE, "whole": WHOLE, "both": BY_SENTENCE + WHOLE}

# From a press of Score to the frame that shows the new word, and to the one that shows all runs.
ANSWER = """async (button, word) => {
  const app = document.querySelector("[data-testid=stApp]");
  const roots = [...document.querySelectorAll("*")].map((each) => each.shadowRoot).filter(Boolean);
  const view = roots.map((root) => root.querySelector(".evidence-view")).find(Boolean);
  const until = async (done) => {
    while (!done()) await new Promise((next) => setTimeout(next, 5));
    await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
    return (performance.now() - began) / 1000;
  };
  const began = performance.now();
  document.activeElement.blur(); // which sends the text
  button.click();
  const first = await until(() => view.textContent.includes(word));
  const waiting = () => view.textContent.includes("Scoring…");
  const all = waiting() ? await until(() => !waiting()) : first;
  await until(() => app.dataset.testScriptState === "notRunning");
  return [first, all];
}"""


def answer(app, words, position, word):
    """Return the seconds to the first run and to the last, for the words with one replaced."""
    words[position] = word
    app.page.get_by_label("Your text").fill(" ".join(words))
    app.page.wait_for_timeout(500)
    return app.page.get_by_role("button", name="Score", exact=True).evaluate(ANSWER, word)


def measure(browser, folder):
    reviews = Workspace().datasets.open("sample-reviews").splits.values()
    unused = [word for split in reviews for each in split for word in each.words]
    with (
        TemporaryDirectory() as home,
        driver.serving(home, folder / "app.py", PYTHONPATH=str(folder)) as (address, _),
    ):
        for name, variants in READINGS.items():
            runs, new, edited = ",".join(f"fce-{variant}-s1" for variant in variants), [], []
            app = driver.App(browser.new_page(viewport={"width": 1280, "height": 720}), address)
            app.page.goto(f"{address}/try?dataset=fce&runs={runs}")
            app.page.get_by_label("Your text").fill("This loads the model.")
            app.page.get_by_role("button", name="Score", exact=True).click()
            app.view.wait_for()
            app.settle()
            for number in range(TEXTS):
                words, unused = unused[:WORDS], unused[WORDS:]
                new.append(answer(app, words, 0, f"Firstly{number}"))
                edited.append(answer(app, words, WORDS // 2, "marmalade"))
            for what, times in (("new text", new), ("one-word edit", edited)):
                first, last = np.median(times, axis=0)
                print(
                    f"{len(variants)} runs, {name}, {what}: first {first:.2f} s, all {last:.2f} s"
                )
            app.page.close()


if __name__ == "__main__":
    with driver.chromium() as browser:
        for folder in [ROOT, *map(Path, sys.argv[1:])]:
            print(f"# {folder}, medians of {TEXTS}", flush=True)
            measure(browser, folder.resolve())
