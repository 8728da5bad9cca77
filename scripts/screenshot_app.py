"""Take a screenshot of every page and tab, and print the tabs.

python -m scripts.screenshot_app FOLDER [--sizes 1280x720] [--schemes light] [LINK …]
"""

import argparse
import os
import re
import tempfile
from itertools import product
from pathlib import Path

from rationale.ui.pages import PAGES
from tests.browser import driver


def screenshots(app, link, with_tabs):
    """Open the link, and yield a name for each of its views in turn."""
    name = re.sub(r"\W+", "-", link)[:80] or "compare"
    tabs = app.open(link).page.get_by_role("radiogroup", name="View").get_by_role("radio")
    if not with_tabs or not tabs.count():
        yield name
        return
    for number, title in enumerate(tabs.all_inner_texts(), start=1):
        tabs.nth(number - 1).click()
        app.settle()
        print(f"{link}: {title}")
        yield f"{name}-{number}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("links", nargs="*", help="By default, every page with each of its tabs.")
    parser.add_argument("--sizes", default="1280x720,1920x1080")
    parser.add_argument("--schemes", default="light,dark")
    given = parser.parse_intermixed_args()
    links = given.links or ["" if name == "compare" else name for name in PAGES]
    with (
        tempfile.TemporaryDirectory() as empty,
        driver.serving(os.environ.get("RATIONALE_HOME", empty)) as (address, _),
        driver.chromium() as browser,
    ):
        for size, scheme in product(given.sizes.split(","), given.schemes.split(",")):
            viewport = dict(zip(("width", "height"), map(int, size.split("x")), strict=True))
            with browser.new_context(viewport=viewport, color_scheme=scheme) as context:
                app = driver.App(context.new_page(), address)
                for link in links:
                    for name in screenshots(app, link, with_tabs=not given.links):
                        app.page.wait_for_timeout(700)  # tables and charts draw themselves last
                        app.page.screenshot(path=given.folder / f"{name}-{size}-{scheme}.png")
                assert not app.faults, app.faults
