"""The page of the thesis' claims."""

import pytest

from rationale.reports.thesis.claims import CLAIMS
from tests.ui.driver import control, open_page, query_of, run, text_of


@pytest.mark.parametrize("name", ["weighted", "mended", "ranks", "classifies"])
def test_a_claim_has_both_charts_and_an_example_that_needs_no_download(workspace, scenes, name):
    app, claim = open_page(f"thesis?tab={name}"), CLAIMS[name]
    assert claim.title in text_of(app) and "reproduced" in app.subheader[0].value.lower()
    assert len(app.get("plotly_chart")) >= 2
    run(control(app, "Open an example").click())
    assert query_of(app)["dataset"].startswith("sample-")
    assert len(scenes[-1].columns) == len(dict(claim.shown).keys() - {"random"})


def test_a_presentation_steps_through_the_claims(workspace):
    app = open_page("thesis?tab=faster&present=1")
    for name in ("classifies", "sana"):
        run(control(app, "Next").click())
        assert CLAIMS[name].title in app.subheader[0].value
    assert control(app, "Next").disabled
