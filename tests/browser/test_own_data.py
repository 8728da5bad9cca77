import json
import re
import sys

import numpy as np
import pytest
from playwright.sync_api import expect

import rationale
from rationale.jobs.queue import Queue
from tests.browser import driver
from tests.jobs.test_queue import wait

pytestmark = pytest.mark.browser

TABLE = """Second round;;;;
id;Body;mood;rater;why
a;A warm and witty film;joy;first;warm | witty
a;A warm and witty film;joy;second;warm
b;It drags on;anger;first;drags
b;It drags on;anger;second;drags on
"""


def upload(app, path, text):
    path.write_text(text)
    app.page.locator("input[type=file]").set_input_files(path)
    return app.settle()


def test_a_table_is_previewed_imported_compared_and_corrected(app, served, tmp_path):
    upload(app.open("datasets?tab=import"), tmp_path / "mine.csv", TABLE)
    app.sees("The labels are anger, joy").choose("Positive label", "joy")
    app.unfold("More choices").choose("Splits", "All into dev")
    expect(app.view.locator(".text .evidence")).to_have_text(["warm", "witty"])
    app.page.get_by_role("button", name="Import", exact=True).click()
    app.sees("Import mine.csv as mine")
    assert wait(Queue(served).jobs()[-1]).state == "done"
    app.page.get_by_role("link", name="Open in Compare").click()
    app.sees("its evidence stands alone")

    app.open("?dataset=mine&annotator=second")
    assert app.states(1) == ["plain", "hit", "plain", "false", "plain"]

    def evidence():
        return served.dataset("mine").split("dev")[0].evidence.tolist()

    app.open("?dataset=mine").page.get_by_text("Correct the evidence").click()
    app.settle().drag_over(4, 4).sees("Evidence, corrected")
    assert evidence() == [0, 1, 0, 1, 1]
    app.press("Undo").sees("Human evidence")
    assert evidence() == [0, 1, 0, 1, 0] and app.states(0)[4] == "plain"

    lines = [
        {"id": "a", "scores": [-8, 30, 0, 4, 1]},
        {"id": "b", "tokens": ["it", "drags"], "scores": [1, 2]},
    ]
    upload(
        app.open("runs?tab=import&dataset=mine"),
        tmp_path / "other.jsonl",
        "\n".join(map(json.dumps, lines)),
    )
    app.press("Import them").sees("1 words got no score")
    app.open("?dataset=mine&doc=a").slide("Threshold", 54)  # of -50 to 50
    assert app.states(1) == ["plain", "hit", "plain", "hit", "plain"]
    app.open("results?dataset=mine&tab=f1").sees("Human ceiling")


def test_deleting_asks_first_and_is_undone_from_the_trash(app, served):
    run = rationale.train(served, dataset="planted", variant="random")
    app.open(f"runs?dataset=planted&tab=manage&run={run.id}").press(re.compile("Delete$"))
    app.sees("Delete this run?")
    assert run.id in served.runs
    app.press("Move to the trash")
    assert run.id not in served.runs
    app.open("runs?tab=storage").sees("The run “Random").press("Restore").sees("The trash is empty")
    assert served.runs.open(run.id).metrics("dev") == run.metrics("dev")


def test_beside_a_signed_run_each_keeps_the_figures_of_its_own_rule(app, served):
    dev = served.dataset("planted").split("dev")
    scores = {each.id: np.where(each.evidence, 40.0, -40.0) for each in dev}
    signed = rationale.add_scores(served, dataset="planted", split="dev", scores=scores)
    unit = rationale.train(served, dataset="planted", variant="random")
    app.open(f"?dataset=planted&runs={unit.id},{signed.id}")
    shown = app.view.locator(".run [data-rest=split] [data-metric=f1]")
    f1 = [run.metrics("dev")["token_f1"] for run in (unit, signed)]
    expect(shown).to_have_text([f"{100 * each:.1f}" for each in f1])


def test_a_notebook_shows_the_comparison_inline(app, served):
    dataset = served.dataset("planted")
    scores = {each.id: each.evidence.astype(np.float32) for each in dataset.split("dev")}
    run = rationale.add_scores(served, dataset="planted", split="dev", scores=scores)
    app.page.set_content(rationale.show(dataset, run, split="dev", document="dev-1")._repr_html_())
    expect(app.page.frame_locator("iframe").locator(".run .text .hit").first).to_have_text("superb")


def test_a_second_app_serves_the_same_workspace_read_only(tab, app, served, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-m", "rationale", "app", "--read-only", "--notes", "--port"]
    with driver.serving(served.home, command=command) as (address, _):
        app.open().press("Note").fill("Remark", "From the first app").press("Save the note")
        viewer = tab(address).open()
        viewer.view.locator(driver.A_HIT).first.wait_for()
        expect(viewer.page.get_by_text("Correct the evidence")).to_have_count(0)
        viewer.visit("Notes").sees("From the first app")
        expect(viewer.page.get_by_role("button", name="Delete")).to_have_count(0)
        for page in ("train", "runs?tab=storage", "losses", "datasets?tab=import"):
            viewer.open(page).sees("for reading only")
