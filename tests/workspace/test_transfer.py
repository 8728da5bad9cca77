import json
import shutil
import tarfile
import zipfile
from dataclasses import replace

import huggingface_hub
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from rationale.actions.load import Apply, Load
from rationale.data.dataset import About
from rationale.errors import RationaleError
from rationale.operations.text_scoring import Scorer
from rationale.training.observer import Observer
from rationale.workspace import transfer
from rationale.workspace.workspace import Workspace
from tests import tiny


@pytest.fixture
def run(workspace, encoders):
    return tiny.train(workspace, "mean", encoders["roberta"])


@pytest.fixture
def other(tmp_path):
    return Workspace(tmp_path / "other")


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.folder, tmp_path / "copy")


def rewrite(folder, **changes):
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(record | changes))


def respecify(folder, **changes):
    rewrite(folder, spec=json.loads((folder / "run.json").read_text())["spec"] | changes)


@pytest.mark.parametrize("form", ["folder", "zip", "tar", "hub"])
def test_a_run_moves_and_applies_to_another_dataset(
    workspace, run, other, tmp_path, monkeypatch, form
):
    source = {"folder": run.folder, "hub": "a-lab/a-run"}.get(form, tmp_path / f"run.{form}")
    if form == "zip":
        transfer.pack(workspace.runs, run, source)
    if form == "tar":
        with tarfile.open(source, "w:gz") as archive:
            archive.add(run.folder, "deep/inside")
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *a, **k: run.folder)
    tiny.add_planted(other, "renamed")
    applied = Load(source=str(source), dataset="renamed").run(other, Observer())
    assert other.runs.open(run.id).record == run.record
    assert (applied.record.trained_on, applied.record.weights_from) == ("planted", run.id)
    assert applied.metrics("test") == pytest.approx(run.metrics("test"))
    assert Load(source=str(source)).run(other, Observer()).id == run.id  # and no second copy


def test_a_run_from_a_gpu_opens_on_a_cpu(workspace, run, other, copy):
    respecify(copy, options=run.record.options | {"device": "cuda", "precision": "fp16"})
    tiny.add_planted(other)
    applied = Apply(run_id=transfer.load(other.runs, copy).id, dataset="planted").run(
        other, Observer()
    )
    assert applied.metrics("dev")["map"] == pytest.approx(run.metrics("dev")["map"], abs=0.05)


def cut(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:-20])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (cut("run.json"), r"copy/run.json is damaged"),
        (cut("metrics.json"), r"copy/metrics.json is damaged"),
        (cut("scores-dev.parquet"), r"copy/scores-dev.parquet is damaged"),
        (cut("weights.safetensors"), "not a whole safetensors file"),
        (lambda f: torch.save({}, f / "weights.safetensors"), "not a whole safetensors file"),
        (lambda f: (f / "documents-test.parquet").unlink(), "documents-test.parquet is damaged"),
        (lambda f: (f / "run.json").unlink(), "must hold one Rationale run, but has 0"),
        (lambda f: (f / "run.json").write_text('{"loss": 1}'), "has no format version"),
        (lambda f: rewrite(f, format=4), "is in format 4, but this release reads up to format 3"),
        (lambda f: rewrite(f, id="../up"), "id: String should match"),
        (lambda f: rewrite(f, fingerprints={}), "fingerprints"),
        (lambda f: rewrite(f, rule={"kind": "top-k", "value": 7}), "k cannot be 7"),
    ],
)
def test_a_damaged_or_foreign_run_is_named_and_leaves_nothing(other, copy, damage, message):
    damage(copy)
    with pytest.raises(RationaleError, match=message):
        transfer.load(other.runs, copy)
    assert not list((other.home / "runs").iterdir())


def test_the_other_runs_open_beside_a_damaged_one(workspace, run, encoders):
    sound = tiny.train(workspace, "random", None)
    cut("run.json")(run.folder)
    listing = workspace.runs.scan()
    assert [each.id for each in listing.runs if not each.shipped] == [sound.id]
    assert len(listing.problems) == 1 and run.id in listing.problems[0]


