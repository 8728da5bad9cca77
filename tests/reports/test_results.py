import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from rationale.data.corpora import THESIS_CORPORA
from rationale.evaluation.metrics import metrics_by_class
from rationale.reports import comparison, groups, overview, results, sana, tables
from rationale.reports.charts import results as plots
from rationale.reports.charts.frame import notes_of
from rationale.workspace import current_metrics
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.reports.made_up import add_imported, add_run, add_seeds, correct

CLAIMS = "sample-claims"  # it has enough documents with evidence for a test to succeed


def compared(workspace, *datasets, split="test", metrics=("map",)):
    chosen = [g for name in datasets for g in comparison.groups_of(workspace, name, split)]
    return comparison.measure(workspace, chosen, split, metrics)


def ours(workspace, dataset="planted"):
    """Return the MAP of each of our systems."""
    return list(results.ours(compared(workspace, dataset)).itertuples())


def test_seeds_form_one_row_and_a_repeated_seed_stands_apart(workspace):
    runs = add_seeds(workspace)
    add_run(workspace, seed=3)
    repeat, row = sorted(ours(workspace), key=lambda row: row.seeds)
    maps = [run.metrics("test")["map"] for run in runs]
    assert (row.seeds, repeat.seeds) == (3, 1) and row.name != repeat.name
    assert row.value == pytest.approx(np.mean(maps))
    assert row.deviation == pytest.approx(np.std(maps, ddof=1))


def test_namesakes_keep_their_own_titles_colours_and_rows(workspace):
    weak, strong = (add_imported(workspace, "Mistral", skill=skill) for skill in (0.1, 0.9))
    assert len(set(groups.titles([weak, strong]).values())) == 2
    assert len(set(groups.colours([weak, strong]).values())) == 2
    found = {row.group.id: row.value for row in ours(workspace)}
    assert found == {run.id: run.metrics("test")["map"] for run in (weak, strong)}
    assert len(set(overview.bars(compared(workspace, "planted")).data[0].y)) == 4


def test_a_renamed_seed_stays_with_the_others_and_names_them(workspace):
    runs = add_seeds(workspace, uses_word_labels=True)
    workspace.runs.rename(runs[1].id, "Best so far")
    (row,) = ours(workspace)
    assert (row.name, row.seeds) == ("Best so far (supervised)", 3)


def test_a_partial_run_is_marked_and_follows_the_whole_ones(workspace):
    add_run(workspace, "weighted", skill=0.1)
    lucky = add_imported(workspace, "Lucky", skill=5, first=2)
    found = compared(workspace, "planted")
    whole, partial = results.ranked(results.ours(found), "map").itertuples()
    assert partial.value == 1 > whole.value
    assert partial.name == "Lucky (imported) (partial)"
    assert (
        partial.notes == ["It scored only 2 of 10 documents."] == [*lucky.metrics("test").notices]
    )
    assert "Left out" in notes_of(overview.bars(found))[-1]
    assert "only 2 of 10" in tables.spreadsheet(found)["Notes"].iloc[-1]
    chart = plots.f1_against([partial.group], "test", "threshold")
    assert "(partial) [a]" in chart.data[0].name and "only 2 of 10" in notes_of(chart)[0]


def test_a_correction_is_followed_and_announced(workspace):
    run = add_run(workspace)
    dataset = correct(workspace)
    expected = np.mean(
        [
            average_precision_score(each.evidence, run.predictions("test")[each.id].scores)
            for each in dataset.split("test")
            if each.evidence.any()
        ]
    )
    (row,) = ours(workspace)
    assert row.value == pytest.approx(expected) != run.metrics("test")["map"]
    assert run.evaluate(dataset, "test")["map"] == pytest.approx(expected)
    assert row.notes == ["Measured with corrections to 1 document."]
    assert current_metrics.measure(run, dataset, "dev").notices == ()
    workspace.corrections.reset(dataset)
    (row,) = ours(workspace)
    assert (row.value, row.notes) == (run.metrics("test")["map"], [])


def test_runs_trained_on_other_evidence_are_not_seeds_of_one_system(workspace):
    for seed, evidence in ((1, "before"), (2, "before"), (3, "after")):
        add_run(
            workspace,
            "supervised",
            seed=seed,
            training_evidence=evidence,
            learned={"threshold": seed},
        )
    assert sorted(row.seeds for row in ours(workspace)) == [1, 2]


