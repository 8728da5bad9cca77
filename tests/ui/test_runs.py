"""The forms of the Train and Runs pages, and their list of jobs. No worker is started."""

import shutil

import pytest

import rationale
from rationale import worker
from rationale.actions.train import Train
from rationale.jobs.queue import Queue, Status
from rationale.models.encoders.reading import MULTILINGUAL
from rationale.models.variants import DEFAULT_VARIANT, VARIANTS
from tests import tiny
from tests.ui.driver import control, follow, open_page, query_of, queued, run, text_of

pytestmark = pytest.mark.usefixtures("no_other_process")


def test_training_needs_no_option_and_a_second_click_adds_nothing(workspace):
    app = open_page("train?dataset=planted")
    assert control(app, "Variant").options[0] == VARIANTS[DEFAULT_VARIANT].title
    for _ in range(2):
        app = run(control(app, "Start training").click())
    assert [task.recipe.variant for task in queued(workspace)] == [DEFAULT_VARIANT]


@pytest.mark.parametrize("dataset", ["planted", "sample-claims"])
def test_every_variant_has_a_form_that_explains_it(workspace, dataset):
    app = open_page(f"train?dataset={dataset}")
    for name, variant in VARIANTS.items():
        app = run(control(app, "Variant").set_value(name))
        assert variant.description in text_of(app)
        assert not [each.label for each in app.number_input if "_" in each.label]


def test_a_sweep_may_vary_the_loss_whose_options_differ(workspace):
    losses = list(VARIANTS["compositional"].losses)[:2]
    link = (
        f"train?dataset=planted&variant=compositional&sweep=1&over=loss&values={','.join(losses)}"
    )
    run(control(open_page(link), "Start 2 runs").click())
    assert [task.recipe.options["loss"] for task in queued(workspace)] == losses


def test_a_multilingual_encoder_is_suggested_for_other_languages(workspace):
    german = "Der Film war lang und die Geschichte hat mir gar nicht gefallen"
    splits = {
        split: [tiny.document(f"{german} {split} {n}", n % 2, id=f"{split}{n}") for n in range(8)]
        for split in ("train", "dev")
    }
    tiny.add_planted(workspace, "german", splits)
    assert "multilingual" not in text_of(open_page("train?dataset=sample-essays"))
    app = open_page("train?dataset=german")
    (use,) = (each for each in app.button if each.label.startswith("Use "))
    run(control(run(use.click()), "Start training").click())
    assert queued(workspace)[0].recipe.encoder == MULTILINGUAL


def test_explaining_takes_a_sample_across_the_classes_for_each_method(workspace):
    model = "sample-essays-compositional-s1"
    link = f"runs?tab=explain&dataset=sample-essays&model={model}&methods=lime,occlusion"
    run(control(open_page(f"{link}&set.sample_size=4"), "Explain").click())
    tasks = queued(workspace)
    assert [(task.model, *task.method) for task in tasks] == [(model, "lime"), (model, "occlusion")]
    assert {task.options["sample_size"] for task in tasks} == {"4"}


def test_a_model_of_pairs_is_explained_as_on_the_command_line(workspace, encoders):
    model = encoders.make("bert", ["entailment", "contradiction", "neutral"])
    link = f"runs?tab=explain&dataset=sample-claims&model={model}&label.supported=entailment"
    app = open_page(f"{link}&label.refuted=contradiction&label.not enough information=neutral")
    app = run(control(app, "Explain").click())
    app = run(control(app, "The model reads first").set_value("query"))
    run(control(app, "Explain").click())
    assert {(*task.method, task.text_first) for task in queued(workspace)} == {
        ("relevance", True),
        ("relevance", False),
    }


def test_a_classifier_is_not_loaded_until_its_labels_are_matched(workspace, encoders):
    app = open_page(f"train?tab=load&dataset=planted&model={encoders.make('bert', ['up', 'down'])}")
    assert control(app, "Load").disabled
    app = run(control(app, "The model's label for “positive”").set_value("up"))
    run(control(app, "Load").click())
    assert queued(workspace)[0].labels == {"positive": "up"}


def test_the_oldest_of_many_ended_jobs_can_be_resumed(workspace):
    queue = Queue(workspace)
    queue.submit(*(Train.of(tiny.recipe("random", None, seed=seed)) for seed in range(8)))
    for job in queue.jobs():
        job.report(Status(state="interrupted"))
    app = open_page("train?dataset=planted")
    (show_all,) = (each for each in app.toggle if each.label == "Show all jobs")
    oldest = queue.jobs()[0]
    run(run(show_all.set_value(True)).button(f"resume-{oldest.id}").click())
    assert oldest.status().state == "queued"


def test_a_run_opens_in_compare_on_a_split_that_it_scored(workspace):
    scores = [each.evidence * 1.0 for each in workspace.dataset("planted").split("test")]
    id = rationale.add_scores(workspace, dataset="planted", split="test", scores=scores).id
    app = open_page(f"runs?tab=manage&dataset=planted&run={id}")
    opened = query_of(follow(app, "Open in Compare"))
    assert (opened["split"], opened["runs"]) == ("test", id)


def test_a_read_only_app_shows_runs_and_offers_no_change(workspace, monkeypatch):
    tiny.train(workspace, "random", None)
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    offered = {each.label for each in open_page("runs?dataset=planted").button}
    assert offered == {"Take the tour"}
    assert "for reading only" in text_of(open_page("train"))


def test_a_finished_sweep_leads_to_its_chart(workspace, encoders):
    options = {"encoder": encoders["roberta"], "epochs": 1, "over": {"loss_k": [0.1, 0.3]}}
    jobs = rationale.sweep(
        workspace, dataset="planted", variant="topk-rest0", queue=True, **options
    )
    for job in jobs:
        worker.perform(workspace, job)
    app = follow(open_page("train?dataset=planted"), "Open the sweep's chart")
    assert query_of(app)["runs"] == jobs[-1].status().run and app.get("plotly_chart")


def test_a_training_ends_on_its_curves_and_its_dev_metrics(workspace, encoders):
    app = open_page(
        f"train?dataset=planted&variant=mean&encoder={encoders['roberta']}&set.epochs=2"
    )
    assert "drawn here as they come" in text_of(app)
    app = run(control(app, "Start training").click())
    (job,) = Queue(workspace).jobs()
    worker.perform(workspace, job)
    made = workspace.runs.open(job.status().run)
    assert f"On dev: MAP **{100 * made.metrics('dev')['map']:.1f}**" in text_of(run(app))
    assert len(app.get("plotly_chart")) == 2
    assert query_of(follow(app, "Open in Compare"))["runs"] == made.id


def test_a_first_look_is_offered_by_its_job_and_shown_only_in_compare(workspace):
    made = tiny.train(workspace, "random", None)
    job = Queue(workspace).add(Train.of(tiny.recipe("random", None)))
    with workspace.first_looks.keeping(made.id) as folder, job.lock():
        shutil.copytree(made.folder, folder)
        workspace.runs.delete_for_good(made)
        job.report(Status(state="running", first_look=made.id))
        app = follow(open_page("train?dataset=planted"), "Take a first look")
        assert control(app, "Runs").value == [made.id] and not app.warning
        assert "Choose a run" in text_of(open_page(f"analyse?dataset=planted&runs={made.id}"))
