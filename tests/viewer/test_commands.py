"""`rationale figure` and `rationale site`."""

import base64
import gzip
import re

import pytest
from typer.testing import CliRunner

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


def test_a_site_warns_of_restricted_text_and_can_leave_the_notes_out(workspace, tmp_path):
    about = About(title="Letters", licence="For this course only.", restricted=True)
    dataset = workspace.datasets.add("letters", about, tiny.planted())
    link = {"dataset": "letters", "split": "dev", "doc": "dev-1"}
    workspace.notes.add(scene="{}", link=link, remark="Between us", tag="", starred=False)
    id, file = made.tied(workspace, dataset).id, tmp_path / "letters.html"
    for flag in ("--notes", "--no-notes"):
        said = run("site", id, "--split", "dev", "--output", file, flag).stderr
        assert said.index("may not be passed on. For this course only.") < said.index("Wrote")
        content = file.read_text(encoding="utf-8")
        assert "This holds text of Letters, dev. For this course only." in content
        scenes = gzip.decompress(base64.b64decode(re.search('id="scenes".*?>(.*?)<', content)[1]))
        assert (b"Between us" in scenes) == (flag == "--notes")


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
