import json

import pytest
from typer.testing import CliRunner

import rationale
from rationale.cli import app
from rationale.data.corpora import THESIS_CORPORA
from rationale.evaluation.costs import Costs, Epoch
from rationale.reports import comparison, costs, runtime
from rationale.reports.charts.frame import notes_of
from tests.reports.made_up import add_run


def test_the_published_savings_are_those_of_the_thesis_table():
    expected = [1 - 154 / 258, 1 - 167 / 482, 1 - 504 / 685, 1 - 505 / 682]
    assert runtime.time_saved(cited=True) == dict(zip(THESIS_CORPORA, expected, strict=True))


def test_our_savings_come_from_steps_on_the_same_documents():
    steps = json.loads(runtime.FILE.read_text(encoding="utf-8"))["steps"]
    for dataset in THESIS_CORPORA:
        own = {each["variant"]: each for each in steps if each["dataset"] == dataset}
        assert own.keys() == runtime.SYSTEMS.keys()
        assert len({(each["documents"], each["subwords"]) for each in own.values()}) == 1
        saved = 1 - own["compositional"]["seconds"] / own["topk-rest0"]["seconds"]
        assert runtime.time_saved()[dataset] == pytest.approx(saved)


def test_each_system_is_timed_from_short_documents_to_the_longest_that_longformer_reads():
    for line in runtime.by_length().data:
        assert min(line.x) <= 256 and max(line.x) > 4000, "Run: python -m benchmarks.runtime"


def test_the_chart_has_ours_and_the_published_shares_on_each_corpus():
    bars = [each for each in runtime.bars().data if each.type == "bar" and not each.showlegend]
    shares = [*runtime.time_saved().values(), *runtime.time_saved(cited=True).values()]
    drawn = [dict(zip(each.y, each.x, strict=True))["Compositional"] for each in bars]
    assert drawn == pytest.approx([100 * (1 - each) for each in shares])
    assert [each.name.endswith("published") for each in bars] == 4 * [False] + 4 * [True]


def test_the_thesis_quality_and_cost_are_means_over_its_corpora():
    (drawn,) = (each for each in runtime.against_quality().data if each.name == "Compositional")
    assert drawn.x[0] == pytest.approx(25 * (154 / 258 + 167 / 482 + 504 / 685 + 505 / 682))
    assert drawn.y[0] == pytest.approx((21.9 + 25.4 + 14.8 + 16.3) / 4, abs=0.05)


def test_the_command_and_python_give_the_same_rows(workspace):
    done = CliRunner().invoke(app, ["runtime", "--json"], catch_exceptions=False)
    rows = rationale.runtime(workspace)
    assert json.loads(done.stdout) == rows and runtime.measurements().hardware in done.stderr
    cited = {(r["dataset"], r["variant"]): r["seconds_per_epoch"] for r in rows if r["published"]}
    assert cited["bea2019", "compositional"] == 167
    by_length = rationale.runtime(workspace, by_length=True)
    assert {row["variant"] for row in by_length} == runtime.SYSTEMS.keys()


def test_runs_share_a_chart_of_costs_only_if_one_machine_timed_them(workspace):
    metrics = dict.fromkeys(["train_loss", "dev_loss", "dev_map", "dev_token_f1"], 0.5)
    history = [Epoch(number=n, seconds=2, dev_document_f1=0.5, **metrics) for n in (1, 2, 3)]
    for variant, hardware, precision, encoding in [
        ("weighted", "a CPU", "fp32", None),
        ("mean", "a CPU", "fp32", 100),
        ("regularised", "a CPU", "bf16", 100),
        ("topk-rest0", "a GPU", "fp32", 100),
    ]:
        took = Costs(
            hardware=hardware, precision=precision, seconds_per_epoch=2, encoding_seconds=encoding
        )
        add_run(workspace, variant, costs=took, history=history)
    chosen = comparison.groups_of(workspace, "planted", "test")
    chart = costs.against_quality(chosen, "test")
    assert {each.name: each.x for each in chart.data} == {"Weighted": (6,), "Mean": (106,)}
    assert notes_of(chart)[0].endswith("a CPU, fp32: Regularised; Top-k Rest-0.")
    assert costs.table(chosen).rows[-1]["Hardware"] == "a GPU, fp32"