def test_a_run_of_an_unknown_variant_is_browsed_and_says_why_it_cannot_score(other, copy):
    respecify(copy, variant="of-next-year")
    dataset, loaded = tiny.add_planted(other), transfer.load(other.runs, copy)
    assert other.runs.open(loaded.id).evaluate(dataset, "dev")["map"] > 0
    with pytest.raises(RationaleError, match="of-next-year, which this release does not have"):
        Apply(run_id=loaded.id, dataset="planted").run(other, Observer())


def test_weights_of_another_model_are_named(workspace, run, encoders):
    (run.folder / "checksums.json").unlink()  # as in format 1
    shutil.copy(
        workspace.runs.weights(tiny.train(workspace, "roberta", encoders["roberta"])), run.folder
    )
    with pytest.raises(RationaleError, match="The weights do not fit mean"):
        Apply(run_id=run.id, dataset="planted").run(workspace, Observer())


def test_an_archive_writes_only_a_runs_own_files_and_only_into_its_folder(
    workspace, run, other, tmp_path
):
    transfer.pack(workspace.runs, run, tmp_path / "run.zip")
    with zipfile.ZipFile(tmp_path / "run.zip", "a") as archive:
        archive.writestr("../../metrics.json", "{}")
        archive.writestr(f"{run.id}/model.py", "")
    loaded = transfer.load(other.runs, tmp_path / "run.zip")
    written = {path for path in other.home.rglob("*") if path.is_file()}
    assert written == {loaded.folder / path.name for path in run.folder.iterdir()}
    assert not (tmp_path / "metrics.json").exists()


def test_an_archive_past_the_limit_or_cut_off_is_refused(
    workspace, run, other, tmp_path, monkeypatch
):
    transfer.pack(workspace.runs, run, tmp_path / "run.zip")
    with monkeypatch.context() as patch, pytest.raises(RationaleError, match="holds more than"):
        patch.setattr(transfer, "LIMIT", replace(transfer.LIMIT, bytes=1000))
        transfer.load(other.runs, tmp_path / "run.zip")
    cut("run.zip")(tmp_path)
    with pytest.raises(RationaleError, match="cut-off archive"):
        transfer.load(other.runs, tmp_path / "run.zip")


def test_scores_are_not_shown_on_other_words(run, other):
    replaced = tiny.add_planted(other, splits=tiny.planted(seed=9))
    with pytest.raises(RationaleError, match="not the ones that the run"):
        run.aligned(replaced, "dev")


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "modernbert", "longformer"])
def test_any_sequence_classifier_gives_its_own_probability_and_fresh_scores(
    workspace, encoders, kind, precision
):
    folder, text = (
        encoders.make(kind, ["POSITIVE", "NEGATIVE"]),
        tiny.document("a superb film", 1, [1]),
    )
    workspace.datasets.add(
        "one", About(title="One"), {"dev": [text, tiny.document("night " * 300, id="long")]}
    )
    run = Load(source=folder, dataset="one").run(workspace, Observer())
    inputs = AutoTokenizer.from_pretrained(folder)(text.text, return_tensors="pt")
    expected = AutoModelForSequenceClassification.from_pretrained(folder)(**inputs).logits.softmax(
        1
    )
    assert run.prediction("dev", text).probability == pytest.approx(expected[0, 0].item(), abs=1e-5)
    assert (run.predictions("dev")["long"].scores > 0).sum() == 300
    assert Scorer(workspace).score([run], text)[0].scores == pytest.approx(
        run.prediction("dev", text).scores, abs=1e-5
    )


def test_a_model_that_is_no_classifier_or_has_unclear_labels_is_refused(workspace, encoders):
    with pytest.raises(RationaleError, match="lacks weights"):
        Load(source=encoders["roberta"], dataset="planted").run(workspace, Observer())
    with pytest.raises(RationaleError, match=r"which label .* It has a, b, c"):
        Load(source=encoders.make("roberta", ["a", "b", "c"]), dataset="planted").run(
            workspace, Observer()
        )
