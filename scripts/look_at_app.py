"""Start the app by the given command, which must end in its port's flag, and look at it."""

import os
import sys

from tests.browser import driver

if __name__ == "__main__":
    environment = {"PYTHONPATH": ""}  # the command must find its own installation
    with (
        driver.serving(os.environ["RATIONALE_HOME"], command=sys.argv[1:], **environment) as (
            address,
            _,
        ),
        driver.chromium() as browser,
    ):
        app = driver.App(browser.new_page(), address)
        app.open().view.locator(driver.A_HIT).first.wait_for()
        app.open("results").sees("Evidence rate")
        app.open("sana?dataset=sample-essays").sees("Attention against effect")
        assert not app.faults
    print("The app shows the sample, the shipped results and the new run.")
