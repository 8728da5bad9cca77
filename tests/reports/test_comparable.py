"""Numbers stand together only if they are of the same documents and evidence."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import rationale
from rationale.errors import RationaleError
from rationale.evaluation.costs import Epoch
from rationale.evaluation.faithfulness import SHARES, Drop, Faithfulness
from rationale.reports import comparison, groups, overview, paper, results, trends
from rationale.reports.charts import results as plots
from rationale.reports.charts.frame import notes_of
from rationale.reports.table import lines
from rationale.workspace.current_metrics import evidence_changes
from rationale.workspace.run_record import RunFaithfulness, RunMetrics
from rationale.workspace.spec import Imported
from rationale.workspace.workspace import Workspace
from tests.reports import made_up
from tests.reports.made_up import add_imported, add_run, add_seeds, correct
from tests.reports.test_results import compared, ours
from tests.reports.test_trends import of_map


def map_of(run, dataset):
    scores = run.predictions("test")
    with_evidence = [each for each in dataset.split("test") if each.evidence.any()]
    return np.mean(
        [average_precision_score(d.evidence, scores[d.id].scores) for d in with_evidence]
    )


@pytest.mark.parametrize("stored_without_the_count", [False, True])
def test_query_scores_for_one_document_are_never_the_best(
    workspace, monkeypatch, stored_without_the_count
):
    add_run(workspace, dataset="sample-claims", skill=0.1)
    answered = next(
        d for d in workspace.dataset("sample-claims").split("test") if d.query_evidence.any()
    )
    predict = made_up.predict

    def one_query(document, *others):
        found = predict(document, *others)
        return found if document.id == answered.id else replace(found, query_scores=None)

    monkeypatch.setattr(made_up, "predict", one_query)
    lucky = add_imported(workspace, "Lucky", dataset="sample-claims", skill=5)
    if stored_without_the_count:
        stored = RunMetrics.read(lucky.folder / "metrics.json")
        stored.coverage["test"] = replace(stored.coverage["test"], without_query_scores=0)
        stored.write(lucky.folder / "metrics.json")
    found = compared(Workspace(workspace.home), "sample-claims", metrics=["query_map"])
    (row,) = (row for row in results.ours(found).itertuples() if row.group.id == lucky.id)
    assert row.partial and row.notes == ["It has no query scores for 11 documents."]
    table = paper.table(paper.arranged(found, None, trivial=False, published=False))
    name, cell = table.rows[-1].values()
    assert name.startswith("Lucky") and str(cell) == "100.0" and not cell.bold


def test_after_a_correction_every_value_is_of_the_new_evidence(workspace):
    first = add_run(workspace)
    for seed in (2, 3):
        add_run(workspace, seed=seed, without=["scores"])
    other = add_run(workspace, "weighted", skill=0.2)
    lost = add_run(workspace, "regularised", without=["scores"])
    dataset = correct(workspace)
    rows = {row.variant: row for row in ours(workspace)}
    for run in (first, other):
        row = rows[run.record.variant]
        assert row.seeds == 1 and row.value == pytest.approx(map_of(run, dataset))
    assert rows["mean"].notes[1].startswith("Seeds 2, 3: Not measured, since the evidence")
    assert np.isnan(rows["regularised"].value)
    assert not any(lost.evaluate(dataset, "test").values()) and lost.metrics("test")["map"]
    with pytest.raises(RationaleError, match="the evidence has changed"):
        paper.of_runs(workspace, [lost], split="test")
    workspace.corrections.reset(dataset)
    assert sorted(row.seeds for row in ours(workspace)) == [1, 1, 3]


def test_without_the_dataset_only_runs_of_one_evidence_have_values(workspace):
    history = [
        Epoch(
            number=1,
            seconds=1,
            train_loss=1,
            dev_loss=1,
            dev_map=0.5,
            dev_token_f1=0.5,
            dev_document_f1=0.5,
        )
    ]
    before = add_run(workspace, history=history)
    correct(workspace, "dev")
    after = add_run(workspace, "weighted", history=history)
    found = results.measure(groups.group([before, after]), "dev", ["map"])
    rows = {row.variant: row for row in found.itertuples()}
    assert rows["weighted"].value == after.metrics("dev")["map"]
    assert np.isnan(rows["mean"].value) and "other evidence" in rows["mean"].notes[0]
    chart = plots.training_curves(comparison.groups_of(workspace, "planted", "dev"), "dev_map")
    assert len(chart.data) == 1 and "Left out" in notes_of(chart)[-1]


def test_published_values_stand_only_beside_the_evidence_they_were_measured_on(workspace):
    (group,) = groups.group([add_run(workspace)], workspace.dataset("planted"))
    as_fce = replace(group.runs[0], record=group.record.model_copy(update={"dataset_id": "fce"}))

    def kinds(dataset):
        return set(results.measure(groups.group([as_fce], dataset), "test")["kind"])

    assert "published" in kinds(group.dataset)
    assert "published" not in kinds(correct(workspace))


def test_a_partial_seed_is_not_averaged_with_whole_ones(workspace):
    whole = add_imported(workspace, "Mine", skill=0.1)
    add_imported(workspace, "Mine", seed=2, skill=5, first=2)
    (row,) = ours(workspace)
    assert (row.seeds, row.partial) == (1, False)
    assert row.value == whole.metrics("test")["map"]


def test_runs_that_were_renamed_apart_are_not_seeds(workspace):
    first, second, third = add_seeds(workspace)
    workspace.runs.rename(first.id, "Before the fix")
    workspace.runs.rename(second.id, "After the fix")
    found = {row.group.id: row.seeds for row in ours(workspace)}
    assert found == {first.id: 1, second.id: 1, third.id: 1}
    workspace.runs.rename(third.id, "After the fix")
    assert {row.name: row.seeds for row in ours(workspace)} == {
        "Before the fix": 1,
        "After the fix": 2,
    }


def test_an_imported_run_that_is_renamed_leaves_the_seeds_of_its_old_name(workspace):
    specs = [Imported(name="Llama", seed=seed) for seed in (1, 2, 3)]
    *_, last = (add_run(workspace, "imported", spec=each) for each in specs)
    workspace.runs.rename(last.id, "Mistral")
    found = {row.name: row.seeds for row in ours(workspace)}
    assert found == {"Llama": 2, "Mistral": 1}


def test_evaluate_says_that_a_runs_dataset_is_gone(workspace):
    run = add_run(workspace)
    rationale.delete(workspace, "dataset", "planted", yes=True)
    with pytest.warns(UserWarning, match="Measured on planted as it was"):
        assert rationale.evaluate(workspace, run)["map"] == run.metrics("dev")["map"]


def test_charts_hold_runs_of_the_same_documents_and_name_the_others(workspace):
    add_run(workspace, options={"beta": 1.0})
    for first in (2, 4):
        add_run(workspace, options={"beta": float(first)}, name=f"First {first}", first=first)
    chosen = comparison.groups_of(workspace, "planted", "test")
    sets = groups.by_documents(chosen, "test")
    assert [len(each.outcomes("test")[0]) for (each,) in sets] == [10, 4, 2]
    bars = overview.bars(compared(workspace, "planted"))
    assert not any("First" in name for name in bars.data[0].y)
    sweep = trends.chart(of_map(trends.by_setting(chosen, "beta", "test")))
    curve = plots.f1_against(chosen, "test", "top-k")
    assert sweep.data[0].x == ("1",) and len(curve.data) == 2
    for chart in (bars, sweep, curve):
        assert "First 2; First 4" in notes_of(chart)[-1]


def test_a_learning_curve_keeps_methods_and_set_ups_apart(workspace):
    for variant in ("evidence-rate-guided", "evidence-rate-imitating"):
        add_run(workspace, variant, annotated_documents=["train-1"], uses_word_labels=True)
    add_run(workspace, trends.UNGUIDED)
    add_run(workspace, trends.SUPERVISED, encoder="bert-base-uncased")
    chosen = comparison.groups_of(workspace, "planted", "test")
    trend = trends.by_annotations(chosen, {chosen[0].record.dataset_id: "Planted"}, "test")
    guided, imitating = ({each.x: each.variant for each in line} for line in lines(of_map(trend)))
    assert guided == {"0": trends.UNGUIDED, "1": "evidence-rate-guided"}
    assert imitating["1"] == "evidence-rate-imitating"
    assert comparison.shown_at_first(chosen) == chosen  # they are the user's own


def test_faithfulness_on_another_sample_is_not_in_the_column(workspace, monkeypatch):
    sizes = {"weighted": 40, "regularised": 6, "mean": 40}

    def stored(store, run, split):
        curve = [Drop(comprehensiveness=0.5, sufficiency=0.1)] * len(SHARES)
        figures = Faithfulness(
            documents=sizes[run.record.variant], curve=curve, random_curve=curve, own_rule=curve[0]
        )
        return RunFaithfulness(model="a model", figures=figures)

    for variant in sizes:
        add_run(workspace, variant)
    monkeypatch.setattr(type(workspace.runs), "faithfulness", stored)
    found = compared(workspace, "planted", metrics=["comprehensiveness"]).set_index("variant")
    assert found["value"].dropna().to_dict() == {"weighted": 0.5, "mean": 0.5}
    assert "that of the others is on 40 documents" in found.loc["regularised", "notes"][-1]


def test_the_reference_is_called_by_its_name_and_not_its_id(workspace):
    names = {"annotator-52973102": "Ada"}
    dataset = replace(
        workspace.dataset("planted"), reference="annotator-52973102", annotator_names=names
    )
    assert evidence_changes(dataset, "test") == "Ada as the reference"
