"""What a release has stored must open whole in every later one."""

import shutil
from pathlib import Path

import pytest

from rationale.figures import exports
from rationale.figures.scene import Scene
from rationale.workspace.workspace import Workspace


def test_a_workspace_of_format_1_opens_whole(tmp_path):
    workspace = Workspace(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "home"))
    dataset = workspace.dataset("kept")
    (document,) = dataset.split("dev")
    assert (document.text, document.label) == ("She go home.\n\nIt were late.", 1)
    assert (document.evidence.nonzero()[0].tolist(), document.metadata) == ([1], {"level": "A2"})
    assert (document.spans[0].type, document.spans[0].correction) == ("AGV", "goes")

    (run,) = workspace.runs.of("kept")
    assert not run.is_stale(dataset, "dev")
    assert run.metrics("dev").items() <= run.evaluate(dataset, "dev").items()
    assert (run.outcomes("dev")[0].words, run.curves("dev").evidence) == (8, 1)

    (note,) = workspace.notes.all()
    assert (note.remark, note.tag, note.starred, note.link["doc"]) == (
        "A remark",
        "a tag",
        True,
        "essay",
    )
    scene = Scene.parse(workspace.notes.scene(note.id), "note")
    assert (scene.quote, str(scene.rule)) == ("go home", "top 50%")
    assert scene.columns[0].scores == pytest.approx(run.predictions("dev")["essay"].scores.tolist())
    assert b"home" in exports.render(scene, "html")
