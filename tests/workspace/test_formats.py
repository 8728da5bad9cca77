"""What a release has stored must open whole in every later one."""

import shutil
from pathlib import Path

import pytest

from rationale.operations import doctor
from rationale.training.weights import read_weights
from rationale.viewer import exports
from rationale.viewer.scene import Scene
from rationale.workspace.workspace import Workspace


def kept(name, tmp_path):
    return Workspace(shutil.copytree(Path(__file__).with_name(name), tmp_path / "home"))


def test_a_workspace_of_format_1_opens_whole(tmp_path):
    workspace = kept("format-1", tmp_path)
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


def test_annotators_corrections_traces_and_the_trash_of_format_1_open_whole(tmp_path):
    workspace = kept("format-1-layers", tmp_path)
    corrected, other = workspace.dataset("kept").split("dev")
    assert corrected.evidence.tolist() == [0, 0, 0, 1, 1]
    assert other.evidence.tolist() == other.annotations["second model"].tolist() == [0, 1, 1]
    assert other.annotations["first model"].tolist() == [0, 1, 0]

    (run,) = workspace.runs.of("kept")
    assert {"attention", "target", "shift"} <= run.predictions("dev")["dev-1"].arrays.keys()
    assert read_weights(workspace.runs.weights(run))
    assert workspace.runs.faithfulness(run, "dev").model == run.id

    for item in workspace.trash.items():
        workspace.restore(item.id)
    assert workspace.dataset("gone").split("dev")[1].text == "it drags on"
    assert [note.remark for note in workspace.notes.all()] == ["Deleted"]
    (signed,) = set(workspace.runs.of("kept")) - {run}
    assert signed.predictions("dev")["dev-2"].scores.tolist() == [0, 4, -1]


@pytest.mark.parametrize(
    "name", ["run.json", "rationale.json", "corrections/kept.json", "deleted.json"]
)
def test_a_file_of_a_newer_format_is_refused_by_name(tmp_path, monkeypatch, name):
    workspace = kept("format-1-layers", tmp_path)
    path = min(workspace.home.rglob(name))
    path.write_text(path.read_text().replace('"format":1', '"format":3'))
    monkeypatch.setattr(doctor, "_device", lambda: doctor.Finding("ok", "device", "Not probed."))
    (problem,) = (each.found for each in doctor.examine(workspace) if each.state == "problem")
    assert path.name in problem and "newer" in problem
