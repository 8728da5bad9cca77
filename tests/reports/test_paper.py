import io
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from rationale.cli import app
from rationale.data.corpora import THESIS_CORPORA
from rationale.errors import RationaleError
from rationale.evaluation import significance
from rationale.evaluation.glossary import THESIS_METRICS
from rationale.reports import (
    citations,
    comparison,
    costs,
    faithfulness,
    overview,
    paper,
    results,
    runtime,
    sana,
    tables,
    typesetting,
)
from rationale.reports.charts.frame import notes_of
from rationale.reports.paper import DEFAULT_METRICS
from rationale.workspace.workspace import Workspace
from tests.reports.made_up import add_imported, add_run, add_seeds, correct
from tests.reports.test_results import CLAIMS

HOSTILE = r"50% & $x_1^2$ {a} #1 \input{no} ~ <b>|*"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def paper_of(workspace, datasets, metrics, variants=None, *, tested=True, references=False):
    chosen = [
        group
        for dataset in datasets
        for group in comparison.groups_of(workspace, dataset, "test")
        if variants is None or group.record.variant in variants
    ]
    found, baseline = comparison.measure(workspace, chosen, "test", metrics), chosen[0].title
    return paper.arranged(
        found, baseline if tested else None, trivial=references, published=references
    )


@pytest.fixture
def three(workspace):
    """The seeds of a baseline, of a system that is far better, and of one that is the same."""
    skills = {"weighted": 0.1, "mean": 0.9, "regularised": 0.1}
    return [
        add_seeds(workspace, variant, dataset=CLAIMS, skill=skill)
        for variant, skill in skills.items()
    ]


def test_the_table_has_means_the_best_in_bold_tests_and_a_caption(workspace, three, tmp_path):
    lucky = add_imported(workspace, "Lucky", dataset=CLAIMS, skill=5, first=2)
    ids = [*(seeds[1].id for seeds in three), lucky.id]
    command("table", *ids, "--metric", "map", "--output", path := tmp_path / "table.md")
    text = path.read_text(encoding="utf-8")
    cells = dict(re.findall(r"(?m)^\| (.*?) \| (.*?) \|$", text)[2:])
    maps = [[100 * run.metrics("test")["map"] for run in seeds] for seeds in three]
    base, best, same = (f"{np.mean(each):.1f} ± {np.std(each, ddof=1):.1f}" for each in maps)
    assert cells == {
        "Weighted": base,
        "Mean": f"**{best}**↑",
        "Regularised": same,
        r"Lucky (imported) (partial) \[a\]": "100.0",
    }
    for fact in (
        "on the test split of",
        "RoBERTa, frozen",
        "Holm",
        "those of Weighted",
        "only 2 of 12",
    ):
        assert fact in text


def test_the_csv_holds_numbers_with_each_p_corrected_by_holm(workspace, three, tmp_path):
    ids = [seeds[0].id for seeds in three]
    command("table", *ids[1:], "--baseline", ids[0], "--output", path := tmp_path / "table.csv")
    table = pd.read_csv(path).set_index("System")
    outcomes = [[run.outcomes("test") for run in seeds] for seeds in three]
    raw = significance.compare(outcomes[1], outcomes[0], "map").p
    corrected = table["MAP: p against Weighted, by Holm"]
    assert (corrected["Mean"], corrected["Regularised"]) == (pytest.approx(2 * raw), 1)
    expected = np.mean([100 * run.metrics("test")["token_f1"] for run in three[1]])
    assert table.loc["Mean", "Token F1 (%)"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--output", "table.pdf"], "must end in one of .tex, .md, .csv"),
        (["--output", "table.md", "--metric", "f1"], "There is no metric f1"),
        (["--output", "table.md", "--split", "train"], "has no train split. Choose dev or test"),
        (["--output", "table.md", "--metric", "sufficiency"], "None of these runs has"),
    ],
)
def test_a_table_that_cannot_be_made_says_why(workspace, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RationaleError, match=message):
        command("table", add_run(workspace).id, *arguments)
    assert not list(tmp_path.glob("table.*"))


