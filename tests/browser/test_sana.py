import numpy as np
import pytest
from playwright.sync_api import expect

from rationale.sana import targets
from tests import tiny

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def run(served, encoders):
    """On documents that nobody annotated."""
    splits = {
        name: [tiny.document(d.text, d.label, id=d.id) for d in each]
        for name, each in tiny.planted().items()
    }
    tiny.add_planted(served, "bare", splits)
    return tiny.train(
        served,
        "bigru-task-sana",
        encoders["roberta"],
        dataset="bare",
        epochs=4,
        max_words=20,
        epsilon=0.5,
        epsilon_as_quantile=True,
    )


def test_the_live_view_computes_what_python_does(app, run):
    prediction = run.predictions("dev")["dev-1"]
    arrays = {name: each[:20] for name, each in prediction.arrays.items()}
    view = (
        app.open("sana?dataset=bare&doc=dev-1")
        .sees("not human evidence")
        .page.locator(".counterfactuals")
    )

    def state(name):
        return view.evaluate(f"root => root.view.state.{name}")

    def slide(name, value):
        view.get_by_role("slider", name=name).fill(str(value))

    marks = targets.marked(arrays["target"])
    for epsilon in (0.5, 0.9):
        slide("ε", epsilon)
        assert (
            state("doomed")
            == targets.ineffective(np.abs(arrays["shift"]), marks, epsilon, True).tolist()
        )
    slide("Round", 2)
    assert arrays["decays"].any()
    assert state("target") == pytest.approx(
        targets.after(arrays["target"], arrays["decays"], 0.5, 2), abs=1e-6
    )

    words, detail = view.locator(".attention .text span"), view.locator(".detail")
    doomed = state("doomed").index(True)
    words.nth(doomed).click()
    assert not state("doomed")[doomed] and words.nth(doomed).get_attribute("data-doomed") is None
    expect(detail).to_contain_text("attention 0.000")
    app.until(words=str(doomed + 1), round="2", epsilon="0.9").reload()
    assert words.nth(doomed).get_attribute("data-removed") == ""
    words.nth(doomed).hover()
    view.get_by_role("button", name="Put all back").press("Enter")
    expect(detail).to_contain_text(f"attention {arrays['attention'][doomed]:.3f}")
    view.get_by_role("slider", name="Round").press("Home")
    expect(detail).to_contain_text(f"target {arrays['target'][doomed]:.3f}")
    app.until(words=None, round=None)

    words.nth(1).hover()
    for key in ("ArrowRight", "Enter"):
        view.get_by_role("region", name="Attention").press(key)
    assert state("probability") == pytest.approx(
        prediction.probability + arrays["shift"][2], abs=1e-5
    )
    words.nth(5).click()
    left = np.delete(arrays["attention"], [2, 5])
    logit = left @ np.delete(arrays["vote"], [2, 5]) / left.sum()
    expect(view.locator(".verdict")).to_contain_text(f"→ {1 / (1 + np.exp(-logit)):.3f}")
    assert words.nth(20).get_attribute("class") == "unread"

    app.segment("On your text").fill("Your text", "a superb <b>night</b>").press("Score").sees(
        "Round, simulated"
    )
    expect(view.locator(".target .text")).to_have_text("a superb <b>night</b>")


def test_every_page_copes_without_evidence(app, run):
    app.open("?dataset=bare&doc=dev-1").sees("Supervision target, not human evidence")
    marks = targets.marked(run.predictions("dev")["dev-1"].arrays["target"])
    assert app.states(0) == ["target" if mark else "plain" for mark in marks]
    app.visit("Analyse").sees("Nobody has marked evidence")


def test_it_opens_on_a_telling_example_and_says_what_its_epsilon_does(app, served):
    view = app.open("sana").sees("Between epochs comes a round").page.locator(".counterfactuals")
    expect(view.locator(".detail")).to_be_in_viewport(ratio=1)
    before, marked = view.evaluate("root => [root.view.state, root.view.marked]")
    effects = np.array(before["effects"])[marked]
    assert max(before["probability"], 1 - before["probability"]) > 0.9 and effects.max() > 0.5
    below, median = (effects < np.median(effects)).sum(), np.median(effects)
    app.sees(f"decays {below} of {len(effects)} marked words: their effect is below {median:.2g}")
    view.get_by_role("slider", name="Round").press("End")
    assert view.evaluate("root => root.view.state.target") != pytest.approx(before["target"])
    expect(view.locator(".effects [data-hover]")).to_be_in_viewport(ratio=1)

    app.page.set_viewport_size({"width": 390, "height": 800})
    texts = app.open("sana").page.locator(".counterfactuals .text")
    expect(texts).to_have_count(3)
    assert all(text.bounding_box()["width"] > 300 for text in texts.all())


def test_the_experiments_need_no_corpus(app):
    app.open("sana?tab=experiments").sees("edits that flip the sentiment")
    expect(app.page.locator("table.results")).to_have_count(4)
