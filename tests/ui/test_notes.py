"""What a read-only Notes page offers, and what deleting a dataset says."""

import pytest
from streamlit.testing.v1 import AppTest

from rationale.errors import RationaleError
from rationale.ui.notes.note_list import Selection
from rationale.viewer.exports import report
from rationale.viewer.scene import Scene


def notes_page():
    from rationale.ui.notes import note_list
    from rationale.workspace.workspace import Workspace

    note_list.show(Workspace(), note_list.choose(Workspace()))


def storage_page():
    from rationale.ui.runs import storage
    from rationale.workspace.workspace import Workspace

    storage.show(Workspace())


def add_note(workspace, remark, **changes):
    dataset = workspace.dataset("planted")
    scene = Scene.of(dataset, "dev", "dev-1", []).having(**changes).model_dump_json()
    workspace.notes.add(
        scene=scene, link={"dataset": dataset.id}, remark=remark, tag="", starred=False
    )


def test_a_read_only_app_hands_out_no_restricted_text(workspace, monkeypatch):
    add_note(workspace, "Licensed", restriction="For research only.")
    selection = Selection(workspace.notes, "", "")
    assert "Licensed" in selection.report(report.as_markdown)
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    app = AppTest.from_function(notes_page, default_timeout=120).run()
    assert not app.exception and not app.get("download_button")
    assert any("may not be passed on" in each.value for each in app.caption)
    assert not {"Star", "Edit", "Delete"} & {each.label for each in app.button}
    assert "Licensed" not in selection.report(report.as_markdown)
    with pytest.raises(RationaleError, match="Ask whoever runs it"):
        add_note(workspace, "Refused")


def test_deleting_a_dataset_first_says_what_depends_on_it(workspace):
    add_note(workspace, "On a planted document")
    app = AppTest.from_function(storage_page, default_timeout=120).run()
    next(each for each in app.button if each.label == "Delete").click().run()
    assert any("1 note will stay" in each.value for each in app.markdown)
    assert "planted" in workspace.datasets
