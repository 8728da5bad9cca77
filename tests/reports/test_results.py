import numpy as np
import pytest

from rationale.reports import groups, results, sweeps, tables
from rationale.reports.charts import results as plots
from rationale.workspace.workspace import Workspace
from tests import tiny


def test_seeds_form_one_row_and_a_repeated_seed_stands_apart(workspace):
    runs = [tiny.train(workspace, "random", None, seed=seed) for seed in (1, 2, 3, 3)]
    found = results.rows(groups.group(runs), "test")
    everything, repeat, row = sorted(found, key=lambda row: row.seeds or 0)
    maps = [run.metrics("test")["map"] for run in runs[:3]]
    assert (row.seeds, repeat.seeds) == (3, 1) and row.name != repeat.name
    assert row.figures["map"].mean == pytest.approx(np.mean(maps))
    assert row.figures["map"].deviation == pytest.approx(np.std(maps, ddof=1))
    assert everything.figures["token_recall"].mean == 1


def test_published_figures_are_marked_and_stand_on_test_only(tmp_path):
    chosen = groups.group(Workspace(tmp_path).runs.of("fce"))
    rows = results.rows(chosen, "test")
    table = tables.readable(rows).set_index("System")
    assert table.loc["Compositional (published)", "MAP"] == "21.93 ± 0.14"
    assert "Table 6.8" in table.loc["Compositional (published)", "Set-up"]
    bars = plots.metric_bars(rows, "map").data[0]
    assert [shape == "/" for shape in bars.marker.pattern.shape] == [
        "published" in y for y in bars.y
    ]
    assert all(row.kind != "published" for row in results.rows(chosen, "dev"))


def test_a_comparison_across_modes_says_so_and_supervision_is_named(workspace, encoders):
    frozen, tuned = (
        tiny.train(workspace, "supervised", encoders["roberta"], mode=mode, epochs=1)
        for mode in ("frozen", "finetune")
    )
    assert results.mixture(groups.group([frozen])) == ""
    assert "mixes modes (fine-tuned; frozen)" in results.mixture(groups.group([frozen, tuned]))
    assert groups.title(frozen).startswith("Supervised") and encoders["roberta"] in groups.title(
        frozen
    )


def test_the_table_names_each_systems_hardware_only_where_it_differs(tmp_path):
    runs = Workspace(tmp_path).runs
    roberta, mean, longformer = (
        runs.open(f"fce-{v}-s1") for v in ("roberta", "mean", "longformer")
    )
    alike, mixed = (
        tables.readable(results.rows(groups.group([roberta, other]), "dev"))
        for other in (mean, longformer)
    )
    assert "Hardware" not in alike
    assert [each[-4:] for each in mixed["Hardware"] if each] == ["fp32", "bf16"]


def test_a_sweep_averages_seeds_and_keeps_other_settings_apart(workspace, encoders):
    grid = [(10, 1, 1), (10, 2, 1), (2, 1, 1), (2, 1, 2)]
    runs = [
        tiny.train(workspace, "mean", encoders["roberta"], beta=b, seed=s, epochs=e)
        for b, s, e in grid
    ]
    assert sweeps.varied(runs) == ["beta", "epochs", "seed"]
    table = sweeps.table(sweeps.points(runs, "beta"), "beta")
    maps = [100 * run.metrics("dev")["map"] for run in runs]
    assert table["beta"].tolist() == ["2.0", "10.0"]
    assert table["planted, epochs=1: MAP"][1].startswith(f"{np.mean(maps[:2]):.2f} ±")
    assert table["planted, epochs=2: MAP"].tolist() == [f"{maps[3]:.2f}", "–"]


def test_a_long_name_in_a_sweeps_legend_is_broken_into_lines(workspace):
    run = tiny.train(workspace, "random", None)
    lines = {"sample-essays, min_epochs=10, encoder=<b>mine": {1: [run]}}
    (trace,) = sweeps.chart(lines, "epochs", "map").data
    assert trace.name == "sample-essays, min_epochs=10,<br>encoder=&lt;b&gt;mine"
