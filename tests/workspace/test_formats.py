"""What a release has stored must open whole in every later one."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from rationale.operations import damage, doctor
from rationale.training.weights import read_weights
from rationale.viewer import exports
from rationale.viewer.scene import Scene
from rationale.workspace.formats import runs as older_runs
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


def test_corrections_of_format_1_stay_with_their_dataset_when_another_takes_its_name(tmp_path):
    workspace = kept("format-1-layers", tmp_path)
    old, (run,) = workspace.dataset("kept"), workspace.runs.of("kept")
    originals = {
        name: list(split)
        for name, split in workspace.datasets.entry("kept").original().splits.items()
    }
    new = workspace.datasets.add("kept", old.about, originals, replacing=True)
    assert (new.split("dev").corrected, new.reference) == ([], "(union)")
    assert [each.id for each in workspace.runs.of("kept")] == [run.id]

    workspace.datasets.rename("kept", "newer")
    workspace.restore(workspace.trash.items()[0].id)
    restored = workspace.datasets.rename("kept", "older")
    assert (restored.id, restored.reference) == (old.id, "second model")
    assert restored.split("dev")[0].evidence.tolist() == [0, 0, 0, 1, 1]


def test_a_run_of_format_1_is_not_flipped_by_swapped_classes(tmp_path):
    workspace = kept("format-1-layers", tmp_path)
    old = workspace.dataset("kept")
    swapped = {
        name: [replace(each, label=1 - each.label) for each in split]
        for name, split in old.splits.items()
    }
    workspace.datasets.add(
        "kept", replace(old.about, classes=old.classes[::-1]), swapped, replacing=True
    )
    assert workspace.runs.of("kept") == []


def test_a_built_in_corpus_of_format_1_gets_its_preset(tmp_path):
    dataset = Workspace(tmp_path).dataset("sample-essays")
    assert (dataset.id, dataset.about.preset) == ("sample-essays", "errors")


@pytest.mark.parametrize(
    ("mode", "stored", "read"), [("finetune", 512, 0), ("finetune", 64, 64), ("frozen", 512, 512)]
)
def test_the_default_size_of_a_pass_in_format_1_is_still_the_default(mode, stored, read):
    run = {"format": 1, "dataset": "mine", "variant": "mean", "mode": mode}
    upgraded = older_runs.upgrade(run | {"options": {"words_per_pass": stored}})
    assert upgraded["spec"]["options"] == {"words_per_pass": read}


@pytest.mark.parametrize("name", ["format-1", "format-1-layers", "format-2"])
def test_an_older_workspace_opens_whole_read_only_and_is_not_touched(tmp_path, monkeypatch, name):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    monkeypatch.setattr("rationale.locations.SHIPPED_RUNS", tmp_path / "none")
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    workspace = kept(name, tmp_path)
    before, listing = contents(), workspace.runs.scan()
    assert len(listing.runs) == len(list(workspace.home.glob("runs/*"))) and not listing.problems
    for run in listing.runs:
        if dataset := workspace.stored_dataset(run.record.dataset_id):
            assert all(run.evaluate(dataset, split) for split in run.record.fingerprints)
    assert all(Scene.parse(workspace.notes.scene(n.id), "note") for n in workspace.notes.all())
    assert len(workspace.trash.items()) == len(list(workspace.home.glob("trash/*")))
    assert damage.find(workspace) == [] and contents() == before


def test_a_workspace_of_format_2_opens_whole(tmp_path):
    workspace = kept("format-2", tmp_path)
    dataset = workspace.dataset("claims")
    assert dataset.classes == ("supported", "refuted", "unclear") and dataset.id.startswith(
        "draft-"
    )
    assert (dataset.task.evidence_classes, dataset.about.query_name) == ((0, 1), "Claim")
    plain, corrected, annotated = dataset.split("dev")
    assert (plain.query, plain.query_evidence.tolist()) == ("The shop is open", [0, 0, 0, 1])
    assert corrected.evidence.tolist() == corrected.query_evidence.tolist() == [0, 1, 0, 1]
    assert workspace.corrections.read(dataset).applied == {"tab": 2}
    assert (annotated.label, annotated.evidence.tolist()) == (2, [0, 0, 1])
    assert list(map(dataset.annotator_name, annotated.annotations)) == ["A model"]
    assert dataset.split("train")[2].evidence is None  # it was skipped

    trained, imported = workspace.runs.of("claims")
    assert (trained.record.name, trained.record.task) == ("First try", dataset.task)
    assert read_weights(workspace.runs.weights(trained))
    assert workspace.runs.faithfulness(trained, "dev").model == trained.id
    prediction = imported.predictions("dev")["dev-0"]
    assert (prediction.probabilities, prediction.label) == ((0.25, 0.625, 0.125), 1)
    assert (16 * prediction.for_class(2).scores).tolist() == [8, 9, 10, 11]
    assert (16 * prediction.query_scores).tolist() == [4, 5, 6, 7]
    assert prediction.remarks == ("A quote is not in the text.",)
    assert imported.metrics("dev")["document_accuracy"] == pytest.approx(1 / 3)
    assert not imported.is_stale(dataset, "dev")

    (note,) = workspace.notes.all()
    scene = Scene.parse(workspace.notes.scene(note.id), "note")
    assert (note.link["dataset"], scene.quote) == (dataset.id, "shut at noon")
    assert scene.segments[1].words == ["The", "shop", "is", "open"] and scene.segments[1].name
    assert scene.columns[0].verdict == "refuted 0.62"

    for item in workspace.trash.items():
        workspace.restore(item.id)
    gone, (run,) = workspace.dataset("gone"), workspace.runs.of("gone")
    assert gone.split("dev")[0].evidence.tolist() == [0, 1, 1]
    assert run.evaluate(gone, "dev")["token_f1"] == 1
    assert [note.remark for note in workspace.notes.all()] == ["Kept", "Deleted"]


@pytest.mark.parametrize(
    "name", ["run.json", "rationale.json", "corrections/kept.json", "deleted.json"]
)
def test_a_file_of_a_newer_format_is_refused_by_name(tmp_path, monkeypatch, name):
    workspace = kept("format-1-layers", tmp_path)
    path = min(workspace.home.rglob(name))
    path.write_text(path.read_text().replace('"format":1', '"format":4'))
    monkeypatch.setattr(doctor, "_device", lambda: doctor.Finding("ok", "device", "Not probed."))
    (problem,) = (each.found for each in doctor.examine(workspace) if each.state == "problem")
    assert path.name in problem and "Upgrade Rationale" in problem
