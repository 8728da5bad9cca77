"""What a read-only Notes page offers, and what deleting a dataset says."""

import pytest
from streamlit.testing.v1 import AppTest

from rationale.errors import RationaleError
from rationale.ui.notes.note_list import Selection
from rationale.viewer.exports import report
from rationale.viewer.scene import Scene
from tests.ui.driver import control, open_page, run


def notes_page():
    from rationale.ui.messages import messages
    from rationale.ui.notes import note_list
    from rationale.workspace.workspace import Workspace

    with messages():
        note_list.show(Workspace(), note_list.choose(Workspace()))


def add_note(workspace, remark, **changes):
    dataset = workspace.dataset("planted")
    scene = Scene.of(dataset, "dev", "dev-1", []).having(**changes).model_dump_json()
    workspace.notes.add(
        scene=scene, link={"dataset": dataset.id}, remark=remark, tag="", starred=False
    )


def opened():
    app = AppTest.from_function(notes_page, default_timeout=120).run()
    assert not app.exception
    return app


def test_a_report_holds_restricted_text_only_if_asked_for(workspace):
    add_note(workspace, "Licensed", restriction="For research only.")
    app, selection = opened(), Selection(workspace.notes, "", "")
    assert not app.get("download_button")
    assert app.checkbox[0].check().run().get("download_button")
    for asked in (False, True):
        assert ("Licensed" in selection.report(report.as_markdown, restricted=asked)) == asked


def test_a_class_sees_only_the_notes_that_it_was_given(workspace, monkeypatch):
    add_note(workspace, "Plain")
    add_note(workspace, "Licensed", restriction="For research only.")

    def remarks():
        return {each.value for each in opened().text} & {"Plain", "Licensed"}

    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    assert remarks() == set()
    monkeypatch.setenv("RATIONALE_SHOW_NOTES", "1")
    assert remarks() == {"Plain", "Licensed"}
    monkeypatch.setenv("RATIONALE_PUBLIC", "1")
    assert remarks() == {"Plain"}


def test_a_read_only_app_hands_out_no_restricted_text(workspace, monkeypatch):
    add_note(workspace, "Licensed", restriction="For research only.")
    monkeypatch.setenv("RATIONALE_READ_ONLY", "1")
    monkeypatch.setenv("RATIONALE_SHOW_NOTES", "1")
    app = opened()
    assert not app.get("download_button") and not app.checkbox
    assert any("may not be passed on" in each.value for each in app.caption)
    assert not {"Star", "Edit", "Delete"} & {each.label for each in app.button}
    with pytest.raises(RationaleError, match="Ask whoever runs it"):
        add_note(workspace, "Refused")


def test_deleting_a_dataset_first_says_what_depends_on_it(workspace):
    add_note(workspace, "On a planted document")
    app = run(control(open_page("datasets?dataset=planted"), "Delete").click())
    assert any("In 1 note" in each.value for each in app.markdown)
    assert "planted" in workspace.datasets
