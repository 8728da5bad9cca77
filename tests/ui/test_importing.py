"""The import page offers a control for each question, and survives whatever is typed as a path."""

from urllib.parse import urlencode

import pytest

from rationale.training.observer import Observer
from rationale.ui.widgets import queue
from rationale.workspace.corrections import correction
from tests.data.importers.test_classes_and_splits import rows
from tests.data.importers.test_importing import written
from tests.ui.driver import control, open_page, run, text_of


def import_page(source):
    return open_page("datasets?" + urlencode({"tab": "import", "source": source}))


@pytest.mark.parametrize("typed", ["~no-such-user/x.csv", "pasted " * 2000], ids=len)
def test_what_is_no_path_gets_a_message(workspace, typed):
    assert "does not exist" in text_of(import_page(typed))


def test_questions_are_answered_and_marks_are_not_trashed_unasked(
    workspace, tmp_path, scenes, monkeypatch
):
    tasks = []
    monkeypatch.setattr(queue, "submit", lambda workspace, task: tasks.append(task))
    document = workspace.dataset("planted").split("dev")[1]
    workspace.corrections.add("planted", correction("dev", document, ~document.evidence))
    parts = ["train", "eval", "test"]
    found = [r | {"split": p} for r, p in zip(rows(["yes", "no", "egal"]), parts, strict=True)]
    app = import_page(written(tmp_path, found))
    assert "whether to use eval" in text_of(app) and "--split" not in text_of(app)
    app = run(control(app, "Split of eval").select("dev"))
    app = run(control(app, "Positive label").select("yes"))
    app = run(control(app, "Negative labels").select("no"))
    assert "Classes: no, yes" in text_of(app)
    app = run(control(app, "Name").input("planted"))
    app = run(control(run(app.checkbox[0].check()), "Import").click())
    assert "holds your corrections to 1 document" in text_of(app) and not tasks
    run(control(run(app.checkbox[1].check()), "Import").click())
    tasks[0].run(workspace, Observer())
    labels = {name: split.labels for name, split in workspace.dataset("planted").splits.items()}
    assert labels == {"train": [1], "dev": [0], "test": [None]}


def test_the_best_reading_is_shown_under_its_question_and_one_click_imports_it(
    workspace, tmp_path, scenes, monkeypatch
):
    tasks = []
    monkeypatch.setattr(queue, "submit", lambda workspace, task: tasks.append(task))
    states = ["Approved", "Approved", "Rejected"]
    found = [row | {"state": each} for row, each in zip(rows([0, 1, 1]), states, strict=True)]
    app = import_page(written(tmp_path, found))
    assert "state=Rejected" in text_of(app) and "2 documents" in text_of(app)
    run(control(app, "Import").click())
    assert "state=Rejected" in repr(tasks[0])
