"""The runs in checkpoints/ are what they claim to be."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

import pytest

import rationale
from benchmarks.encoding import unrounded
from rationale.data.corpora import THESIS_CORPORA
from rationale.data.dataset import About
from rationale.evaluation.curves import REVISION, Curves
from rationale.evaluation.metrics import summarise
from rationale.locations import SHIPPED_RUNS
from rationale.operations import applying, storing
from rationale.operations.text_scoring import Scorer
from rationale.reports import groups
from rationale.reproduce import plan, shipping
from rationale.viewer.counterfactual import examples
from rationale.workspace import shipped, transfer
from rationale.workspace.runs import RunStore
from rationale.workspace.spec import Random, Trained
from rationale.workspace.workspace import Workspace

QUICK_CORPORA = (*THESIS_CORPORA, "eraser-movies", "sst2", "20ng-unquoted")
SAMPLES = list(shipping.SAMPLES.values())
BUILT_IN = [*SAMPLES, plan.CLAIMS]
DATASETS = [*BUILT_IN, *(pytest.param(name, marks=pytest.mark.corpora) for name in QUICK_CORPORA)]


@pytest.fixture
def having(request, tmp_path, name):
    return Workspace(tmp_path) if name in BUILT_IN else request.getfixturevalue("corpora")


def assert_gives(metrics, run, split):
    stored = run.stored_metrics(split)
    assert {name: metrics[name] for name in stored} == pytest.approx(stored, abs=1e-12)


def test_all_open_without_a_corpus_and_their_documents_give_their_metrics(tmp_path):
    listing = Workspace(tmp_path).runs.scan()
    assert listing.runs and not listing.problems
    for run in listing.runs:
        for split in run.record.fingerprints:
            assert_gives(summarise(run.outcomes(split)), run, split)


def test_they_are_what_reproduce_would_train_with_three_exceptions(tmp_path):
    workspace = Workspace(tmp_path)
    found = [(recipe, storing.runs_of(workspace, recipe)) for recipe in plan.recipes("frozen")]
    assert all(len(runs) <= 1 for _, runs in found)
    for recipe in (recipe for recipe, runs in found if not runs):
        # 1. The plan's guided runs are not all shipped yet: at most seed 1 on the four corpora is.
        # 2. On the short reviews the plan draws 2,000 documents; the shipped runs took the first.
        assert recipe.variant == "evidence-rate-guided" or recipe.dataset == "imdb-short"

    planned = {run for _, runs in found for run in runs}
    for record in (run.record for run in workspace.runs.scan().runs if run not in planned):
        if isinstance(record.spec, Trained | Random) and not record.trained_on:
            # 3. The imitating runs stay, though the plan no longer makes them.
            is_exception = record.variant == "evidence-rate-imitating" or record.scored_first
            assert is_exception or record.dataset in SAMPLES, record.id


def test_each_has_the_section_and_the_scores_that_shipping_would_give_it(tmp_path):
    for run in Workspace(tmp_path).runs.scan().runs:
        assert run.section == plan.section(run.record)
        for split in run.record.fingerprints:
            assert run.has_predictions(split) == shipping.keeps_scores(run.record, split)


def test_they_stay_small_and_the_index_lists_every_folder():
    assert sum(path.stat().st_size for path in SHIPPED_RUNS.rglob("*") if path.is_file()) < 90e6
    assert len(list(SHIPPED_RUNS.iterdir())) <= 25
    folders = {path.parent.name for path in SHIPPED_RUNS.rglob("run.json")}
    assert folders < shipped.index(SHIPPED_RUNS).runs.keys()


def test_the_first_seed_of_the_tuned_sana_trial_has_traces(tmp_path):
    for dataset in ("sst2", "20ng-unquoted"):
        run = Workspace(tmp_path).runs.open(f"{dataset}-bigru-task-sana-finetune-s1")
        assert examples.has_traces(run) and run.predictions("test").having("shift")


def test_a_run_with_only_metrics_is_packed_with_its_documents(tmp_path):
    runs = Workspace(tmp_path).runs
    run = runs.open("fce-compositional-s2")
    transfer.pack(runs, run, tmp_path / "run.zip")
    elsewhere = RunStore(tmp_path / "runs", tmp_path / "none", Workspace(tmp_path).datasets, None)
    copy = transfer.load(elsewhere, tmp_path / "run.zip")
    assert not copy.shipped and copy.metrics("test") == run.metrics("test")
    assert copy.outcomes("dev") == run.outcomes("dev")


def test_every_weights_file_that_was_released_is_found_unchanged_by_its_id(tmp_path):
    runs = Workspace(tmp_path).runs
    for line in Path(__file__).with_name("released-weights.txt").read_text().splitlines():
        checksum, id = line.split()
        assert hashlib.sha256(runs.weights(runs.open(id)).read_bytes()).hexdigest() == checksum


@pytest.mark.weights
def test_runs_made_from_a_retired_run_still_score_new_text(tmp_path, roberta):
    workspace = Workspace(tmp_path)
    retired = workspace.runs.open("sst2-bigru-task-sana-s1")
    assert retired not in workspace.runs.scan().runs
    document = workspace.dataset("sample-reviews").split("dev")[0].first(30)
    about = retired.record.task
    workspace.datasets.add("mine", About(title="mine", classes=about.classes), {"dev": [document]})
    applied = applying.apply(workspace, retired, "mine")
    explained = rationale.explain(
        workspace, retired.id, dataset="mine", method="gradient-x-input", split="dev"
    )
    runs = [applied, explained]
    for run, found in zip(runs, Scorer(workspace).score(runs, document), strict=True):
        assert found.scores == pytest.approx(run.predictions("dev")[document].scores, abs=1e-5)


@pytest.mark.parametrize("name", DATASETS)
def test_their_scores_give_their_metrics_again(having, name):
    dataset = having.dataset(name)
    runs = [run for run in having.runs.of(name) if run.has_predictions("test")]
    assert runs
    for run in runs:
        assert not any(run.is_stale(dataset, split) for split in run.record.fingerprints)
        for split in run.record.fingerprints if name in BUILT_IN else ["test"]:
            assert_gives(run.evaluate(dataset, split, run.record.rule), run, split)
            curves = Curves.of(*run.aligned(dataset, split), run.record.score_range)
            stored = run.curves(split)
            assert curves == (stored and replace(stored, revision=REVISION))


@pytest.mark.weights
@pytest.mark.parametrize("name", DATASETS)
def test_their_heads_give_their_scores_again(having, roberta, name, monkeypatch):
    monkeypatch.setattr("rationale.training.rounding.to_bytes", unrounded)  # as they were made
    document = min(having.dataset(name).split("test")[:32], key=len)
    runs = [r for r in having.runs.of(name) if having.runs.weights(r)]
    assert runs or name == "20ng-unquoted"  # the trial's trained word vectors are too large
    for run, found in zip(runs, Scorer(having).score(runs, document), strict=True):
        rounding = 0.005 if run.record.costs.precision == "fp32" else 0.05
        shipped = run.prediction("test", document)
        assert found.probability == pytest.approx(shipped.probability, abs=rounding)
        if shipped.scores is not None:
            assert found.scores == pytest.approx(shipped.scores, abs=rounding)


def test_the_seeds_of_each_system_form_one_group_whichever_options_their_records_hold(tmp_path):
    workspace = Workspace(tmp_path)
    runs = workspace.runs.scan().runs
    systems = {re.sub(r"-s\d$", "", run.id) for run in runs}
    found = [re.sub(r"-s\d$", "", each.id) for each in groups.in_workspace(workspace, runs)]
    assert sorted(found) == sorted(systems)


@pytest.mark.parametrize(
    ("name", "floor"), list(zip(THESIS_CORPORA, (49, 49, 52, 48), strict=True))
)
def test_guided_keeps_its_map_and_the_older_kind_is_titled_as_imitating(tmp_path, name, floor):
    runs = Workspace(tmp_path).runs
    guided, older = (runs.open(f"{name}-{each}-s1") for each in ("guided", "evidence-rate-guided"))
    assert 100 * guided.metrics("test")["map"] >= floor
    assert "imitating the annotator" in groups.titles([guided, older])[older.id]
    assert runs.weights(guided) != runs.weights(older)
