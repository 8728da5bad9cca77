"""The runs in checkpoints/ are what they claim to be."""

import re
from dataclasses import replace

import pytest

from rationale.data.corpora import THESIS_CORPORA
from rationale.evaluation.curves import REVISION, Curves
from rationale.evaluation.metrics import summarise
from rationale.locations import SHIPPED_RUNS
from rationale.operations import storing
from rationale.operations.text_scoring import Scorer
from rationale.reports import groups
from rationale.reproduce import plan, shipping
from rationale.workspace.workspace import Workspace

QUICK_CORPORA = (*THESIS_CORPORA, "eraser-movies", "sst2", "20ng")  # IMDB takes a minute to split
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


def test_they_are_exactly_what_reproduce_would_train(tmp_path):
    workspace = Workspace(tmp_path)
    planned = [storing.runs_of(workspace, recipe) for recipe in plan.recipes("frozen")]
    records = [run.record for run in workspace.runs.scan().runs]
    applied = [r for r in records if r.trained_on or r.explains or r.dataset in SAMPLES]
    trained = [r.id for r in records if r.system in ("trained", "random") and r not in applied]
    assert all(planned) and sorted(run.id for (run,) in planned) == sorted(trained)


def test_they_stay_small():
    assert sum(path.stat().st_size for path in SHIPPED_RUNS.rglob("*")) < 106e6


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
@pytest.mark.usefixtures("full_precision")
def test_their_heads_give_their_scores_again(having, roberta, name):
    document = min(having.dataset(name).split("test")[:32], key=len)
    runs = [r for r in having.runs.of(name) if having.runs.weights(r)]
    assert runs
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
