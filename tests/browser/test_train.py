import re

import pandas as pd
import pytest
from playwright.sync_api import expect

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
            app.unfold("Loss and head")
            app.fill("word_list", str(tiny.WORD_LIST))
        if variant.head:
            app.choose("Encoder", encoders["roberta"], new=True)
        app.sees("Estimate:").press("Start training")
    app.page.close()
    assert [wait(job).state for job in Queue(served).jobs()] == ["done"] * len(THROUGH_THE_APP)
    assert {run.record.variant for run in served.runs.of("planted")} == set(THROUGH_THE_APP)

    app = tab(address).open("train?dataset=planted")
    app.page.get_by_role("button", name="Open in Compare").first.click()
    expect(app.view).to_contain_text("BiGRU, task-level + SANA")
    app.settle().visit("Results")
    for view in ("Threshold and k", "Significance", "Runtime", "Training curves", "Metrics"):
        app.segment(view)
        expect(app.page.locator(".js-plotly-plot, [data-testid=stDataFrame]").first).to_be_visible()
    table = pd.read_csv(app.download(re.compile("^CSV"))).set_index("system")
    (random,) = (run for run in served.runs.of("planted") if run.record.variant == "random")
    assert table.loc["Random (yours)", "map"] == pytest.approx(random.metrics("test")["map"])


def test_a_training_shows_live_curves_survives_a_reload_and_can_be_cancelled(app, served, encoders):
    app.open("train?dataset=planted&variant=mean&mode=finetune").choose(
        "Encoder", encoders["roberta"], new=True
    )
    app.unfold("Training settings")
    app.fill("epochs", "0").sees("epochs cannot be 0")
    app.fill("epochs", "900").fill("patience", "900").press("Start training")
    app.visit("Compare").open("train").sees(re.compile("at most .* left"))
    expect(app.page.locator(".js-plotly-plot")).to_have_count(2)
    app.page.get_by_role("button", name="Cancel").click()
    expect(app.page.get_by_role("button", name="Resume")).to_be_visible()
    assert not [run for run in served.runs.of("planted") if run.record.mode == "finetune"]


def test_a_sweep_is_started_and_charted(app, served, encoders):
    app.open("train?dataset=planted&tab=sweep&variant=topk-rest0&mode=frozen")
    app.choose("Encoder", encoders["roberta"], new=True).choose("Sweep over", "loss_k")
    app.fill("Values, with commas between", "0.1, 0.3").press("Start 2 runs")
    assert [wait(job).state for job in Queue(served).jobs()[-2:]] == ["done"] * 2
    app.open("results?tab=sweeps&variant=topk-rest0")
    expect(app.page.locator(".js-plotly-plot")).to_have_count(3)
    assert {0.1, 0.3} <= set(pd.read_csv(app.download(re.compile("^CSV")))["loss_k"])


def test_an_uploaded_run_is_loaded_and_a_damaged_one_named(app, served, tmp_path):
    other = Workspace(tmp_path / "other")
    tiny.add_planted(other, "elsewhere")
    run = tiny.train(other, "random", None, dataset="elsewhere")
    transfer.pack(other.runs, run, tmp_path / "run.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "run.zip").read_bytes()[:500])
    for name, message in (
        ("cut.zip", "cut.zip is not a whole zip"),
        ("run.zip", f"Loaded {run.id}"),
    ):
        app.open("train?tab=load").page.locator("input[type=file]").set_input_files(tmp_path / name)
        app.press("Load the upload").sees(message)
    app.open("results?dataset=elsewhere").sees("Random (yours)")
