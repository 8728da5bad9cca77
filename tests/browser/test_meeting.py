"""In a meeting, some words are noted and drawn as a figure, and the report is sent round."""

import pytest
from playwright.sync_api import expect

from rationale.evaluation.rules import Rule
from rationale.viewer.scene import Scene
from tests.viewer.test_exports import compiled, squeezed

pytestmark = pytest.mark.browser

RUNS = ["sample-essays-compositional-s1", "sample-essays-mean-s1"]


def test_the_meeting(app, tab, served, tmp_path):
    dataset, runs = served.dataset("sample-essays"), list(map(served.runs.open, RUNS))
    app.open(f"?dataset=sample-essays&runs={','.join(RUNS)}&doc=essay-01")
    app.words().get_by_text("becouse").first.hover()
    expect(app.view.get_by_role("tooltip")).to_contain_text("spelling (S): → because")
    app.drag_over(3, 24).until(words="4-25").press("Note")
    remark = "Costs $5 and *more* <b>here</b>"
    app.page.get_by_label("Remark", exact=True).fill(remark)
    app.segment("annotation looks wrong")
    app.page.get_by_text("Star it").click()
    app.press("Save the note").press("Figure")
    scene = Scene.of(dataset, "dev", "essay-01", runs).having(selection=(3, 25))
    source = app.download("Download the LaTeX").read_bytes()
    false_alarms = sum(app.states(n)[3:25].count("false") for n in (1, 2))
    assert source.count(rb"\rdotted{") == false_alarms + 1  # and one in the legend
    app.segment("PNG")
    assert app.download("Download the PNG").read_bytes().startswith(b"\x89PNG")
    app.segment("HTML")
    (tmp_path / "figure.html").write_bytes(app.download("Download the HTML").read_bytes())

    later = tab(app.address).open("notes").sees(remark).sees("annotation looks wrong")
    (tmp_path / "report.html").write_bytes(later.download("Report as HTML").read_bytes())
    assert "Compositional" in later.download("Report as Markdown").read_text()
    later.press("Open in Compare").until(doc="essay-01", words="4-25", runs=",".join(RUNS))

    offline = tab("file://", offline=True)
    for name, part in (("report.html", slice(None)), ("figure.html", slice(3, 25))):
        offline.page.goto((tmp_path / name).as_uri())
        assert offline.states(1) == scene.text.states(scene.columns[0], None)[part]
        offline.slide("Top k", 30)
        assert offline.states(1) == scene.text.states(scene.columns[0], Rule("top-k", 0.3))[part]
    assert squeezed("Thank you for your letter") in squeezed(compiled(source, tmp_path))