def test_the_sana_tables_follow_corrections_and_say_so(workspace):
    runs = [
        add_run(workspace, name, skill=s)
        for name, s in (("bigru-task", 0.2), ("bigru-task-sana", 0.6))
    ]
    dataset = correct(workspace)
    table = sana.gains(groups.in_workspace(workspace, runs), "map")
    (row,) = table.texts()
    base, with_sana = (100 * run.evaluate(dataset, "test")["map"] for run in runs)
    assert (row["MAP"], row["Difference"]) == (f"{with_sana:.2f}", f"{with_sana - base:+.2f}")
    assert table.notes == ["[a] Measured with corrections to 1 document."]


def test_sana_is_set_against_a_base_that_was_tuned_apart_only_if_none_is_alike(workspace):
    def notes():
        chosen = groups.in_workspace(workspace, workspace.runs.of("planted"))
        table = sana.gains(chosen, "map")
        return len(table.rows), table.notes

    add_run(workspace, "bigru-task-sana", options={"epochs": 4, "units": 8})
    add_run(workspace, "bigru-task", options={"epochs": 4, "units": 16})
    assert notes() == (0, [])
    add_run(workspace, "bigru-task", options={"epochs": 2, "units": 8})
    assert notes() == (1, ["[a] With epochs 4 against 2."])
    add_run(workspace, "bigru-task", options={"epochs": 4, "units": 8})
    assert notes() == (1, [])


def test_sst2_has_the_systems_of_one_sana_experiment(tmp_path):
    shown = comparison.shown_at_first(comparison.groups_of(Workspace(tmp_path), "sst2", "test"))
    wanted = [(name, "frozen" if name == "bert" else "finetune") for name in sana.SYSTEMS]
    assert sorted((g.record.variant, g.record.mode) for g in shown) == sorted(wanted)


def test_the_frame_has_a_row_for_each_seed_and_metric(workspace):
    runs, metrics = add_seeds(workspace), ("map", "token_f1")
    found = pd.DataFrame(results.of_group(*groups.group(runs), "test", metrics))
    assert found[["metric", "seed", "value"]].to_numpy().tolist() == [
        [name, run.record.seed, run.metrics("test")[name]] for name in metrics for run in runs
    ]


def test_runs_that_keep_only_their_totals_count_as_seeds(workspace):
    runs = [add_run(workspace), add_run(workspace, seed=2, without=["scores", "documents"])]
    found = compared(workspace, "planted")
    (row,) = ours(workspace)
    mean = np.mean([run.metrics("test")["map"] for run in runs])
    assert row.seeds == 2 and row.value == pytest.approx(mean) and not row.notes
    assert comparison.interval(row.group, "test", "map") is None
    assert overview.bars(found).data[0].x[-1] == pytest.approx(100 * mean)


def test_the_seeds_of_an_outside_model_get_an_interval_and_a_test(workspace):
    for seed in (1, 2, 3):
        for name, skill in (("Weak", 0.05), ("Strong", 0.9)):
            add_imported(workspace, name, dataset=CLAIMS, seed=seed, skill=skill)
    own = [row for row in ours(workspace, CLAIMS) if not row.group.runs[0].shipped]
    strong, weak = (row.group for row in sorted(own, key=lambda row: -row.value))
    low, high = comparison.interval(weak, "test", "map")
    assert len(weak.runs) == 3 and low < 100 * min(row.value for row in own) < high
    tested = comparison.tested(results.measure([weak, strong], "test", ["map"]), weak.title)
    (row,) = tested.dropna(subset="p").itertuples()
    assert row.gap.value > 0 and row.p < 0.05


def test_at_first_come_the_systems_that_the_thesis_reports_and_our_method(tmp_path):
    workspace = Workspace(tmp_path)
    for dataset in THESIS_CORPORA:
        shown = comparison.shown_at_first(comparison.groups_of(workspace, dataset, "test"))
        assert [each.title for each in groups.in_view(shown)] == [
            *("Random", "RoBERTa classifier", "Longformer classifier", "FRESH top-k", "Weighted"),
            *("Mean", "Top-k Rest-0", "Compositional", "Evidence rate, auto"),
        ]
    shown = comparison.shown_at_first(comparison.groups_of(workspace, "eraser-movies", "test"))
    assert shown and "evidence-rate" not in {each.record.variant for each in shown}


