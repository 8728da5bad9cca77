"""The Notes page, while a colleague works on the same notes."""

import pytest
from playwright.sync_api import expect

from rationale.viewer.scene import Scene

pytestmark = pytest.mark.browser


def test_notes_are_starred_reported_and_presented_as_they_are_now(app, served):
    dataset = served.dataset("sample-reviews")
    runs = [served.runs.open("sample-reviews-compositional-s1")]
    ids = [
        served.notes.add(
            scene=Scene.of(dataset, "dev", id, runs).model_dump_json(),
            link={},
            remark=f"On {id}",
            tag="",
            starred=id != "review-01",
        )
        for id in ("review-01", "review-02", "review-03")
    ]
    page, keyboard = app.open("notes").page, app.page.keyboard
    served.notes.star(ids[0], True)
    served.notes.edit(served.notes.all()[1], remark="Changed by a colleague", tag="")
    assert "Changed by a colleague" in app.download("Report as Markdown").read_text("utf-8")
    page.get_by_role("button", name="Star", exact=True).click()
    expect(page.get_by_role("button", name="Unstar")).to_have_count(3)
    assert all(note.starred for note in served.notes.all())

    page.get_by_role("button", name="Show as it was").first.click()
    app.until(note=str(ids[2])).reload()
    expect(page.get_by_role("dialog").locator(".evidence-view")).to_contain_text("review-03")
    keyboard.press("Escape")
    app.until(note=None)

    page.get_by_role("button", name="Present the starred examples").press("Enter")
    app.sees("1 of 3. On review-01")
    for key in ("Space", "Space", "Space"):  # the evidence, the run, and the next slide
        keyboard.press(key)
    app.sees("2 of 3").until(slide="2")
    for _ in range(4):  # the last press comes before the third slide does
        keyboard.press("ArrowRight")
    app.sees("3 of 3. On review-03").until(slide="3")
    expect(app.view).to_have_attribute("data-shows", "evidence")
    keyboard.press("ArrowDown")
    page.wait_for_function("root => root.view.scroller.scrollTop", arg=app.view.element_handle())
    expect(page.get_by_role("button", name="Unstar")).to_have_count(0)
    keyboard.press("Escape")
    app.until(slide=None).sees("Changed by a colleague")

    app.open("?dataset=sample-reviews&doc=review-01").press("Note")
    page.get_by_label("Remark", exact=True).fill("Kept through the arrow keys")
    save = page.get_by_role("button", name="Save the note")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        save.press(key)
    assert app.settle().query["doc"] == "review-01"
    save.dblclick()
    expect(save).to_have_count(0)
    assert [note.remark for note in served.notes.all()[3:]] == ["Kept through the arrow keys"]
