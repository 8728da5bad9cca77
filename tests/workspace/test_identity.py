"""Corrections, references and runs follow a dataset's id, whatever happens to its name."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest
from typer.testing import CliRunner

import rationale
from rationale import atomic
from rationale.cli import app
from rationale.data.dataset import About
from rationale.data.document import UNION
from rationale.errors import RationaleError
from rationale.jobs import dependents
from rationale.workspace import dataset_files
from rationale.workspace.edits import correction
from rationale.workspace.workspace import Workspace
from tests import tiny
from tests.workspace.undoing import undo


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("RATIONALE_HOME", str(tmp_path / "home"))
    return Workspace()


def add(workspace, marked, *, replacing=False):
    """Store the same two texts each time, with the word at `marked` as their evidence."""
    documents = [tiny.document("a very dull film", n, [marked], f"d{n}") for n in (0, 1)]
    about = About(title="mine")
    return workspace.datasets.add("mine", about, {"dev": documents}, replacing=replacing)


def correct(workspace, word, name="mine"):
    document = workspace.dataset(name).split("dev")[1]
    workspace.corrections.add(name, correction("dev", document, np.arange(len(document)) == word))


def evidence(workspace, name="mine"):
    return workspace.dataset(name).split("dev")[1].evidence.nonzero()[0].tolist()


def add_run(workspace, name="Mistral"):
    scores = [[0, 0, 1, 0]] * 2
    return rationale.add_scores(
        workspace, dataset="mine", split="dev", scores=scores, probabilities=[0, 1], name=name
    )


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize("skipping_the_trash", [False, True])
def test_corrections_end_with_a_dataset_that_is_deleted_for_good(workspace, skipping_the_trash):
    add(workspace, 1)
    correct(workspace, 3)
    said = command("delete", "dataset", "mine", "--yes", *["--for-good"] * skipping_the_trash)
    assert "Your corrections to 1 document go with it" in said.stderr
    command("trash", "empty", "--yes")
    assert not list(workspace.home.glob("corrections/*.json"))
    add(workspace, 2)
    assert evidence(workspace) == [2]


def test_a_replacement_and_the_restored_dataset_each_keep_their_own_layer(workspace):
    old = add(workspace, 1)
    correct(workspace, 3)
    workspace.corrections.choose_reference(old, "majority")
    new = add(workspace, 2, replacing=True)
    assert (evidence(workspace), new.reference) == ([2], UNION) and new.id != old.id
    correct(workspace, 0)
    (item,) = workspace.trash.items()
    with pytest.raises(RationaleError, match="Rename or delete that one first"):
        workspace.restore(item.id)
    workspace.datasets.rename("mine", "newer")
    workspace.restore(item.id)
    assert (evidence(workspace), workspace.dataset("mine").reference) == ([3], "(majority)")
    assert evidence(workspace, "newer") == [0]


@pytest.fixture
def export(workspace, tmp_path):
    """An export of a dataset with one correction, and the majority as its reference."""
    workspace.corrections.choose_reference(add(workspace, 1), "majority")
    correct(workspace, 3)
    path = tmp_path / "export.jsonl"
    command("data", "export", "mine", "--split", "dev", "--format", "rationale", "--output", path)
    return path


def test_an_export_that_is_imported_again_stores_each_correction_once(workspace, export):
    dataset = rationale.import_dataset(workspace, export, name="mine", replace=True)
    assert evidence(workspace) == [3]
    assert workspace.corrections.undoable(dataset, "dev", "d1") == 1
    undo(workspace, "mine", "dev", "d1")
    assert evidence(workspace) == [1]


def test_an_import_that_is_killed_once_it_appears_has_its_layer(workspace, export, monkeypatch):
    publish = atomic.publish

    def killed(draft, target):
        publish(draft, target)
        if target == workspace.datasets.folder / "again":
            raise KeyboardInterrupt

    monkeypatch.setattr(atomic, "publish", killed)
    with pytest.raises(KeyboardInterrupt):
        rationale.import_dataset(workspace, export, name="again")
    assert evidence(workspace, "again") == [3]
    assert workspace.dataset("again").reference == "(majority)"


def test_the_loser_of_two_simultaneous_imports_is_told_of_the_name(workspace, monkeypatch):
    write, both_written = dataset_files.write, Barrier(2)

    def write_and_wait(*arguments):
        record = write(*arguments)
        both_written.wait(60)
        return record

    monkeypatch.setattr(dataset_files, "write", write_and_wait)
    with ThreadPoolExecutor(2) as threads:
        imports = {marked: threads.submit(add, Workspace(), marked) for marked in (1, 2)}
    (winner,) = (marked for marked, each in imports.items() if each.exception() is None)
    assert "There is already a dataset mine" in str(imports[3 - winner].exception())
    assert evidence(workspace) == [winner]


def test_runs_survive_a_replacement_only_with_the_same_words_and_classes(workspace):
    old = add(workspace, 1)
    run = add_run(workspace)
    new = add(workspace, 2, replacing=True)
    (kept,) = workspace.runs.of("mine")
    assert (kept.id, kept.evaluate(new, "dev")["token_f1"]) == (run.id, 1)

    swapped = {"dev": [replace(each, label=1 - each.label) for each in old.split("dev")]}
    about = replace(old.about, classes=old.classes[::-1])
    flipped = workspace.datasets.add("mine", about, swapped, replacing=True)
    assert workspace.runs.of("mine") == []
    with pytest.raises(RationaleError, match="The classes of mine are not the ones"):
        workspace.runs.open(run.id).aligned(flipped, "dev")
    assert workspace.runs.open(run.id).metrics("dev")["document_accuracy"] == 1


def test_renaming_changes_no_id_and_loses_nothing(workspace):
    dataset, run = add(workspace, 1), add_run(workspace)
    correct(workspace, 3)
    workspace.corrections.choose_reference(dataset, "model")
    command("rename", "dataset", "mine", "films")
    command("rename", "run", run.id, " Mistral,\nsecond prompt ")
    command("rename", "annotator", "model", "First pass", "--dataset", "films")

    films = Workspace().dataset("films")
    (renamed,) = Workspace().runs.of("films")
    assert (films.id, films.about.title, evidence(workspace, "films")) == (dataset.id, "films", [3])
    assert (films.reference, films.annotator_name("model")) == ("model", "First pass")
    assert (renamed.id, renamed.record.name) == (run.id, "Mistral, second prompt")
    (listed,) = (
        each for each in json.loads(command("runs", "--json").stdout) if each["id"] == run.id
    )
    assert (listed["dataset"], listed["name"]) == ("films", "Mistral, second prompt")
    assert workspace.dataset("mine").id == dataset.id  # links that hold the old name still open

    newcomer = add(workspace, 2)  # it takes the old name, and has the same words
    assert newcomer.id != dataset.id and not workspace.runs.of("mine")
    assert evidence(workspace) == [2]


@pytest.mark.parametrize(
    ("dataset", "name", "message"),
    [
        ("mine", "fce", "already a dataset fce"),
        ("mine", "../up", "cannot name a dataset"),
        ("sample-reviews", "reviews", "is built in"),
    ],
)
def test_a_name_that_cannot_be_given_is_refused(workspace, dataset, name, message):
    add(workspace, 1)
    with pytest.raises(RationaleError, match=message):
        workspace.datasets.rename(dataset, name)


def test_corrected_documents_are_listed_and_reset_and_the_reset_is_undone(workspace):
    add(workspace, 1)
    correct(workspace, 3)
    listed = command("corrections", "mine", "--reset", "--yes", "--json").stdout
    assert (json.loads(listed), evidence(workspace)) == ([{"split": "dev", "id": "d1"}], [1])
    undo(workspace, "mine", "dev", "d1")
    assert evidence(workspace) == [3]


def test_what_depends_on_a_dataset_or_a_run_is_named(workspace):
    dataset = add(workspace, 1)
    run, applied = add_run(workspace), add_run(workspace, "Applied")
    applied.record.model_copy(update={"weights_from": run.id}).write(applied.folder / "run.json")
    link = {"dataset": dataset.id, "runs": run.id}
    workspace.notes.add(scene="{}", link=link, remark="", tag="", starred=False)
    of_runs, of_notes = dependents.of_dataset(Workspace(), "mine")
    assert "2 runs" in of_runs and "“Mistral" in of_runs and of_notes.startswith("In 1 note")
    assert "“Applied" in dependents.of_runs(Workspace(), [run.id])[0]
    assert dependents.of_runs(Workspace(), [applied.id]) == []
    assert "“Applied" in dependents.of_trash(workspace, [workspace.runs.delete(run.id)])[1]
