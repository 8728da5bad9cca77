"""The site for a supervisor: imdb-pos, test, with six runs. Its targets are 10 MB and 2 s.

Run: python -m benchmarks.site
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from rationale.viewer import site
from rationale.workspace.workspace import Workspace
from tests.browser import driver

VARIANTS = ("compositional", "evidence-rate", "mean", "weighted", "fresh-topk", "random")


def main():
    with TemporaryDirectory() as home, driver.chromium() as browser:
        workspace, file = Workspace(home), Path(home, "site.html")
        dataset = workspace.dataset("imdb-pos")
        runs = [workspace.runs.open(f"imdb-pos-{variant}-s1") for variant in VARIANTS]
        began = time.perf_counter()
        file.write_text(site.page(dataset, "test", runs), encoding="utf-8")
        print(f"Written in {time.perf_counter() - began:.1f} s: {file.stat().st_size / 1e6:.1f} MB")
        times = []
        for _ in range(5):
            with browser.new_page(viewport={"width": 1280, "height": 720}, offline=True) as page:
                began = time.perf_counter()
                page.goto(file.as_uri())
                page.locator(driver.A_HIT).first.wait_for()
                page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
                times.append(time.perf_counter() - began)
        print(f"From the disk to coloured words: median {median(times):.2f} s of 5")


if __name__ == "__main__":
    main()
