import re
import zipfile

import pytest
from playwright.sync_api import expect

from rationale.actions.catalogue import action_of
from rationale.jobs.queue import Queue
from rationale.models.variants import VARIANTS
from rationale.models.variants.supervision import TaskLevel
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.jobs.test_queue import wait

pytestmark = pytest.mark.browser

# One of each form. The shared tests train every variant.
THROUGH_THE_APP = ("random", "compositional", "bigru-task-sana")


def test_each_kind_of_system_trains_through_the_app_and_outlives_the_tab(
    tab, address, served, encoders
):
    app = tab(address)
    for name in THROUGH_THE_APP:
        variant = VARIANTS[name]
        app.open(f"train?dataset=planted&mode=frozen&variant={name}").sees(variant.description)
        if isinstance(variant.supervision, TaskLevel):
            app.unfold("Options").fill("Word list", str(tiny.WORD_LIST))
        if variant.head:
            app.choose("Encoder", encoders["roberta"], new=True)
        app.sees("Estimate:").sees("Device: CPU")
        if name == "compositional":
            app.sees(re.compile("to encode, once, then up to about .* of training"))
        app.page.get_by_role("button", name="Start training").dblclick()
        app.sees(f"{variant.title} on planted").settle()
    app.page.close()
    assert {wait(job).state for job in Queue(served).jobs()} == {"done"}
    assert sorted(run.record.variant for run in served.runs.of("planted")) == sorted(
        THROUGH_THE_APP
    )

    app = tab(address).open("train?dataset=planted")
    app.page.get_by_role("link", name="Open in Compare").first.click()
    expect(app.view).to_contain_text(VARIANTS["bigru-task-sana"].title)


def test_a_training_shows_live_curves_survives_a_reload_and_can_be_cancelled(
    app, served, encoders, untimed
):
    app.open("train?dataset=planted&variant=mean&mode=finetune")
    app.choose("Encoder", encoders["roberta"], new=True).unfold("Options")
    app.fill("Epochs at most", "0").sees("cannot be 0")
    app.fill("Epochs at most", "900").fill("Epochs to wait for a better one", "900")
    app.reload().press("Start training")
    app.visit("Compare").open("train").sees(re.compile("at most .* left"))
    recipe = action_of(Queue(served).jobs()[-1].order.task).recipe
    assert (recipe.encoder, recipe.options["epochs"]) == (encoders["roberta"], 900)
    expect(app.page.locator(".js-plotly-plot")).to_have_count(2)
    app.page.get_by_role("button", name="Cancel").click()
    expect(app.page.get_by_role("button", name="Resume")).to_be_visible()
    assert not [run for run in served.runs.of("planted") if run.record.mode == "finetune"]


def test_a_sweep_is_started_and_leads_to_its_chart(app, served, encoders, untimed):
    app.open("train?dataset=planted&sweep=1&variant=topk-rest0&mode=frozen&over=loss_k")
    app.choose("Encoder", encoders["roberta"], new=True)
    app.fill("Its values, with commas between", "0.1, 0.3").press("Start 2 runs")
    jobs = Queue(served).jobs()[-2:]
    assert [wait(job).state for job in jobs] == ["done"] * 2 and jobs[0].title != jobs[1].title
    app.page.get_by_role("link", name="Open the sweep's chart").first.click()
    app.until(tab="training")
    expect(app.page.locator(".js-plotly-plot").first).to_be_visible()


def test_a_run_is_uploaded_renamed_packed_and_deleted(app, served, tmp_path):
    other = Workspace(tmp_path / "other")
    tiny.add_planted(other, "elsewhere")
    run = tiny.train(other, "random", None, dataset="elsewhere")
    transfer.pack(other.runs, run, tmp_path / "run.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "run.zip").read_bytes()[:500])
    for name, message in (
        ("cut.zip", "cut.zip is a damaged, locked or cut-off archive"),
        ("run.zip", f"Loaded {run.id}"),
    ):
        app.open("train?tab=load").page.locator("input[type=file]").set_input_files(tmp_path / name)
        app.press("Load the upload").sees(message)

    app.open("runs?dataset=elsewhere&tab=manage").press("Rename")
    app.page.get_by_label("New name", exact=True).fill("Costs $5 or *$6*")
    app.page.keyboard.press("Enter")
    expect(app.page.get_by_role("table", name="Runs")).to_contain_text("Costs $5 or *$6*")
    assert zipfile.is_zipfile(app.press("Download").download("The run as an archive"))
    app.page.keyboard.press("Escape")
    app.page.get_by_role("button", name="Delete").last.click()
    app.press("Move to the trash")
    assert run.id not in served.runs
