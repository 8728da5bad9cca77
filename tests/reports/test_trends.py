import numpy as np
import pandas as pd
import pytest

from rationale.reports import comparison, groups, trends
from rationale.reports.charts.frame import notes_of
from tests.reports.made_up import add_imported, add_run, add_seeds, correct


def of_map(trend):
    return trend[trend["metric"] == "map"]


def mean_map(runs, split):
    return np.mean([100 * run.metrics(split)["map"] for run in runs])


def test_a_sweep_averages_seeds_and_keeps_other_settings_apart(workspace):
    grid = [(10.0, 1, 1), (10.0, 2, 1), (2.0, 1, 1), (2.0, 1, 2)]
    runs = [
        add_run(
            workspace,
            skill=beta / 40,
            seed=seed,
            options={"epochs": epochs, "beta": beta},
            sweep="beta",
        )
        for beta, seed, epochs in grid
    ]
    chosen = groups.in_workspace(workspace, runs)
    assert trends.varied(chosen) == ["beta", "epochs", "seed"]
    table = trends.table(of_map(trends.by_setting(chosen, "beta", "dev")))
    table = pd.DataFrame(table.texts()).set_index("beta")
    assert list(table.columns) == ["2", "10"]
    assert table.loc["planted, epochs=1", "10"].startswith(f"{mean_map(runs[:2], 'dev'):.1f} ±")
    assert table.loc["planted, epochs=2"].tolist() == [f"{mean_map(runs[3:], 'dev'):.1f}", "–"]


def test_a_sweep_follows_corrections_and_says_so(workspace):
    runs = [add_run(workspace, skill=beta / 9, options={"beta": beta}) for beta in (2.0, 4.0)]
    dataset = correct(workspace, "dev")
    chart = trends.chart(
        of_map(trends.by_setting(groups.in_workspace(workspace, runs), "beta", "dev"))
    )
    assert chart.data[0].y == pytest.approx(
        [100 * run.evaluate(dataset, "dev")["map"] for run in runs]
    )
    assert chart.data[0].y[0] != pytest.approx(mean_map(runs[:1], "dev"))
    assert notes_of(chart) == ["[a] Measured with corrections to 1 document."]


def test_a_long_name_in_a_legend_is_broken_into_lines_and_stays_text(workspace):
    point = "sample-essays, min_epochs=10, encoder=<b>mine", 1, *groups.group([add_run(workspace)])
    (line,) = trends.chart(trends.trend([point], "epochs", "dev", ["map"])).data
    assert line.name == "sample-essays, min_epochs=10,<br>encoder=&lt;b&gt;mine"


def test_the_learning_curve_runs_from_no_annotation_to_all(workspace):
    totals_only = {"without": ["scores", "documents"]}
    points = {"0": add_seeds(workspace, trends.UNGUIDED, skill=0.1, **totals_only)}
    for size in (100, 5, 30, 10):
        points[str(size)] = [
            add_run(
                workspace,
                "evidence-rate-guided",
                seed=seed,
                skill=0.1 + size / 300,
                uses_word_labels=True,
                options={"annotated_size": size},
                annotated_documents=[f"train-{seed + n}" for n in range(size)],
                **totals_only,
            )
            for seed in (1, 2, 3)
        ]
    points["all"] = add_seeds(workspace, "supervised", skill=0.8, uses_word_labels=True)
    chosen = comparison.groups_of(workspace, "planted", "test")
    trend = trends.by_annotations(chosen, {chosen[0].record.dataset_id: "Planted"}, "test")
    (line,) = trends.chart(of_map(trend)).data
    assert line.x == ("0", "5", "10", "30", "100", "all")
    assert line.y == pytest.approx([mean_map(points[x], "test") for x in line.x])
    assert all(line.error_y.array)
    assert "(30 annotations, " in groups.title(points["30"][0])
    assert groups.title(workspace.runs.rename(points["5"][0].id, "Mine")) == "Mine (5 annotations)"


def test_the_epochs_of_an_outside_model_form_one_line_and_the_last_stands_for_it(workspace):
    runs = {
        epoch: [
            add_imported(workspace, "Mine", seed=seed, epoch=epoch, skill=epoch / 20)
            for seed in (1, 2)
        ]
        for epoch in (1, 2, 10)
    }
    chosen = comparison.groups_of(workspace, "planted", "dev")
    (line,) = trends.chart(of_map(trends.by_epoch(chosen, "dev"))).data
    assert line.x == ("1", "2", "10")
    assert line.y == pytest.approx([mean_map(each, "dev") for each in runs.values()])
    (shown,) = comparison.shown_at_first(chosen)
    assert shown.title == "Mine (epoch 10)"