def test_a_published_bar_stands_under_ours_in_the_panel_of_its_own_corpus(tmp_path):
    workspace = Workspace(tmp_path)
    runs = [workspace.runs.open(f"{name}-compositional-s1") for name in ("fce", "imdb-pos")]
    found = results.measure(groups.in_workspace(workspace, runs), "test", ["map"], workspace)
    chart = overview.bars(comparison.with_cited(found))
    bars = {each.name: each for each in chart.data if each.type == "bar"}
    for run, corpus in zip(runs, ("FCE", "IMDB-Pos"), strict=True):
        own, cited = bars[f"{corpus}, ours"], bars[f"{corpus}, published"]
        assert own.y[0].startswith("Every word") and own.y[2:] == cited.y == ("Compositional",)
        assert own.x[2] == pytest.approx(100 * run.metrics("test")["map"])
        assert own.error_x.array[2] > 0 and own.xaxis == cited.xaxis
        assert cited.marker.pattern.shape and not own.marker.pattern.shape
    assert bars["FCE, published"].x == pytest.approx([21.93])
    assert bars["FCE, ours"].xaxis != bars["IMDB-Pos, ours"].xaxis
    of_words = compared(workspace, "fce", metrics=["token_f1"])
    assert of_words["value"].iloc[0] == pytest.approx(0.314, abs=0.0005)


def test_published_values_are_marked_and_stand_on_test_only(tmp_path):
    chosen = comparison.groups_of(Workspace(tmp_path), "fce", "test")
    table = tables.of_metrics(results.measure(chosen, "test", ["map"]))
    assert {
        "System": "Compositional (published)",
        "MAP": "21.93 ± 0.14",
        "Seeds": "3",
    } in table.texts()
    assert "published" not in set(results.measure(chosen, "dev")["kind"])


def test_names_stay_text_in_the_overview(workspace):
    add_imported(workspace, '"><img src=x>')
    rows = overview.bars(compared(workspace, "planted")).data[0].y
    assert "&lt;img" in rows[-1] and "<img" not in rows[-1]


def test_a_comparison_across_modes_says_so(workspace):
    frozen, tuned = (add_run(workspace, mode=mode) for mode in ("frozen", "finetune"))
    assert comparison.mixture(groups.group([frozen])) == ""
    assert "mixes modes (fine-tuned; frozen)" in comparison.mixture(groups.group([frozen, tuned]))


def test_three_classes_are_measured_by_class_and_their_query_apart(workspace):
    run = add_run(workspace, dataset="sample-claims", skill=0.3)
    dataset, predictions = workspace.dataset("sample-claims"), run.predictions("test")
    documents = dataset.split("test").documents
    true, said = (
        [each.label for each in documents],
        [predictions[each.id].label for each in documents],
    )
    precision, recall, f1, support = precision_recall_fscore_support(true, said, zero_division=0)
    table = pd.DataFrame(metrics_by_class(run.outcomes("test"), len(dataset.classes)))
    assert table["documents"].tolist() == support.tolist()
    for name, expected in (("precision", precision), ("recall", recall), ("f1", f1)):
        assert table[f"document_{name}"].tolist() == pytest.approx(expected)
    of_query = [
        average_precision_score(each.query_evidence, predictions[each.id].query_scores)
        for each in documents
        if each.query_evidence.any()
    ]
    metrics = run.evaluate(dataset, "test")
    assert metrics["document_f1"] == pytest.approx(f1.mean()) and f1.mean() < 1
    assert metrics["query_map"] == pytest.approx(np.mean(of_query)) != metrics["map"]


def test_statistics_name_every_class(workspace):
    tiny.add_planted(workspace, "three", tiny.planted_classes(), tiny.THREE_CLASSES)
    table = pd.DataFrame(tables.statistics(workspace.dataset("three")).texts()).set_index(
        "Statistic"
    )
    shares = [table.loc[f"Labelled {name}", "train"] for name in tiny.THREE_CLASSES.classes]
    assert sum(float(each.rstrip("%")) for each in shares) == pytest.approx(100, abs=0.2)