def test_the_commands_pass_notices_on(workspace, tmp_path):
    run = add_run(workspace, first=4, notices=["3 quotes are not in their text."])
    dataset = correct(workspace)
    found = command("evaluate", run.id, "--split", "test", "--json")
    assert json.loads(found.stdout) == run.evaluate(dataset, "test")
    command("table", run.id, "--output", path := tmp_path / "table.tex")
    for notice in ("only 4 of 10 documents", "corrections to 1 document", "3 quotes are not"):
        assert notice in found.stderr and notice in path.read_text(encoding="utf-8")
    by_class = json.loads(command("evaluate", run.id, "--by-class", "--json").stdout)
    assert by_class["positive"]["document_f1"] == run.metrics("dev")["document_f1"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs pdflatex.")
def test_tables_fit_one_column_and_two_without_scaling(workspace, tmp_path):
    for name in (HOSTILE, "meta-llama/Meta-Llama-3.1-405B-Instruct-FP8-dynamic-quantised-v2", "γ"):
        add_imported(workspace, name, first=4)
    add_seeds(workspace, "weighted")
    few = ("weighted", "compositional", "evidence-rate")
    papers = [
        paper_of(workspace, ["fce"], ["map"], few),
        paper_of(workspace, ["planted"], DEFAULT_METRICS),
        paper_of(workspace, THESIS_CORPORA, ["map", "token_f1"], few, references=True),
        paper_of(workspace, ["fce", "imdb-pos"], THESIS_METRICS, tested=False, references=True),
        paper_of(workspace, ["eraser-movies"], DEFAULT_METRICS, tested=False),
    ]
    made = [*map(paper.table, papers), runtime.table()]
    of_fce, of_sst2 = (comparison.groups_of(workspace, name, "test") for name in ("fce", "sst2"))
    made += [
        tables.of_metrics(results.measure(of_fce, "test")),
        costs.table(of_fce),
        sana.accuracy(of_sst2),
    ]
    made[-1].caption = "100% ours"
    bodies = [typesetting.file(each, ".tex").decode() for each in made]
    assert r"\begin{table}" in bodies[0] and r"\begin{table*}" in bodies[2]
    assert "Notes on the table" in bodies[3] and "Notes on the table" not in bodies[1]
    assert "Its threshold was chosen with dev word labels" in bodies[3]
    body = "Text.\\clearpage\n".join(bodies)
    assert not re.search(r"resizebox|scalebox|\\(small|tiny|footnotesize|scriptsize)", body)
    arguments = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    for layout in ("12pt", "twocolumn"):
        head = rf"\documentclass[{layout}]{{article}}\usepackage{{booktabs}}\begin{{document}}"
        (tmp_path / "paper.tex").write_text(f"{head}\n{body}\\end{{document}}", encoding="utf-8")
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True)
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert done.returncode == 0, log[-2000:]
        assert not re.findall(r"Overfull.*|Float too large.*|Missing character.*", log), layout


def test_a_name_stays_text_in_every_format(workspace):
    add_imported(workspace, "=1+1 " + HOSTILE)
    table = paper.table(paper_of(workspace, ["planted"], ["map"], tested=False))
    assert pd.read_csv(io.BytesIO(typesetting.file(table, ".csv")))["System"][0].startswith(
        "'=1+1 50%"
    )
    row = typesetting.file(table, ".md").decode().splitlines()[2]
    assert len(re.findall(r"(?<!\\)\|", row)) == 3 and r"\<b\>" in row
    assert "<b>|" not in typesetting.html(table)


def test_references_are_those_of_the_data_and_methods_in_view(tmp_path):
    workspace = Workspace(tmp_path)

    def keys(*arguments):
        found = citations.bibtex(paper_of(workspace, *arguments, tested=False))
        assert found.count("{") == found.count("}")
        return sorted(re.findall(r"@\w+\{([a-z]+)", found))

    assert keys(["fce"], ["map"], ["compositional"]) == ["bujel", "liu", "yannakoudakis"]
    of_movies = keys(["eraser-movies"], ["iou_f1"], ["integrated-gradients"])
    assert of_movies == ["choi", "devlin", "deyoung", "sundararajan", "zaidan"]


def test_explainers_stand_in_one_table_of_plausibility_and_faithfulness(tmp_path):
    workspace = Workspace(tmp_path)
    chosen = comparison.groups_of(workspace, "eraser-movies", "test")
    found = faithfulness.measure(workspace, chosen, "test")
    table, rows = faithfulness.table(found), found.drop_duplicates("entry").itertuples()
    explainers = {"integrated-gradients", "gradient-x-input", "occlusion"}
    for row, shown in zip(rows, table.texts(), strict=True):
        if row.variant in explainers:
            explainers.remove(row.variant)
            (run,) = row.group.runs
            curve = workspace.runs.faithfulness(run, "test").figures.curve
            assert shown["MAP"] == f"{100 * run.metrics('test')['map']:.2f}"
            assert shown["Sufficiency"] == f"{100 * np.mean([d.sufficiency for d in curve]):.2f}"
    assert not explainers and any("Faithfulness is of one seed" in n for n in table.notes)


def test_a_chart_has_its_values_names_and_notes(workspace):
    add_seeds(workspace, "weighted")
    add_imported(workspace, "$5 & <b>", skill=0.1, notices=["3 quotes are not in their text."])
    found = paper_of(workspace, ["planted"], ["map"])
    chart = overview.bars(found)
    assert list(chart.data[0].x) == [100 * each for each in found["value"]]
    assert "&lt;b&gt; (imported)" in chart.data[0].y[1] and chart.data[0].y[1].endswith("[a]")
    assert notes_of(chart) == ["[a] 3 quotes are not in their text."]
