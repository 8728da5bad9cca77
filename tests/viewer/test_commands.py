"""`rationale figure` and `rationale site`."""

import base64
import gzip
import re

import pytest
from typer.testing import CliRunner

import rationale
from rationale.cli import app
from rationale.data.dataset import About
from rationale.errors import RationaleError
from rationale.viewer import site
from tests import tiny
from tests.viewer import made

VARIANTS = "random roberta longformer weighted regularised mean topk-rest0 compositional supervised"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("command", ["figure --document essay-01", "site"])
def test_nine_runs_are_refused_and_nothing_is_written(workspace, tmp_path, command):
    ids = [f"sample-essays-{variant}-s1" for variant in VARIANTS.split()]
    with pytest.raises(RationaleError, match="At most 8 runs fit side by side, and 9"):
        run(*command.split(), *ids, "--split", "dev", "--output", tmp_path / "a.html")
    assert not (tmp_path / "a.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sample-reviews-mean-s1 --split dev --output a.html", "runs of one dataset"),
        ("--split dev --output a.pdf", "end the name a.pdf in .html"),
        ("--split train --output a.html", "has no train split"),
    ],
)
def test_a_site_that_cannot_be_made_names_the_cause(workspace, arguments, message):
    with pytest.raises(RationaleError, match=message):
        run("site", "sample-essays-mean-s1", *arguments.split())


def test_a_site_past_the_limit_is_refused(workspace, monkeypatch):
    monkeypatch.setattr(site, "MAX_SCORES", 100)
    with pytest.raises(RationaleError, match="at most 100 scores"):
        site.page(workspace.dataset("planted"), "dev", [])


def test_a_sites_limit_counts_the_scores_of_each_class(workspace, monkeypatch):
    dataset = workspace.dataset("sample-claims")
    monkeypatch.setattr(site, "MAX_SCORES", 2 * sum(map(len, dataset.split("dev"))))
    assert site.page(dataset, "dev", [made.stored(workspace, dataset, made.flat)])
    with pytest.raises(RationaleError, match="give each 3 scores"):
        site.page(dataset, "dev", [made.signed(workspace, dataset)])


@pytest.mark.parametrize(
    ("count", "view", "drawn"), [(2, None, "text"), (3, None, "lanes"), (1, "lanes", "lanes")]
)
def test_a_figure_has_lanes_from_three_runs_on_or_when_asked(
    workspace, tmp_path, count, view, drawn
):
    ids = [f"sample-essays-{variant}-s1" for variant in VARIANTS.split()[-count:]]
    file, flags = tmp_path / "a.html", ["--view", view] if view else []
    run("figure", *ids, "--split=dev", "--document=essay-01", "--output", file, *flags)
    inline = rationale.show("sample-essays", *ids, split="dev", view=view, workspace=workspace)
    assert f'"view":"{drawn}"' in inline.html and inline.html == file.read_text(encoding="utf-8")


def test_a_notebook_opens_on_a_document_that_a_sampled_run_scored(workspace):
    dataset = workspace.dataset("planted")
    sampled = made.stored(workspace, dataset, made.flat, only={"dev-4", "dev-7"})
    assert '"id":"dev-4"' in rationale.show(dataset, sampled, split="dev").html


def restricted_run(workspace):
    about = About(title="Letters", licence="For this course only.", restricted=True)
    documents = [tiny.document("word " * 99 + "end", n, [0], f"dev-{n}") for n in (0, 1)]
    return made.tied(workspace, workspace.datasets.add("letters", about, {"dev": documents})).id


def test_restricted_text_and_notes_are_in_a_site_only_if_asked_for(workspace, tmp_path):
    link = {"dataset": "letters", "split": "dev", "doc": "dev-1"}
    workspace.notes.add(scene="{}", link=link, remark="Between us", tag="", starred=False)
    file = tmp_path / "letters.html"
    command = ("site", restricted_run(workspace), "--split", "dev", "--output", file)
    with pytest.raises(RationaleError, match=r"For this course only\..*--restricted-text"):
        run(*command)
    assert not file.exists()
    for flags in ([], ["--notes"], ["--no-notes"]):
        run(*command, "--restricted-text", *flags)
        content = file.read_text(encoding="utf-8")
        assert "This holds text of Letters, dev. For this course only." in content
        scenes = gzip.decompress(base64.b64decode(re.search('id="scenes".*?>(.*?)<', content)[1]))
        assert (b"Between us" in scenes) == (flags == ["--notes"])


@pytest.mark.parametrize("way_out", ["--words=1-99", "--restricted-text"])
def test_a_figure_holds_only_an_excerpt_of_restricted_text_unasked(workspace, tmp_path, way_out):
    file = tmp_path / "a.tex"
    command = ("figure", restricted_run(workspace), "--split=dev", "--document=dev-1")
    with pytest.raises(RationaleError, match="fewer than 100 words"):
        run(*command, "--output", file)
    assert not file.exists()
    run(*command, "--output", file, way_out)
    assert "For this course only." in file.read_text()


def test_a_figure_shows_the_scores_of_the_named_class(workspace, tmp_path):
    dataset = workspace.dataset("sample-claims")
    id, document = made.signed(workspace, dataset).id, dataset.split("dev").ids[0]
    command = (
        "figure",
        id,
        "--split",
        "dev",
        "--document",
        document,
        "--output",
        tmp_path / "a.tex",
    )
    run(*command, "--class", dataset.classes[1])
    assert f"scores for {dataset.classes[1]}" in (tmp_path / "a.tex").read_text()
    with pytest.raises(RationaleError, match="has no class maybe"):
        run(*command, "--class", "maybe")
