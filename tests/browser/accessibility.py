"""Check one of our own components with axe-core."""

from axe_playwright_python.base import AXE_SCRIPT

_RUN = """async element => (await axe.run(element, { resultTypes: ["violations"] })).violations
    .filter(each => ["serious", "critical"].includes(each.impact))
    .map(each => `${each.id}: ${each.nodes[0].html} ${each.nodes[0].failureSummary}`)"""


def serious_faults(locator):
    """Return what axe-core finds serious or critical within an element."""
    if not locator.page.evaluate("'axe' in window"):
        locator.page.evaluate(AXE_SCRIPT)
    return locator.evaluate(_RUN)
